"""The minimax value of any game whose moves can be listed, by backward induction over its positions."""

import numpy as np

from online_games.core.baselines.plain import FirstAction
from online_games.core.budget import Budget, working
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.scores import Mistakes, Regret
from online_games.search.exact.graph import PositionGraph
from online_games.search.exact.hidden_values import value_under_feedback
from online_games.search.moves import expect_room

_PROGRAM_COST = 3000


def backward_induction(game: Game, budget: int | None) -> tuple[float, float]:
    """Bounds on the value, which meet for mistakes and regret, since there an action counts only by its loss."""
    if game.hides_feedback:
        return value_under_feedback(game, budget)
    game = game.in_expectation()
    with working("the game's value", budget, game.value_bounds) as work:
        work.expect(game.least_search_cost(2))
        moves = game.moves(2, work) if type(game.score) in (Mistakes, Regret) else None
        if moves is None or moves.grid is not None:
            return game.value_bounds()
        expect_room(len(moves), 8 * game.n_actions, work)
        losses = np.asarray(game.action_losses(*moves.sequence(np.arange(len(moves)))), float)
        extra = (losses - losses[:, :1]).reshape(-1, len(moves.outcomes), game.n_actions)  # beside action 0's loss

        def value_of_moves(move_values: Array) -> Array:
            payoffs = move_values.reshape(len(move_values), *extra.shape[:2], 1) + extra  # [nodes, x, y, action]
            work.charge(payoffs.size / 100)
            if game.mode == "pure":
                return payoffs.max(axis=2).min(axis=2).max(axis=1)
            return np.array([max(_mixed_value(matrix, work) for matrix in node) for node in payoffs])

        value = PositionGraph(moves, FirstAction(), work).solved(value_of_moves).value
    return value, value


def _mixed_value(payoffs: Array, work: Budget) -> float:
    """min over distributions p of max over the legal rows of payoffs·p."""
    from scipy.optimize import linprog

    rows = payoffs[payoffs[:, 0] > -np.inf]
    lower, upper = rows.min(axis=1).max(initial=-np.inf), rows.max(axis=0, initial=-np.inf).min()
    if lower == upper:
        return float(lower)
    work.charge(_PROGRAM_COST)
    count = rows.shape[1]
    at_most, bounds = np.column_stack([rows, -np.ones(len(rows))]), [(0, 1)] * count + [(None, None)]
    return float(linprog([0] * count + [1], at_most, np.zeros(len(rows)), [[1] * count + [0]], [1], bounds).fun)
