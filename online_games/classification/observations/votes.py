"""The basic observations of a finite class: how its hypotheses vote at each point."""

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending

_NO_POINTS = np.zeros(0, np.int64)


class _TableObserver(Observer[FiniteGame]):
    def __init__(self, game: FiniteGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self.items = game.hypotheses.n_points
        self.blocks = (self.items,) * (1 + shows_pending)


class VoteObserver(_TableObserver):
    """The "basic" observation of the realizable game on a finite class of n points, with version space V.

    1. n entries give the share of V that labels each point 1.
    2. The learner alone sees the point asked, as n one-hot entries, and then that point's share.
    3. One entry is 1/(1 + log₂|V|), and the clock follows.
    """

    content = "votes"

    def __init__(self, game: FiniteGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self.size = sum(self.blocks) + shows_pending + 1 + CLOCK
        self._size_entries = (1 / (1 + np.log2(np.arange(1, len(game.hypotheses) + 1)))).astype(np.float32)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        asked = _NO_POINTS if pending is None else pending
        clock = state.round, self.game.horizon
        return self.game.positions.votes.observe(state.position, asked, self._size_entries, clock, self.size)


class ErrorObserver(_TableObserver):
    """The "basic" observation of a noisy or agnostic game on a finite class of n points.

    1. n entries give each point's share of the votes for 1. A hypothesis votes with weight 2^−errors, unless it is
       ruled out.
    2. The learner alone sees the point asked, as n one-hot entries, and then that point's share.
    3. An entry for each hypothesis gives its errors over noise + 1, which is 1 once it is ruled out. In the agnostic
       game it gives its lag behind the best hypothesis, over T. The clock follows.
    """

    content = "errors"

    def __init__(self, game: FiniteGame, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self._scale = game.horizon if game.is_agnostic else game.allowed_errors + 1
        self.blocks += (int(shows_pending), len(game.hypotheses))
        self.size = sum(self.blocks) + CLOCK

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        errors = state.position
        weights = np.where(errors < self._scale, np.ldexp(1.0, -errors), 0)
        shares = np.minimum(weights @ self.game.hypotheses.table / weights.sum(axis=1, keepdims=True), 1)
        asked = np.zeros((len(errors), (shares.shape[1] + 1) * self.shows_pending))
        if pending is not None:
            rows = np.arange(len(pending))
            asked[rows, pending], asked[:, -1] = 1, shares[rows, pending]
        return self._with_clock(state, shares, asked, errors / self._scale)
