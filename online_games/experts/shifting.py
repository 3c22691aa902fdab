"""Paths of experts. A path names an expert in each round, and a switch is a round in which that changes."""

import math

import numpy as np

from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled


def best_path(losses: Array, switches: int) -> Array:
    """[rounds]: a path of the least loss with at most so many switches. Of several, one with the fewest switches."""
    if not switches:
        return np.full(len(losses), losses.sum(axis=0).argmin())
    experts, starts, totals = _best_endings(np.ascontiguousarray(losses), min(switches, len(losses) - 1))
    path, end, level = np.empty(len(losses), np.int64), len(losses), int((totals <= totals[-1] + 1e-9).argmax())
    while end:
        start = starts[end - 1, level]
        path[start:end], end, level = experts[end - 1, level], start, level - 1
    return path


@compiled
def _best_endings(losses: Array, switches: int) -> tuple[Array, Array, Array]:
    """[round, j]: the best path of j switches' current expert, and the round since when; and [j]: its final loss."""
    rounds, n_experts = losses.shape
    totals, since = np.zeros((switches + 1, n_experts)), np.zeros((switches + 1, n_experts), np.int32)
    experts, starts = np.zeros((rounds, switches + 1), np.int32), np.zeros((rounds, switches + 1), np.int32)
    best = np.zeros(switches + 1)
    for round in range(rounds):
        for level in range(switches, -1, -1):  # downwards, so that best[level - 1] is still that of the round before
            for expert in range(n_experts):
                if level and best[level - 1] < totals[level, expert]:
                    totals[level, expert], since[level, expert] = best[level - 1], round
                totals[level, expert] += losses[round, expert]
            leader = totals[level].argmin()
            best[level] = totals[level, leader]
            experts[round, level], starts[round, level] = leader, since[level, leader]
    return experts, starts, best


def block_ends(rounds: int, switches: int) -> Array:
    """The rounds after which each of the equally long stretches between switches ends."""
    blocks = min(switches + 1, rounds)
    return np.arange(1, blocks + 1) * rounds // blocks


def pure_value(n_experts: int, horizon: int, switches: int) -> int:
    """The pure game's value. The learner loses in every round, and does best by taking the experts in turn.

    In any (m + 1)·d − 1 rounds some expert is then charged at most m times, and in one round more, none is.
    """
    return horizon - max(0, -(((switches + 1) * (n_experts - 1) - horizon) // n_experts))


def mixed_value_bounds(n_experts: int, horizon: int, switches: int) -> tuple[float, float]:
    """Lower bound: fair coins' regret, block by block. Upper: √(T ln N / 2), of tuned Hedge over all N paths."""
    blocks = np.diff(block_ends(horizon, switches), prepend=0).tolist()
    least = max(sum(theorems.fair_coins_regret(n_experts, rounds) for rounds in each) for each in (blocks, [horizon]))
    paths = sum(math.comb(horizon - 1, j) * n_experts * (n_experts - 1) ** j for j in range(len(blocks)))
    # Even weights concede at most 1 − 1/d in a round.
    return least, max(least, min(horizon * (1 - 1 / n_experts), math.sqrt(horizon * math.log(paths) / 2)))


def path_cost(n_experts: int, horizon: int, switches: int, share: float) -> float:
    """−ln of the least prior weight that Fixed Share gives to a path with at most so many switches."""
    switches = min(switches, horizon - 1)
    if n_experts == 1 or not share:
        return math.inf if switches and n_experts > 1 else math.log(n_experts)
    moving, staying = math.log(n_experts) - math.log(share), -math.log1p(-share * (1 - 1 / n_experts))
    return math.log(n_experts) + switches * moving + (horizon - 1 - switches) * staying
