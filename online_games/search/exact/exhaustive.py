"""The adversary's best response to a fixed learner, by exhaustive search."""

import contextlib

import numpy as np

from online_games.core import limits
from online_games.core.budget import UNLIMITED, Budget, working
from online_games.core.errors import InputError, OutOfWork
from online_games.core.game import Game
from online_games.core.players import Learner, Purpose
from online_games.core.records.grades import Grade
from online_games.search.attempt import Attempt, Search, attempting, nothing_known
from online_games.search.exact.graph import PositionGraph
from online_games.search.guards import GuardedCalls

_PREPAID = 4.7  # the graph is charged for its memory, which leaves this much time for each of the learner's answers
_METHOD = "exhaustive search"


def check_loss_levels(game: Game, loss_levels: int) -> None:
    if limits.whole_number("loss_levels", loss_levels, 2) > 2 and not game.has_fractional_outcomes:
        raise InputError('loss_levels above 2 needs the experts game with losses="interval"')


class BestResponse:
    """The worst case of a learner over all labels, or over losses on a grid of `loss_levels` values."""

    def __init__(self, game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> None:
        self.game, self.learner, self.loss_levels = game.in_expectation(), learner, loss_levels
        known = nothing_known(self.game, learner, budget)
        with working(f"the worst case of {learner.name}", budget, lambda: (known.lower, known.upper)) as work:
            self.graph = _graph(self.game, learner.view(Purpose.SEARCH), loss_levels, work).solved()
        self.moves, self.work_spent = self.graph.moves, work.spent

    def grade(self) -> Grade:
        """The worst case, checked by a replay that the budget does not pay for."""
        with attempting(self.game, self.learner, UNLIMITED) as attempt:
            _prove(self.graph, attempt)
        return attempt.best


@Search
def exhaustive(game: Game, attempt: Attempt) -> None:
    """A longer game than the budget can cover still gives the hardest sequence of the rounds that it did cover."""
    graph = _graph(game, attempt.learner, attempt.loss_levels, attempt.budget)
    with contextlib.suppress(OutOfWork):
        graph.explore()
        if not (graph.is_closed and game.can_idle):
            graph.back_up()
            _prove(graph, attempt)
            return
    if not game.can_idle:
        return
    with attempt.budget.part(work=attempt.budget.work) as work:
        path = graph.best_path(work)
    if graph.is_closed and path.is_best:
        attempt.prove(*graph.moves.sequence(path.moves), path.gain, _METHOD, graph.moves.grid)
    elif len(path.moves):
        attempt.offer_sequence(*graph.moves.sequence(path.moves), path.gain, "exhaustive search of the first rounds")


def _graph(game: Game, learner: Learner, loss_levels: int, work: Budget) -> PositionGraph:
    check_loss_levels(game, loss_levels)
    work.expect(game.least_search_cost(loss_levels))
    moves = game.moves(loss_levels, work)
    if moves is None:
        raise InputError(
            f"this game ({game}) has infinitely many points to search; use `attack`, or play against `bisection`"
        )
    return PositionGraph(moves, GuardedCalls(learner, moves.game, work, _PREPAID), work)


def _prove(graph: PositionGraph, attempt: Attempt) -> None:
    """Among equally hard moves, the one that gains soonest is taken."""
    node, chosen = 0, []
    for round in range(attempt.game.horizon):
        values = graph.move_values(round, slice(node, node + 1))[0]
        chosen.append(int(np.where(values >= values.max() - 1e-12, graph.gains[node], -np.inf).argmax()))
        node = int(graph.children[node, chosen[-1]])
    attempt.prove(*graph.moves.sequence(np.array(chosen, np.int64)), graph.value, _METHOD, graph.moves.grid)
