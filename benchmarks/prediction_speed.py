"""What the generalist learner buys where SOA is slow: the time of a prediction, and mistakes under attack."""

import time
from collections.abc import Iterator

import numpy as np

import online_games as og
from measure import Row, isolated
from online_games.core.rounding import outward

CLASSES = ("random:16384,64,0.25", "halfspaces:5", "random:20000,100,0.35")
LEARNERS = ("halving", "trained:generalist-learner", "soa")
GAMES, POINTS_TO_CHOOSE_FROM = 3, 4


def _prediction_times(spec: str, name: str) -> list[float]:
    """The CPU seconds of each single prediction, in games where every round is a mistake on a fairly even point."""
    if name.startswith("trained:"):
        import torch

        torch.set_num_threads(1)
    og.play(og.ClassificationGame("intervals:9"), name, "greedy")  # loads the compiled code
    game, rng, times = og.ClassificationGame(spec), np.random.default_rng(0), []
    learner, table = og.make_player(name, game, "learner"), game.hypotheses.table
    for _ in range(GAMES):
        state, memory, rows = game.start(), learner.start(game, 1, rng), table
        while len(rows) > 1:
            minorities = np.minimum(rows.sum(axis=0), (~rows).sum(axis=0))
            most_even = np.argsort(-minorities, kind="stable")[:POINTS_TO_CHOOSE_FROM]
            point = rng.choice(most_even[minorities[most_even] > 0], 1)
            began = time.process_time()
            prediction, memory = learner.act(game, state, point, memory, rng)
            times.append(time.process_time() - began)
            after, played = game.step(state, point, prediction, 1 - prediction.astype(int))
            state, memory = after, learner.remember(game, state, played, memory)
            rows = rows[rows[:, point[0]] == played.outcomes[0]]
    return times


def _measured(spec: str, name: str) -> tuple[list[float], str]:
    times = _prediction_times(spec, name)
    found = og.attack(og.ClassificationGame(spec), name)
    return times, f"{found.score:g}" if found.exact else outward(found.lower, found.upper, 6)


def predictions() -> Iterator[Row]:
    yield ["class", "learner", "mean ms a prediction", "slowest ms", "× Halving's mean", "worst case, by `attack`"]
    for spec in CLASSES:
        measured = {name: isolated(_measured, spec, name)[0] for name in LEARNERS}
        for name, (times, mistakes) in measured.items():
            ratio = np.mean(times) / np.mean(measured["halving"][0])
            yield [spec, name, f"{1000 * np.mean(times):.3f}", f"{1000 * max(times):.2f}", f"{ratio:,.0f}", mistakes]
