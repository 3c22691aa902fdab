"""Prints the table of hardened networks in docs/results.md, in Markdown. It takes about 25 minutes."""

import sys
import time
from pathlib import Path

import numpy as np
import torch

import online_agents
import online_games as og
from online_games.core.rounding import outward
from targets import SEEDS

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))
from recurrent_learner import Network, as_learner, fit_true_labels

CASES = [(og.ClassificationGame(spec, 7), False) for spec in ("thresholds:7", "intervals:6")]
CASES += [(og.ClassificationGame(spec, 7), True) for spec in ("thresholds:31", "intervals:11")]
CASES += [(og.ExpertsGame(2, 8, losses="binary"), False)]


@torch.no_grad()
def worst_of_all_sequences(network, game):
    """A plain loop that prunes nothing, and shares no code with the package. Each class here has one feature."""
    table, horizon = np.asarray(game.hypotheses.table, bool), game.horizon
    places = np.linspace(0, 1, table.shape[1], dtype=np.float32)

    def worst(slots, alive, mistakes, round):
        if round == horizon or not len(slots):
            return mistakes.max(initial=0)
        if len(slots) > 4096:
            halves = np.array_split(np.arange(len(slots)), 2)
            return max(worst(slots[rows], alive[rows], mistakes[rows], round) for rows in halves)
        rows, points = np.indices((len(slots), len(places))).reshape(2, -1)
        clock = np.tile([(horizon - round) / horizon, 1 / horizon], (len(rows), 1))
        seen = np.column_stack([slots[rows].reshape(len(rows), -1), places[points], clock]).astype(np.float32)
        said = np.tile(network(torch.from_numpy(seen))[:, 0].numpy() > 0, 2)
        rows, points, labels = np.tile(rows, 2), np.tile(points, 2), np.arange(2).repeat(len(rows))
        after, left = slots[rows], alive[rows] & (table.T[points] == labels[:, None])
        after[:, round] = np.column_stack([places[points], labels, said != labels, np.ones(len(rows))])
        legal = left.any(axis=1)
        return worst(after[legal], left[legal], (mistakes[rows] + (said != labels))[legal], round + 1)

    return worst(np.zeros((1, horizon, 4), np.float32), np.ones((1, len(table)), bool), np.zeros(1, int), 0)


def figure(grade):
    return f"{grade.lower:.4g}" if grade.exact else outward(grade.lower, grade.upper, shape="≥ {}")


def cells(game, conservative, seed):
    torch.manual_seed(seed)
    network, began = Network(game), time.monotonic()
    run = online_agents.harden(game, network, conservative=conservative, seed=seed)
    seconds, is_plain = time.monotonic() - began, game.asks_questions and not conservative

    def grade():
        learner = as_learner(network, game)
        return figure(og.attack(game, og.conservative(learner) if conservative else learner, 3_000_000))

    untrained = grade()
    fit_true_labels(network, game, seed)
    return (
        figure(run.grade),
        f"{seconds:.0f}",
        str(worst_of_all_sequences(run.module, game)) if is_plain else "",
        grade(),
        untrained,
    )


torch.set_num_threads(1)
print("| Game | Value | Hardened | Seconds | Plain loop | True labels | Untrained |\n" + "| --- " * 7 + "|")
for game, conservative in [CASES[int(place)] for place in sys.argv[1:]] or CASES:
    name = (
        f"`{game.hypotheses.spec}`" + ", conservative" * conservative if game.asks_questions else "2 experts, 8 rounds"
    )
    columns = zip(*(cells(game, conservative, seed) for seed in SEEDS), strict=True)
    print(
        "|",
        " | ".join([name, f"{og.minimax_value(game):.4g}", *(", ".join(filter(None, each)) for each in columns)]),
        "|",
        flush=True,
    )
