"""Draws docs/img/perceptron-attacks.png from perceptron-attacks.json beside it.

Given the files that `online-games train adversary --json` printed, it first writes that record afresh.
"""

import json
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import online_games as og
from online_games.core.match import rounds
from online_games.display.style import BLUE, GREEN, GREY, RED, save_figure, styled

RECORD = Path(__file__).parent.parent / "docs" / "img" / "perceptron-attacks.json"
RANDOM_GAMES = 200


def row(runs):
    game = og.ClassificationGame(**runs[0]["game"])
    players = og.make_player("perceptron", game, "learner"), og.make_player("contrarian", game, "adversary")
    chance = sum(played.gains for played in rounds(game, *players, RANDOM_GAMES, np.random.default_rng(0)))
    return {
        "bits": game.hypotheses.features.shape[1],
        "soa": og.worst_case(game, "soa").score,
        "chance": max(chance),
        "attack": runs[0]["beside"]["attack"],
        "untrained": [run["beside"]["untrained network"] for run in runs],
        "trained": [run["score"] for run in runs],
    }


def paint(axes, rows):
    bits = [each["bits"] for each in rows]
    lines = {
        "trained": ("RL: the learned policy, mean and range of 3 seeds", RED, "o-"),
        "attack": ("search: attack, default budget", BLUE, "s-"),
        "chance": (f"chance: best of {RANDOM_GAMES} games with random points", GREY, "^-"),
        "soa": ("SOA's worst case, for scale", GREEN, ":"),
    }
    for key, (label, colour, shape) in lines.items():
        scores = np.array([np.atleast_1d(each[key]) for each in rows])
        means = scores.mean(axis=1)
        axes.plot(bits, means, shape, color=colour, label=label, markersize=4)
        axes.fill_between(bits, scores.min(axis=1), scores.max(axis=1), color=colour, alpha=0.2, linewidth=0)
        axes.annotate(f"{means[-1]:.0f}", (bits[-1], means[-1]), (6, -3), textcoords="offset points", color=colour)
    axes.set(xticks=bits, xlabel="bits of the conjunctions", ylabel="mistakes", title="Mistakes forced on Perceptron")
    axes.set_ylim(bottom=0)
    axes.legend()


if sys.argv[1:]:
    runs = sorted((json.loads(Path(name).read_text()) for name in sys.argv[1:]), key=lambda run: run["seed"])
    classes = sorted({run["game"]["hypotheses"] for run in runs})
    rows = [row([run for run in runs if run["game"]["hypotheses"] == name]) for name in classes]
    RECORD.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")
with styled():
    figure = Figure((6.4, 3.8), layout="constrained")
    paint(figure.subplots(), json.loads(RECORD.read_text()))
save_figure(figure, RECORD.with_suffix(".png"))
