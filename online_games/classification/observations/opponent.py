"""The "opponent" observation: what the adversary of a finite class sees of the learner that it faces."""

import numpy as np

from online_games.classification.observations.questioning import predictions_everywhere
from online_games.classification.observations.votes import ErrorObserver, VoteObserver
from online_games.classification.rules import FiniteGame
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import Observer, Pending

OPPONENT_BLOCKS = 3
_HALFWAY_COUNT = 4  # the count of mistakes that is shown as 1/2


class OpponentObserver(Observer[FiniteGame]):
    """The adversary's "opponent" observation, for a learner whose next prediction the version space does not tell.

    Three blocks, each with an entry for every point, come before the adversary's "basic" observation.

    1. The first holds what the learner would predict if the point were asked now.
    2. The second holds 1 where the rules allow the label that contradicts that prediction.
    3. The third holds c/(|c| + 4), where c is the sum of label − prediction over the past rounds at the point.

    The first two blocks are 0 once the game is over.
    """

    low, asks_learner = -1.0, True

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game, shows_pending=False)
        self._basic = (ErrorObserver if game.noise else VoteObserver)(game, shows_pending=False)
        self.content, self.items = self._basic.content, self._basic.items
        self.size = OPPONENT_BLOCKS * self.items + self._basic.size
        self.blocks = (self.items,) * OPPONENT_BLOCKS + self._basic.blocks

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.items), np.float32),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        assert played.instances is not None
        counts = memory[0].copy()
        counts[np.arange(len(counts)), played.instances] += played.outcomes - played.predictions
        return (counts,)

    def learners_move(self, match: Match) -> Pending:
        return None if match.is_over else predictions_everywhere(match)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        basic = self._basic.observe(state, None)
        shares = self._open_shares(state, basic) if self.game.noise else basic
        if pending is None:
            pending = shares = np.zeros_like(memory[0])
        seen = np.empty((len(basic), self.size), np.float32)
        _observe_opponent(pending, shares, memory[0], basic, seen)
        return seen

    def _open_shares(self, state: State, basic: Array) -> Array:
        """While some hypothesis has an error to spare, no label is forbidden, however the votes stand."""
        has_spare = self.game.is_agnostic | (state.position.min(axis=1, keepdims=True) < self.game.allowed_errors)
        return np.where(has_spare, np.float32(0.5), basic)


@compiled
def _observe_opponent(predictions: Array, shares: Array, counts: Array, basic: Array, seen: Array) -> None:
    n, halfway = counts.shape[1], np.float32(_HALFWAY_COUNT)
    # A slice for each block lets the loops be vectorised.
    for row in range(len(seen)):
        predicted, possible, mistakes, rest = seen[row, :n], seen[row, n:], seen[row, 2 * n :], seen[row, 3 * n :]
        for point in range(n):
            predicted[point] = predictions[row, point]
        for point in range(n):
            possible[point] = shares[row, point] != np.float32(predictions[row, point] > 0.5)
        for point in range(n):
            mistakes[point] = counts[row, point] / (abs(counts[row, point]) + halfway)
        for column in range(basic.shape[1]):
            rest[column] = basic[row, column]
