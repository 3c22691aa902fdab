"""The search pruned by the rounds left, for a short game against a learner whose positions do not merge.

A sequence with more than k mistakes in T rounds has fewer than T − k rounds without one, and so have its first rounds.
Those are far fewer than all sequences. Each k from T − 1 down is refuted in turn, and each lowers the upper bound.
"""

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.classification.search.beams import RoomGuide
from online_games.classification.search.mistakes import mistakes_suffice
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, Search
from online_games.search.beam import prove_by_pruning

_METHOD = "search pruned by the rounds left"
_MOST_ROUNDS, _MOST_POINTS = 20, 16  # in a larger game it would only double the time of a failed exact search


class _RoundsLeftGuide(RoomGuide):
    def ceiling(self, match: Match) -> Array:
        return np.full(len(match), self._game.horizon - match.state.round)


def rounds_left_can_prune(game: Game, learner: Learner) -> bool:
    if not isinstance(game, FiniteGame) or mistakes_suffice(game, learner):
        return False
    is_small = game.horizon <= _MOST_ROUNDS and game.hypotheses.n_points <= _MOST_POINTS
    return is_small and game.mode == "pure" and game.score == game.step_score == Mistakes()


@Search
def by_rounds_left(game: FiniteGame, attempt: Attempt) -> None:
    if not rounds_left_can_prune(game, attempt.learner):
        return
    guide = _RoundsLeftGuide(game, attempt.learner, np.random.default_rng(0), False, game.hypotheses.n_points)
    prove_by_pruning(attempt, guide, _METHOD, from_above=True)
