"""The adversary's "rivals" observation: "opponent", and traits of each point that mean the same in every class."""

from functools import cached_property
from typing import Any

import numpy as np

from online_games.classification.observations.geometry import CLOSENESS, Geometry
from online_games.classification.observations.opponent import OPPONENT_BLOCKS, OpponentObserver
from online_games.classification.rules import FiniteGame
from online_games.core.numeric.arrays import Array, unpack
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import Pending

RIVAL_BLOCKS = OPPONENT_BLOCKS + len(CLOSENESS) + 6
_SMALL_TABLE, _SAMPLED_HYPOTHESES, _MOST_CELLS_KEPT = 2**16, 8, 2**20
_HALFWAY_COUNT, _FADING = 4, 0.75


class RivalObserver(OpponentObserver):
    """The adversary's "rivals" observation: "opponent", with nine more blocks after its three.

    Each block has an entry for every point. A point's *vector* is its features and then a 1, scaled so that the mean
    squared length is 1; over 32 features are first projected onto 32. Its *label* is the one that contradicts the
    learner, or the only one allowed.

    - Block 4 says how like a hypothesis its nearest neighbour is that labels the point otherwise, with 1 for the
      nearest.
    - Block 5 says how near the point lies to one of the other label.
    - Block 6 says how near it lies to the plane that best separates the labels.
    - Block 7 is its vector's squared length, over the greatest.
    - Block 8 is b/(|b| + 1), where b is its vector's product with the sum of (label − prediction) × vector so far.
    - Block 9 is its vector's product with the last point's, over the greatest squared length.
    - Blocks 10 and 11 are t/(t + 4), where t counts the times that it was shown: in all, and since the last mistake.
    - Block 12 is 0.75 to the power of the rounds since it was last shown, or 0 if it never was.

    Blocks 4 to 6 are means over the hypotheses that have erred least and give the point its label, and are 0 if none
    does. A table of over 65,536 cells gets a sample of up to eight of those that have erred least. In a class of over
    2,048 points, the nine blocks are 0 outside a fixed sample of that many.
    """

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game)
        self._plain = OpponentObserver(game)
        self.size = RIVAL_BLOCKS * self.items + self._basic.size
        self.blocks = (self.items,) * RIVAL_BLOCKS + self._basic.blocks
        self._by_hypothesis: dict[int, Array] = {}
        self._by_position: dict[bytes, Array] = {}

    @cached_property
    def _points(self) -> Geometry:
        return Geometry(self.game.hypotheses, 0)

    def start(self, size: int) -> Memory:
        """The signed mistakes, the times shown, the times shown since the last mistake, and the recency."""
        return tuple(np.zeros((size, self.items), np.float32) for _ in range(4))

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        is_shown = np.arange(self.items) == np.reshape(played.instances, (-1, 1))  # type: ignore[arg-type]
        was_right = (abs(played.predictions - played.outcomes) < 0.5)[:, None]
        _, times, in_vain, recency = memory
        after = times + is_shown, (in_vain + is_shown) * was_right, np.maximum(recency * _FADING, is_shown)
        return *super().remember(state, played, memory), *after

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        n, numbers, vectors = self.items, self._points.numbers, self._points.vectors
        seen = self._plain.observe(state, pending, memory)
        mistakes, times, in_vain, recency = (part[:, numbers] for part in memory)
        labels = (seen[:, numbers] > 0.5) != (seen[:, n + numbers] > 0)
        closeness = np.stack([self._closeness(position) for position in state.position])
        lengths, last = (vectors**2).sum(axis=1), (recency == 1) @ vectors
        balance, overlap = mistakes @ vectors @ vectors.T, last @ vectors.T
        traits = np.broadcast_arrays(
            *np.where(labels[:, None], closeness[:, 1], closeness[:, 0]).swapaxes(0, 1),
            lengths / lengths.max(),
            balance / (1 + abs(balance)),
            overlap / lengths.max(),
            times / (times + _HALFWAY_COUNT),
            in_vain / (in_vain + _HALFWAY_COUNT),
            recency,
        )
        blocks = np.zeros((len(seen), len(traits), n), np.float32)
        blocks[:, :, numbers] = np.stack(traits, axis=1)
        return np.hstack(
            [seen[:, : OPPONENT_BLOCKS * n], blocks.reshape(len(seen), -1), seen[:, OPPONENT_BLOCKS * n :]]
        )

    def _closeness(self, position: Array) -> Array:
        """[labels, CLOSENESS, points]: the mean over the hypotheses that have erred least and give the label.

        A large class gets a sample of them, whose noise can mislead a rule that was trained on another class.
        """
        if (known := self._by_position.get(key := position.tobytes())) is None:
            table = self.game.hypotheses.table
            best = np.flatnonzero(position == position.min() if self.game.noise else unpack(position, len(table)))
            chosen = best if table.size <= _SMALL_TABLE else best[:: -(-len(best) // _SAMPLED_HYPOTHESES)]
            traits = np.array([self._under(number) for number in chosen.tolist()])
            gives = table[np.ix_(chosen, self._points.numbers)][:, None] == np.arange(2)[:, None]
            known = (gives[:, :, None] * traits[:, None]).sum(axis=0) / gives.sum(axis=0).clip(1)[:, None]
            _keep(self._by_position, key, known, len(self._points) + self.game.width)
        return known

    def _under(self, hypothesis: int) -> Array:
        if (known := self._by_hypothesis.get(hypothesis)) is None:
            known = self._points.closeness(hypothesis)[0]
            _keep(self._by_hypothesis, hypothesis, known, len(self._points))  # a small table's all fit
        return known


def _keep(cache: dict[Any, Array], key: int | bytes, traits: Array, cells_each: int) -> None:
    if len(cache) * cells_each > _MOST_CELLS_KEPT:
        cache.clear()
    cache[key] = traits
