"""The minimax value of a small game whose feedback is partial or late."""

import dataclasses
import functools
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from online_games.core.baselines.plain import FirstAction
from online_games.core.budget import Budget, working
from online_games.core.errors import OutOfWork
from online_games.core.feedback import signals_of
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.scores import Mistakes, Regret
from online_games.search.exact.graph import PositionGraph
from online_games.search.moves import expect_room

_ENTRY_COST, _ROW_COST = 20, 300  # of a linear program
_STEP_COST, _MOST_PURE_ROUNDS = 1, 100  # the pure solver recurses once a round

# Each game that the learner cannot rule out, as its position and its untold signals, with its highest score.
Belief = frozenset[tuple[tuple[int, tuple[int, ...]], float]]


class _Tables(NamedTuple):
    children: Array  # [positions, instances, outcomes]
    gains: Array  # [positions, instances, outcomes, actions], with -inf for a move that the rules forbid
    signals: Array  # [instances, outcomes, actions], as numbers from 0


def value_under_feedback(game: Game, budget: int | None) -> tuple[float, float]:
    """The value twice over, or its bounds. It is sound for mistakes and regret, in which an action counts by its loss.

    Losses of 0 and 1 give the value of the experts game, since a learner may round each loss at random. Against an
    adaptive bandit adversary that argument fails, and they give a lower bound.
    """
    with working("the game's value", budget, game.value_bounds) as work:
        if type(game.score) not in (Mistakes, Regret):
            return game.value_bounds()
        value = (_pure_value if game.mode == "pure" else _mixed_value)(game, _tables(game, work), work)
    is_only_lower = game.has_fractional_outcomes and game.has_chance and not game.oblivious
    return value, game.value_bounds()[1] if is_only_lower else value


def _tables(game: Game, work: Budget) -> _Tables:
    work.expect(game.least_search_cost(2))
    moves = game.moves(2, work)
    assert moves is not None
    expect_room(len(moves), 8 * game.n_actions, work)
    graph = PositionGraph(dataclasses.replace(moves, game=moves.game.in_mixed_mode()), FirstAction(), work)
    graph.explore()
    work.charge(graph.gains.size * game.n_actions)
    asked, given = moves.sequence(np.arange(len(moves)))
    losses, shape = np.asarray(game.action_losses(asked, given), float), (-1, len(moves.outcomes), game.n_actions)
    told = np.stack([signals_of(game, asked, np.full(len(moves), each), given) for each in range(shape[2])], axis=1)
    signals = np.unique(told.reshape(losses.size, -1), axis=0, return_inverse=True)[1].reshape(shape)
    gains = (graph.gains[:, :, None] + losses - losses[:, :1]).reshape(len(graph.gains), *signals.shape)
    return _Tables(graph.children.reshape(gains.shape[:3]), gains, signals)


def _pure_value(game: Game, tables: _Tables, work: Budget) -> float:
    """The adversary asks, the learner acts, and the adversary picks the signal that is told next."""
    if game.horizon > _MOST_PURE_ROUNDS:
        raise OutOfWork
    n_instances, n_outcomes, n_actions = tables.signals.shape
    children, gains, signals = (table.tolist() for table in tables)

    @functools.cache
    def successors(belief: Belief, instance: int, action: int) -> list[tuple[float, Belief]]:
        """For each signal that can be told: the highest gain, and the next belief, whose highest score is 0."""
        work.charge(20 + 4 * _STEP_COST * len(belief) * n_outcomes)
        by_signal: dict[tuple[int, ...], dict[tuple[int, tuple[int, ...]], float]] = defaultdict(dict)
        for (position, untold), score in belief:
            for outcome in range(n_outcomes):
                if (gain := gains[position][instance][outcome][action]) > -math.inf:
                    queue = (*untold, signals[instance][outcome][action])
                    told = len(queue) > game.delay
                    games, key = by_signal[queue[:told]], (children[position][instance][outcome], queue[told:])
                    games[key] = max(score + gain, games.get(key, -math.inf))
        tops = [(max(games.values()), games) for games in by_signal.values()]
        return [(top, frozenset((key, score - top) for key, score in games.items())) for top, games in tops]

    @functools.cache
    def value(belief: Belief, rounds: int) -> float:
        best = -math.inf if rounds else 0.0
        for instance in range(n_instances if rounds else 0):
            least = math.inf
            for action in range(n_actions):
                work.charge(3 * _STEP_COST)
                after = successors(belief, instance, action)
                least = min(least, max((gain + value(each, rounds - 1) for gain, each in after), default=-math.inf))
                if least <= best:
                    break
            best = max(best, least)
        return best

    return value(frozenset([((0, ()), 0.0)]), game.horizon)


def _numbered(*columns: Array) -> tuple[Array, Array]:
    """A number for each distinct row of these columns, and the first row that has each number."""
    _, firsts, numbers = np.unique(np.column_stack(columns), axis=0, return_index=True, return_inverse=True)
    return numbers.ravel(), firsts


def _mixed_value(game: Game, tables: _Tables, work: Budget) -> float:
    """A linear program in sequence form (von Stengel 1996).

    One variable is the chance that the learner takes each action of a history. Another is the score still to come at
    each of the adversary's decisions, weighted by that chance; each of its moves gives a constraint. Where actions do
    not affect signals, the learner need not remember them, and its variables are plain probabilities.
    """
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    n_actions, recalls = game.n_actions, game.has_partial_feedback
    # A row for each path of play: the adversary's variable, the learner's last one, its history, and the position.
    decisions, reaches, histories, positions = (np.array([first]) for first in (0, 1, 0, 0))
    untold, n_variables, n_rows, n_sums = np.zeros((1, 0), np.int64), 2, 0, 1  # variable 1 is the constant 1
    at_most: list[tuple[Array, ...]] = []  # the rows, variables and coefficients of the constraints "≤ 0"
    sums = [np.broadcast_arrays(np.zeros(1, np.int64), 1, 1.0)]
    for round in range(game.horizon):
        work.charge(len(positions) * tables.signals.size * _ENTRY_COST)
        paths, asked, given = np.nonzero(tables.gains[positions, :, :, 0] > -np.inf)
        rows, firsts = _numbered(decisions[paths], asked, given)
        questions, first_asked = _numbered(histories[paths], asked)
        work.charge(len(firsts) * _ROW_COST)
        rows, choices = n_rows + rows, n_variables + n_actions * questions[:, None] + np.arange(n_actions)
        numbers = n_sums + np.arange(len(first_asked))
        sums += [np.broadcast_arrays(numbers[:, None], choices[first_asked], 1.0)]
        sums += [np.broadcast_arrays(numbers, reaches[paths[first_asked]], -1.0)]
        at_most += [np.broadcast_arrays(rows[:, None], choices, tables.gains[positions[paths], asked, given])]
        at_most += [np.broadcast_arrays(rows[firsts], decisions[paths[firsts]], -1.0)]
        n_rows, n_sums, n_variables = n_rows + len(firsts), numbers[-1] + 1, choices.max() + 1
        if round + 1 == game.horizon:
            break
        edges, actions = np.divmod(np.arange(len(paths) * (n_actions if recalls else 1)), n_actions if recalls else 1)
        paths, asked, given, rows = (each[edges] for each in (paths, asked, given, rows))
        taken = choices[edges, actions]
        queue, told = np.column_stack([untold[paths], tables.signals[asked, given, actions]]), int(round >= game.delay)
        histories, untold = _numbered(taken, queue[:, :told])[0], queue[:, told:]
        positions = tables.children[positions[paths], asked, given]
        decisions = _numbered(rows)[0] if game.oblivious else _numbered(histories, positions, untold)[0]
        decisions, links = n_variables + decisions, _numbered(rows, decisions)[1]
        at_most += [np.broadcast_arrays(rows[links], decisions[links], 1.0)]
        kept, n_variables = _numbered(decisions, histories, untold)[1], decisions.max() + 1
        reaches = (taken if recalls else np.ones_like(taken))[kept]
        decisions, histories, positions, untold = (each[kept] for each in (decisions, histories, positions, untold))

    def matrix(entries: list[tuple[Array, ...]], count: int) -> coo_array:
        rows, variables, values = (
            np.concatenate([part.ravel() for part in each]) for each in zip(*entries, strict=True)
        )
        return coo_array((values, (rows, variables)), (count, n_variables))

    totals, bounds = matrix(sums, n_sums), np.full((n_variables, 2), [-np.inf, np.inf])
    bounds[totals.col, 0] = 0
    solved = linprog(
        np.arange(n_variables) == 0, matrix(at_most, n_rows), np.zeros(n_rows), totals, np.arange(n_sums) == 0, bounds
    )
    if not solved.success:
        raise OutOfWork
    return float(solved.fun)
