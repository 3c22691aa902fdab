"""The adversary's best response to a fixed learner, by exhaustive search."""

import numpy as np

from online_games.core import limits
from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.core.game import Game, Instances, require_known_rules
from online_games.core.grades import Grade
from online_games.core.players import Learner
from online_games.core.work import UNLIMITED, working
from online_games.search.attempt import Attempt, attempting, search
from online_games.search.graph import PositionGraph
from online_games.search.guards import Watched

_PREPAID = 4.7  # the graph is charged for its memory, which leaves this much time for each of the learner's answers
_REPLAY_ALLOWANCE = 110  # for each round, so that a long game whose graph fits the budget is not lost to its replay


def check_loss_levels(game: Game, loss_levels: int) -> None:
    if limits.whole_number("loss_levels", loss_levels, 2) > 2 and not game.has_fractional_outcomes:
        raise InputError('loss_levels above 2 needs the experts game with losses="interval"')


class BestResponse:
    """The worst case of a learner over all labels, or over losses on a grid of `loss_levels` values."""

    def __init__(self, game: Game, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> None:
        require_known_rules(game, "searched")
        check_loss_levels(game, loss_levels)
        self.game, self.learner, self.loss_levels = game.in_expectation(), learner, loss_levels
        with working(f"the worst case of {learner.name}", budget, lambda: (0, learner.guarantee(self.game))) as work:
            moves = self.game.moves(loss_levels, work)
            if moves is None:
                raise InputError(
                    f"this game ({game}) has infinitely many points to search; use `attack`, or play against "
                    "`bisection`"
                )
            watched = Watched(learner.for_search(), moves.game, work, _PREPAID)
            self.moves, self.graph = moves, PositionGraph(moves, watched, work)
        self.work_spent = work.spent

    def grade(self) -> Grade:
        """The worst case, checked by a replay that the budget does not pay for."""
        with attempting(self.game, self.learner, UNLIMITED) as attempt:
            self.prove(attempt)
        return attempt.best

    def prove(self, attempt: Attempt) -> None:
        attempt.prove(*self._hardest_sequence(), self.graph.value, "exhaustive search", self.moves.grid)

    def _hardest_sequence(self) -> tuple[Instances, Array]:
        """Among equally hard moves, the one that gains soonest is taken."""
        node, chosen = 0, []
        for round in range(self.game.horizon):
            values = self.graph.move_values(round, slice(node, node + 1))[0]
            chosen.append(int(np.where(values >= values.max() - 1e-12, self.graph.gains[node], -np.inf).argmax()))
            node = int(self.graph.children[node, chosen[-1]])
        return self.moves.sequence(np.array(chosen, np.int64))


@search
def exhaustive(game: Game, attempt: Attempt, loss_levels: int = 2) -> None:
    response = BestResponse(game, attempt.learner, loss_levels)
    attempt.work.budget += _REPLAY_ALLOWANCE * game.horizon
    response.prove(attempt)
