"""The positions of the classification game: realizable, with limited noise, agnostic, or on a real-valued class."""

import functools
from abc import ABC, abstractmethod

import numpy as np

from online_games.classification.positions.vote_counts import VoteCounter
from online_games.core.numeric.arrays import Array, objects, pack, unpack
from online_games.core.numeric.compiling import lean, popcount
from online_games.hypotheses import FiniteClass, RealClass


class Positions(ABC):
    first: Array  # [1, ...] the position before any label

    @abstractmethod
    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, Array | None]:
        """The next position; the labels, with forbidden ones flipped; and in a regret game, the best row's loss."""

    def settle(
        self, position: Array, instances: Array, offered: Array, moves: Array
    ) -> tuple[Array, Array, Array, Array]:
        """The next position, the labels, which of them were flipped, and what the learner's moves add to the score."""
        position, labels, best_loss = self.record(position, instances, offered)
        losses = np.abs(moves - labels, dtype=float)
        return position, labels, labels != offered, losses if best_loss is None else losses - best_loss


class FinitePositions(Positions):
    def __init__(self, hypotheses: FiniteClass) -> None:
        self.hypotheses = hypotheses

    def errors(self, position: Array) -> Array:
        """[batch, hypotheses] errors, as far as the position tells them apart."""
        return position

    @abstractmethod
    def alive(self, position: Array) -> Array:
        """uint64 [batch, words]: the bitset of the hypotheses that have not erred more than the noise allows."""

    @functools.cached_property
    def votes(self) -> VoteCounter:
        """Counts the votes of what `alive` gives."""
        return VoteCounter(self.hypotheses)

    def majority(self, position: Array, instances: Array) -> Array:
        """1 where most of the `alive` hypotheses label the point 1, -1 where most label it 0, or else 0."""
        leads = np.empty(len(position), np.int64)
        _majority(self.alive(position), self.hypotheses.columns, instances, leads)
        return leads


class VersionSpaces(FinitePositions):
    """The realizable game. A position is the version space, as a bitset."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        super().__init__(hypotheses)
        self.first = pack(np.ones((1, len(hypotheses)), bool))

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, None]:
        return *self.settle(position, instances, labels, np.zeros(len(labels)))[:2], None

    def settle(
        self, position: Array, instances: Array, offered: Array, moves: Array
    ) -> tuple[Array, Array, Array, Array]:
        position, labels, losses = position.copy(), offered.copy(), moves.astype(float)
        flipped = np.empty(len(moves), bool)
        _restrict(position, self.hypotheses.columns, instances, labels, flipped, losses)
        return position, labels, flipped, losses

    def errors(self, position: Array) -> Array:
        return (~unpack(position, len(self.hypotheses))).astype(np.int32)

    def alive(self, position: Array) -> Array:
        return position


class ErrorCounts(FinitePositions):
    """At most `noise` wrong labels. A position is each row's errors, capped at noise + 1."""

    def __init__(self, hypotheses: FiniteClass, noise: int) -> None:
        super().__init__(hypotheses)
        self.noise = noise
        self.first = np.zeros((1, len(hypotheses)), np.int8)

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, None]:
        wrong = self.hypotheses.table.T[instances] != labels[:, None]
        forbidden = (position + wrong).min(axis=1) > self.noise
        return np.minimum(position + (wrong ^ forbidden[:, None]), self.noise + 1), labels ^ forbidden, None

    def alive(self, position: Array) -> Array:
        return pack(position <= self.noise)


class ErrorGaps(FinitePositions):
    """The agnostic game. A position is each row's errors, less the best row's."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        super().__init__(hypotheses)
        self.first = np.zeros((1, len(hypotheses)), np.int32)

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, Array]:
        errors = position + (self.hypotheses.table.T[instances] != labels[:, None])
        least = errors.min(axis=1)
        return errors - least[:, None], labels, least

    def alive(self, position: Array) -> Array:
        return pack(np.ones(position.shape, bool))


class Regions(Positions):
    """The realizable game on a real-valued class. A position is a Region."""

    def __init__(self, hypotheses: RealClass) -> None:
        self.first = objects([hypotheses.whole()])

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, None]:
        position, labels = position.copy(), labels.copy()
        for row, (region, point) in enumerate(zip(position, instances, strict=True)):
            position[row] = region.after(point, int(labels[row]))
            if position[row] is None:
                labels[row] ^= 1
                position[row] = region.after(point, int(labels[row]))
        return position, labels, None


@lean
def _restrict(spaces: Array, columns: Array, instances: Array, labels: Array, flipped: Array, moves: Array) -> None:
    """Flips each label that no hypothesis gives, keeps those that give it, and turns each move into its loss."""
    for row in range(len(spaces)):
        point, survivors = np.uint64(instances[row]), np.uint64(0)
        flip = np.uint64(labels[row] - 1)  # all ones for label 0, which complements the column
        for word in range(columns.shape[1]):
            survivors |= spaces[row, word] & (columns[point, word] ^ flip)
        label = labels[row] ^ (survivors == 0)
        for word in range(columns.shape[1]):
            spaces[row, word] &= columns[point, word] ^ np.uint64(label - 1)
        labels[row], flipped[row], moves[row] = label, survivors == 0, abs(moves[row] - label)


@lean
def _majority(spaces: Array, columns: Array, instances: Array, signs: Array) -> None:
    for row in range(len(spaces)):
        point, lead = np.uint64(instances[row]), 0
        for word in range(columns.shape[1]):
            lead += 2 * popcount(spaces[row, word] & columns[point, word]) - popcount(spaces[row, word])
        signs[row] = np.sign(lead)
