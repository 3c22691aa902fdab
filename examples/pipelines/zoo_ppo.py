"""Train with rl-zoo3's own command and zoo_ppo.yml, then grade the model that it saves under ./logs."""

import subprocess
import sys
from pathlib import Path

import torch
from stable_baselines3 import PPO

import online_games as og

ENV_ID = "OnlineGames/ClassificationLearner-v0"

torch.set_num_threads(1)
command = f"-m rl_zoo3.train --algo ppo --env {ENV_ID} --gym-packages online_games --seed 0 --device cpu"
options = ["--env-kwargs", "hypotheses:'thresholds:7'", "--conf-file", Path(__file__).with_suffix(".yml")]
subprocess.run([sys.executable, *command.split(), "--num-threads", "1", *options], check=True)

saved = max(Path("logs/ppo").glob("*/OnlineGames-ClassificationLearner-v0.zip"), key=lambda path: path.stat().st_mtime)
model = PPO.load(saved, device="cpu")
game = og.ClassificationGame("thresholds:7")
print(f"worst case {og.worst_case(game, model).score:g}, optimum {og.minimax_value(game):g}")
