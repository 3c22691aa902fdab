"""Every kind of game, in both seats, for the tests that run over all of them."""

import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import online_games as og

ROOT = Path(__file__).parent.parent
IDS = [name for name in gymnasium.registry if name.startswith("OnlineGames/")]
MODES = ("pure", "mixed", "sampled")
GAMES = [
    *({"hypotheses": "intervals:4", "horizon": 5, "mode": m, "noise": k} for m in MODES for k in (0, 1, "any")),
    *({"n_experts": 3, "horizon": 5, "mode": m, "losses": kind} for m in MODES for kind in ("interval", "binary")),
    {"n_experts": 3, "horizon": 5, "mode": "mixed", "losses": "binary", "switches": 1},
    {"n_experts": 2, "horizon": 5, "mode": "sampled", "losses": "interval", "switches": 2},
    {"hypotheses": "real-thresholds", "horizon": 5},
    {"hypotheses": "real-intervals", "horizon": 5, "mode": "mixed"},
    {"hypotheses": "real-halfspaces:2", "horizon": 5},
    {"hypotheses": "real-halfspaces:2,margin=0.2", "horizon": 5, "mode": "sampled"},
]
every_game = pytest.mark.parametrize("settings", GAMES, ids=lambda settings: "-".join(map(str, settings.values())))
every_role = pytest.mark.parametrize("role", ["learner", "adversary"])
every_id = pytest.mark.parametrize("name", IDS)


def game_of(settings):
    return og.ExpertsGame(**settings) if "n_experts" in settings else og.ClassificationGame(**settings)


def id_of(settings, role):
    kind = "Experts" if "n_experts" in settings else "Order" if "data" in settings else "Classification"
    return f"online_games:OnlineGames/{kind}{role.title()}-v0"


def lasting(name, rounds):
    """The arguments that give the env of this id so many rounds."""
    return {"data": f"blobs:{rounds}"} if "Order" in name else {"horizon": rounds}


def deterministic_opponent(settings, role):
    if "data" in settings:
        return "by-class" if role == "learner" else None
    if role == "learner":
        return "cover" if "n_experts" in settings else "tree"
    return "ftl" if "n_experts" in settings and settings["mode"] == "pure" else None


def random_table(seed, rows=14, points=6):
    rng = np.random.default_rng(seed)
    return rng.random((rng.integers(1, rows + 1), rng.integers(1, points + 1))) < rng.uniform(0.2, 0.8)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def python(*arguments, check=True, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def check_pipeline_example(name, directory):
    path = ROOT / "examples" / "pipelines" / f"{name}.py"
    assert len([line for line in path.read_text().splitlines() if line]) <= 42
    output = python(path, cwd=directory).stdout
    grades = re.findall(r"^(worst case|score) (\S+), optimum (\S+)$", output, re.MULTILINE)
    assert grades
    for kind, score, optimum in grades:
        shortfall = (float(score) - float(optimum)) * (1 if kind == "worst case" else -1)
        assert 0 <= shortfall <= 1, output
    return output
