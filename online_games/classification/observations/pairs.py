"""The adversary's "pairs" observation: how the votes would stand after each label of each point."""

import numpy as np

from online_games.classification.observations.votes import VoteObserver
from online_games.classification.rules import FiniteGame
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import count_votes
from online_games.core.numeric.compiling import compiled
from online_games.core.rounds import Memory, State
from online_games.core.spaces.observations import CLOCK, Pending

PAIR_BLOCKS = 8


class PairObserver(VoteObserver):
    """The adversary's "pairs" observation of the realizable game: "basic", with eight more blocks after the shares.

    Each block has an entry for every point x, which is 0 unless x is in dispute. A point's *balance* is twice the share
    of its rarer label. Among the hypotheses left that label x 0, the first four blocks give:

    1. the greatest balance of any point;
    2. the mean balance of the points in dispute;
    3. 1/(1 + log₂(1 + the number of those points));
    4. their mean balance, weighted by balance.

    The other four give the same among those that label x 1. They count votes on pairs of points; nothing is searched.
    """

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game, shows_pending=False)
        n = game.hypotheses.n_points
        if n * game.hypotheses.table.size > limits.PAIR_CELLS:
            raise InputError(
                f'observation="pairs" is limited to {limits.PAIR_CELLS:,} for rows × points²; use the basic observation'
            )
        self._basic = VoteObserver(game, shows_pending=False)
        self.size += PAIR_BLOCKS * n
        self.blocks += (n,) * PAIR_BLOCKS

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        basic = self._basic.observe(state, None)
        pairs = _pair_statistics(state.position, self.game.hypotheses.columns).reshape(len(basic), -1)
        return np.concatenate([basic[:, : -CLOCK - 1], pairs, basic[:, -CLOCK - 1 :]], axis=1)


@compiled
def _pair_statistics(spaces: Array, columns: Array) -> Array:
    n = len(columns)
    statistics = np.zeros((len(spaces), 2, PAIR_BLOCKS // 2, n), np.float32)
    all_votes = count_votes(spaces, columns)
    for row in range(len(spaces)):
        votes, size = all_votes[:, row], all_votes[n, row]
        disputed_points = np.flatnonzero((votes[:n] > 0) & (votes[:n] < size))
        joint = count_votes(columns[disputed_points] & spaces[row], columns[disputed_points])
        for place, point in enumerate(disputed_points):
            for label in range(2):
                side = votes[point] if label else size - votes[point]
                greatest = total = squares = disputed = 0
                for other in range(len(disputed_points)):
                    count = joint[place, other] if label else votes[disputed_points[other]] - joint[place, other]
                    minority = min(count, side - count)
                    greatest, total, disputed = max(greatest, minority), total + minority, disputed + (minority > 0)
                    squares += minority * minority
                statistics[row, label, 0, point] = 2 * greatest / side
                statistics[row, label, 1, point] = 2 * total / side / max(disputed, 1)
                statistics[row, label, 2, point] = 1 / (1 + np.log2(1 + disputed))
                statistics[row, label, 3, point] = 2 * squares / side / max(total, 1)
    return statistics
