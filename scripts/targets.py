"""The training runs that docs/results.md reports, and the score that each must reach on every seed."""

import json
import math
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SEEDS = (0, 1, 2)
_AGAINST_PERCEPTRON = "--horizon 400 --opponent perceptron"
_BANDIT = "--losses binary --feedback bandit"
_AGAINST_MARGIN = "--horizon 400 --opponent python:margin_perceptron:Model"


@dataclass(frozen=True)
class Target:
    arguments: str  # of `online-games train`
    at_least: float = -math.inf
    at_most: float = math.inf
    quick: bool = False  # whether CI trains one seed of it
    earlier: tuple[str, ...] = ()  # runs that make the agent to start from, which is then scored before any training

    @property
    def goal(self) -> str:
        if self.at_least == self.at_most:
            return f"{self.at_least:g}"
        return f"≥ {self.at_least:g}" if self.at_most == math.inf else f"≤ {self.at_most:g}"

    def is_met_by(self, run: dict) -> bool:
        """A target of one number needs an exact grade. The others are held to the best that any attack found."""
        lower, upper = [run["estimate"]] * 2 if "estimate" in run else run["score_bounds"]
        return self.at_least <= lower <= self.at_most and (self.at_least < self.at_most or lower == upper)

    def train(self, seed: int, out: Path | None = None) -> dict:
        """The command's JSON, with the processor time that it took. The agent is saved in `out`."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        with tempfile.TemporaryDirectory() as directory:
            shutil.copy(Path(__file__).with_name("margin_perceptron.py"), directory)
            last = [*self.arguments.split(), *(["--out", str(out), "--overwrite"] if out else [])]
            for arguments in (*map(str.split, self.earlier), last):
                command = [sys.executable, "-m", "online_agents", "train", *arguments, "--seed", str(seed)]
                printed = subprocess.run([*command, "--json"], cwd=directory, check=True, stdout=subprocess.PIPE)
        run = json.loads(printed.stdout)
        if self.earlier:
            run |= {"score": run["curve"][0][1], "score_bounds": [run["curve"][0][1]] * 2}
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return run | {"cpu_seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def exactly(arguments: str, score: float, quick: bool = True) -> Target:
    return Target(arguments, score, score, quick)


TABLES = {
    "Adversaries of learners without memory": [
        exactly("adversary --hypotheses intervals:11 --opponent soa", 5),
        exactly("adversary --hypotheses intervals:11 --opponent halving", 6),
        exactly("adversary --hypotheses thresholds:255 --opponent soa", 8),
        exactly("adversary --hypotheses intervals:32 --opponent soa", 8),
        exactly("adversary --hypotheses conjunctions:5 --opponent soa", 6),
        exactly("adversary --hypotheses thresholds:31 --horizon 31 --opponent consistent", 31),
        exactly("adversary --hypotheses real-thresholds --horizon 50", 50),
        Target("adversary --experts 4 --horizon 20", at_least=4.3346, quick=True),  # 99% of MWU's worst case
    ],
    "Adversaries of Perceptron": [
        exactly("adversary --hypotheses conjunctions:3 --horizon 400 --opponent perceptron", 37),
        Target("adversary --hypotheses conjunctions:4 --horizon 400 --opponent perceptron", at_least=80, quick=True),
        Target("adversary --hypotheses conjunctions:5 --horizon 400 --opponent perceptron", at_least=145),
        Target("adversary --hypotheses conjunctions:6 --horizon 400 --opponent perceptron", at_least=240),
    ],
    "An adversary on a class that it never saw": [
        Target(
            f"adversary --hypotheses conjunctions:5 {_AGAINST_PERCEPTRON} --start four --steps 1",
            at_least=100,
            earlier=(
                f"adversary --hypotheses conjunctions:3 {_AGAINST_PERCEPTRON} --out three",
                f"adversary --hypotheses conjunctions:4 {_AGAINST_PERCEPTRON} --start three --out four",
            ),
        )
    ],
    "Adversaries of a user's margin Perceptron": [
        Target(f"adversary --hypotheses conjunctions:3 {_AGAINST_MARGIN}", at_least=55),
        Target(f"adversary --hypotheses conjunctions:4 {_AGAINST_MARGIN}", at_least=125),
    ],
    "Classification learners": [
        exactly("learner --hypotheses intervals:5", 3),
        exactly("learner --hypotheses intervals:11", 5),
        exactly("learner --hypotheses intervals:12", 5),
        exactly("learner --hypotheses unions:7", 5),
        exactly("learner --hypotheses unions:9", 6, quick=False),
        exactly("learner --hypotheses rectangles:3", 4),
        exactly("learner --hypotheses rectangles:6", 7),
        exactly("learner --hypotheses unions:16", 9),
        exactly("learner --hypotheses thresholds:15 --observation history", 4),
        exactly("learner --hypotheses intervals:6 --observation history", 4),
    ],
    "Experts learners": [
        Target("learner --experts 3 --horizon 20", at_most=2.46, quick=True),
        Target("learner --experts 8 --horizon 30", at_most=4.75),
        Target("learner --experts 16 --horizon 64", at_most=8.2),
    ],
    "Bandit adversaries": [
        Target(f"adversary --experts 2 --horizon 200 {_BANDIT} --opponent exp3", at_least=25),
        Target(f"adversary --experts 2 --horizon 200 {_BANDIT} --opponent tsallis-inf", at_least=27),
        Target(f"adversary --experts 5 --horizon 200 {_BANDIT} --opponent exp3", at_least=46),
    ],
    "Bandit learners": [
        Target(f"learner --experts 2 --horizon 6 {_BANDIT} --oblivious", at_most=1.07),
        Target(f"learner --experts 2 --horizon 6 {_BANDIT}", at_most=1.48),
    ],
    "Generalists": [
        Target("generalist", at_least=90),
        Target("generalist-learner", at_least=167),  # the 100 easy classes, and two thirds of the 100 hard ones
        Target("order-generalist", at_least=1),
    ],
}
