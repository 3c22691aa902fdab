"""The value of a finite classification game, and of any position in it, under optimal play on both sides."""

from typing import cast

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.baselines.plain import FirstAction
from online_games.core.budget import Budget
from online_games.core.errors import BudgetExceeded
from online_games.core.game import Moves
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import State
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.search.exact.graph import PositionGraph
from online_games.search.exact.hidden_values import value_under_feedback
from online_games.search.exact.values import Solutions


def solved(game: FiniteGame, budget: int | None) -> tuple[float, float]:
    if game.hides_feedback:
        return value_under_feedback(game, budget)
    if not game.is_littlestone_game:
        return (float(classification_graph(game, budget).values[0][0]),) * 2
    try:
        return (float(littlestone_solver(game.hypotheses).dimension(budget, most=game.horizon)),) * 2
    except BudgetExceeded as error:
        raise BudgetExceeded("the game's value", error.budget, error.lower, error.upper) from None


def values_to_come(game: FiniteGame, state: State, loss_levels: int, budget: int | None) -> Array | None:
    """The score still to come from each position, under optimal play."""
    if game.hides_feedback or not game.has_own_score:
        return None
    rounds_left = game.horizon - state.round
    if not rounds_left:
        return np.zeros(len(state.position))
    if game.is_littlestone_game:
        dimensions = littlestone_solver(game.hypotheses).dimensions(state.position, budget)
        return np.minimum(dimensions.astype(float), rounds_left)
    graph = classification_graph(game, budget)
    return graph.values[state.round][graph.nodes(state)]


def classification_graph(game: FiniteGame, budget: int | None = None) -> PositionGraph:
    """The graph of a learner that always predicts 0, backed up as if it predicted optimally."""

    def value_of_moves(move_values: Array) -> Array:
        return best_predictions(game, by_label(move_values))[1].max(axis=1)

    def solve(work: Budget) -> PositionGraph:
        return PositionGraph(cast(Moves, game.in_expectation().moves(2, work)), FirstAction(), work).solved(
            value_of_moves
        )

    solutions: Solutions[PositionGraph] = game.hypotheses.cache.setdefault("minimax", Solutions())
    return solutions.get(game, (game.horizon, game.mode == "pure", game.noise), budget, solve)


def by_label(move_values: Array) -> Array:
    """[batch, points, 2]: the move values of `classification_graph`, less the learner's loss in the round itself."""
    return move_values.reshape(len(move_values), -1, 2) - np.arange(2)  # predicting 0 cost the label


def best_predictions(game: FiniteGame, label_values: Array) -> tuple[Array, Array]:
    """Given the values [..., 2] of the labels, the p that minimises max(p + v₀, 1 - p + v₁), and that minimum."""
    zero, one = label_values[..., 0], label_values[..., 1]
    predictions = (one > zero).astype(float) if game.mode == "pure" else np.clip((1 + one - zero) / 2, 0, 1)
    return predictions, np.maximum(predictions + zero, 1 - predictions + one)
