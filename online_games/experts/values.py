"""The value of any position of the experts game, under optimal play on both sides."""

import heapq

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.rounds import State
from online_games.experts.regret_table import RegretTable
from online_games.experts.rules import ExpertsGame
from online_games.experts.shifting_table import ShiftingTable
from online_games.search.exact.hidden_values import value_under_feedback
from online_games.search.exact.values import Solutions

_tables: Solutions[RegretTable] = Solutions()
_shifting_tables: Solutions[ShiftingTable] = Solutions()


def solved(game: ExpertsGame, budget: int | None) -> tuple[float, float]:
    """The value, as both of its bounds. Losses of 0 and 1 suffice, because the value is convex in them."""
    if game.hides_feedback:
        return _solved_under_feedback(game, budget)
    if game.switches:
        return (shifting_table(game, budget).value,) * 2
    return (float(regret_table(game, 1, budget).values(game.start())[0]),) * 2


def _solved_under_feedback(game: ExpertsGame, budget: int | None) -> tuple[float, float]:
    """A delay of k costs as much as k + 1 games of T/(k + 1) rounds (Weinberger and Ordentlich 2002)."""
    rounds, left_over = divmod(game.horizon, game.delay + 1)
    if game.has_partial_feedback or game.switches or left_over:
        return value_under_feedback(game, budget)
    return ((game.delay + 1) * solved(game.replace(delay=0, horizon=rounds), budget)[0],) * 2


def shifting_table(game: ExpertsGame, budget: int | None = None) -> ShiftingTable:
    key = (game.n_experts, game.horizon, game.switches, game.mode == "pure")
    return _shifting_tables.get(game, key, budget, lambda work: ShiftingTable(game, work))


def regrets_to_come(game: ExpertsGame, state: State, resolution: int, budget: int | None) -> Array | None:
    """The regret still to come, or None unless the lags are multiples of 1/resolution."""
    steps, rounds_left = state.position * resolution, game.horizon - state.round
    if game.hides_feedback or not game.has_own_score or not np.allclose(steps, np.rint(steps), rtol=0):
        return None
    if not rounds_left:
        return np.zeros(len(state.position))
    if game.mode == "pure":
        return np.array([_pure_regret(gaps, rounds_left) for gaps in state.position])
    return regret_table(game, resolution, budget).values(state)


def regret_table(game: ExpertsGame, resolution: int = 1, budget: int | None = None) -> RegretTable:
    key = (game.n_experts, game.horizon, resolution)
    return _tables.get(game, key, budget, lambda work: RegretTable(*key, work))


def _pure_regret(gaps: Array, rounds_left: int) -> float:
    """The learner follows the leader and Cover's adversary punishes it, which levels the lags from below."""
    heap = sorted(gaps)
    for _ in range(rounds_left):
        heapq.heapreplace(heap, heap[0] + 1)
    return float(rounds_left - heap[0])
