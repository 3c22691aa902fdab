"""The value of a game, and of any position in it, under optimal play on both sides."""

import heapq
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.core.arrays import Array
from online_games.core.errors import BudgetExceeded, InputError
from online_games.core.game import State
from online_games.core.players import AnyGame, Memory
from online_games.core.theorems import value_bounds
from online_games.core.work import Work, working
from online_games.experts.regret_table import RegretTable
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.search.graph import PositionGraph
from online_games.search.moves import every_outcome, every_point

_MOST_TABLES = 4  # kept for each class, and for the experts game
_regret_tables: dict[Any, RegretTable] = {}


def minimax_value(game: AnyGame, *, budget: int | None = None) -> float:
    """The expected score when both sides play optimally. Exact, up to floating-point rounding in mixed games."""
    lower, upper = value_bounds(game)
    if lower == upper:
        return float(lower)
    if game.is_real:
        raise InputError(f"the value under a margin is not computed; by Perceptron's bound it is at most {upper:g}")
    if not is_littlestone_game(game):
        return float(position_values(game, game.start(), budget=budget)[0])
    try:
        return float(littlestone_solver(game.hypotheses).dimension(budget, most=game.horizon))
    except BudgetExceeded as error:
        raise BudgetExceeded("the game's value", error.budget, error.lower, error.upper) from None


def is_littlestone_game(game: AnyGame) -> bool:
    """Whether this is the pure realizable game on a finite class, whose value is min(Ldim, T)."""
    return game.kind == "classification" and not game.is_real and game.mode == "pure" and game.noise == 0


def position_values(game: AnyGame, state: State, resolution: int = 1, budget: int | None = None) -> Array:
    """The score still to come. In the experts game, gaps must be multiples of 1/resolution."""
    rounds_left = game.horizon - state.round
    if not rounds_left:
        return np.zeros(len(state.position))
    if game.kind == "experts" and game.mode == "pure":
        return np.array([_pure_regret(gaps, rounds_left) for gaps in state.position])
    if game.kind == "experts":
        return regret_table(game, resolution, budget).values(state)
    if is_littlestone_game(game):
        dimensions = littlestone_solver(game.hypotheses).dimensions(state.position, budget)
        return np.minimum(dimensions.astype(float), rounds_left)
    graph = classification_graph(game, budget)
    return graph.values[state.round][graph.nodes(state)]


def regret_table(game: AnyGame, resolution: int = 1, budget: int | None = None) -> RegretTable:
    key = (game.n_experts, game.horizon, resolution)
    return _solved(game, _regret_tables, key, budget, lambda work: RegretTable(*key, work))


def classification_graph(game: AnyGame, budget: int | None = None) -> PositionGraph:
    """Its move 2·point + label gains what that label does apart from the learner's own loss."""

    def expand(state: State, memory: Memory) -> tuple[Array, Array, Memory]:
        asked, instances = every_point(game, state)
        _, after, played = every_outcome(game, asked, instances, np.zeros(len(instances)), np.arange(2))
        gains = played.gains - played.outcomes  # predicting 0 cost the label
        return gains.reshape(len(state.position), -1), after.position[gains > -np.inf], ()

    def value_of_moves(move_values: Array) -> Array:
        return best_predictions(game, move_values.reshape(len(move_values), -1, 2))[1].max(axis=1)

    def solve(work: Work) -> PositionGraph:
        return PositionGraph(game, (), 2 * game.hypotheses.n_points, expand, value_of_moves, True, work)

    key = (game.horizon, game.mode == "pure", game.noise)
    return _solved(game, game.hypotheses.cache.setdefault("minimax", {}), key, budget, solve)


def best_predictions(game: AnyGame, label_values: Array) -> tuple[Array, Array]:
    """Given the values [..., 2] of the labels, the p that minimises max(p + v₀, 1 - p + v₁), and that minimum."""
    zero, one = label_values[..., 0], label_values[..., 1]
    predictions = (one > zero).astype(float) if game.mode == "pure" else np.clip((1 + one - zero) / 2, 0, 1)
    return predictions, np.maximum(predictions + zero, 1 - predictions + one)


def _solved(game: AnyGame, tables: dict[Any, Any], key: Any, budget: int | None, solve: Callable[[Work], Any]) -> Any:
    if key not in tables:
        with working("the game's value", budget, lambda: value_bounds(game)) as work:
            tables[key] = solve(work)
        if len(tables) > _MOST_TABLES:
            del tables[next(iter(tables))]
    return tables[key]


def _pure_regret(gaps: Array, rounds_left: int) -> float:
    """The learner follows the leader and Cover's adversary punishes it, which levels the gaps from below."""
    heap = sorted(gaps)
    for _ in range(rounds_left):
        heapq.heapreplace(heap, heap[0] + 1)
    return float(rounds_left - heap[0])
