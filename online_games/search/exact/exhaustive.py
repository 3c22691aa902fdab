"""The adversary's best response to a fixed learner, by exhaustive search."""

import contextlib
from collections.abc import Callable

import numpy as np

from online_games.core import limits
from online_games.core.budget import BYTES_PER_UNIT, UNLIMITED
from online_games.core.errors import InputError, OutOfWork
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.records.grades import Grade
from online_games.search.attempt import Attempt, Search, attempting
from online_games.search.exact.graph import PositionGraph, next_level
from online_games.search.guards import GuardedCalls

_PREPAID = 4.7  # the graph is charged for its memory, which leaves this much time for each of the learner's answers
_METHOD = "exhaustive search"


def check_loss_levels(game: Game, loss_levels: int) -> None:
    if limits.whole_number("loss_levels", loss_levels, 2) > 2 and not game.has_fractional_outcomes:
        raise InputError('loss_levels above 2 needs the experts game with losses="interval"')


def infinitely_many_points(game: Game) -> InputError:
    advice = "use `attack`, or play against `bisection`"
    return InputError(f"this game ({game}) has infinitely many points to search; {advice}")


class BestResponse:
    """The worst case of a learner over all labels, or over losses on a grid of `loss_levels` values."""

    def __init__(self, game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> None:
        self.game, self.learner, self.loss_levels = game.in_expectation(), learner, loss_levels
        with attempting(game, learner, budget) as attempt:
            self.graph = _graph(attempt, loss_levels).solved()
        self.moves, self.work_spent = self.graph.moves, attempt.budget.spent

    def grade(self) -> Grade:
        """The worst case, checked by a replay that the budget does not pay for."""
        with attempting(self.game, self.learner, UNLIMITED) as attempt:
            _prove(self.graph, attempt)
        return attempt.best


@Search
def exhaustive(game: Game, attempt: Attempt) -> None:
    """Searches every move. If the budget ends first, the hardest sequence of the rounds covered is offered."""
    graph = _graph(attempt, attempt.loss_levels)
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


@Search
def round_by_round(game: Game, attempt: Attempt, rounds: int, note_safe: Callable[[int, str], None]) -> None:
    """Plays every move, a round at a time, until a total passes the goal. The score may depend on the round.

    `note_safe` is told of each round in which no total does, and of the moves that were covered.
    """
    if (moves := game.moves(attempt.loss_levels, attempt.budget)) is None:
        return
    graph = PositionGraph(moves, attempt.guarded, attempt.budget, False)
    blocks, totals = graph.expansions(), np.zeros(1)
    ways_in: list[Array] = []  # for each round and node: the edge by which its highest total came
    best = -np.inf, 0, 0  # a total, its round and its edge
    with contextlib.suppress(OutOfWork):
        for round in range(rounds):
            children, gains = next_level(blocks, len(totals))
            reached = (totals[:, None] + gains).ravel()
            best = max(best, (float(reached.max()), round, int(reached.argmax())), key=lambda each: each[0])
            if best[0] > attempt.goal:
                break
            note_safe(round + 1, moves.grid or ("" if game.asks_questions else "0/1 losses"))
            ranked = np.argsort(-reached, kind="stable")[: np.isfinite(reached).sum()]
            ways_in.append(ranked[np.unique(children.ravel()[ranked], return_index=True)[1]])
            totals = reached[ways_in[-1]]
            attempt.budget.charge(totals.nbytes / BYTES_PER_UNIT)
    if best[0] > -np.inf:
        edges = [best[2]]
        for earlier in reversed(ways_in[: best[1]]):
            edges.append(earlier[edges[-1] // len(moves)])
        attempt.offer_sequence(*moves.sequence(np.array(edges[::-1]) % len(moves)), best[0], _METHOD)


def _graph(attempt: Attempt, loss_levels: int) -> PositionGraph:
    game, work = attempt.game, attempt.budget
    check_loss_levels(game, loss_levels)
    work.expect(game.least_search_cost(loss_levels))
    moves = game.moves(loss_levels, work)
    if moves is None:
        raise infinitely_many_points(game)
    return PositionGraph(moves, GuardedCalls(attempt.learner, moves.game, work, _PREPAID), work)


def _prove(graph: PositionGraph, attempt: Attempt) -> None:
    """Proves the solved graph's value by its hardest sequence. Of equally hard moves, the soonest gain is taken."""
    node, chosen = 0, []
    for round in range(attempt.game.horizon):
        values = graph.move_values(round, slice(node, node + 1))[0]
        chosen.append(int(np.where(values >= values.max() - 1e-12, graph.gains[node], -np.inf).argmax()))
        node = int(graph.children[node, chosen[-1]])
    attempt.prove(*graph.moves.sequence(np.array(chosen, np.int64)), graph.value, _METHOD, graph.moves.grid)
