"""Trains the agents that ship in the package. Their names are public: retrain one only under a new name."""

import json
import subprocess
import sys
import tempfile

from online_agents import store

COMMANDS = {
    "generalist": "generalist",
    "generalist-learner": "generalist-learner",
    "order-generalist": "order-generalist",
    "mwu-adversary": "adversary --experts 4 --horizon 20 --opponent mwu",
    "intervals-learner": "learner --hypotheses intervals:11",
    "experts-learner": "learner --experts 3 --horizon 20 --network experts",
    "many-experts-learner": "learner --experts 128 --horizon 1000 --steps 1000000",
}
NOT_STORED = ("format", "format_version", "out", "agent", "hardest")

for name, arguments in COMMANDS.items():
    if name not in store.shipped_names():
        with tempfile.TemporaryDirectory() as directory:
            command = [sys.executable, "-m", "online_agents", "train", *arguments.split(), "--out", directory, "--json"]
            fields = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            training = {key: fields[key] for key in fields if key not in NOT_STORED}
            store.save_agent(store.SHIPPED / name, store.load_agent(directory), training, checkpoint=None)
