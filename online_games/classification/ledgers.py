"""What the classification game remembers of the labels so far, for each promise the adversary can be held to."""

from abc import ABC, abstractmethod

import numpy as np

from online_games.core.arrays import Array, objects, pack, unpack
from online_games.core.compiling import compiled, popcount
from online_games.hypotheses import FiniteClass, RealClass


class Ledger(ABC):
    first: Array  # [1, ...] the position before any label

    @abstractmethod
    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, Array | None]:
        """The next position; the labels, with forbidden ones flipped; and in a regret game, the best row's loss."""


class FiniteLedger(Ledger):
    def __init__(self, hypotheses: FiniteClass) -> None:
        self.hypotheses = hypotheses

    @abstractmethod
    def errors(self, position: Array) -> Array:
        """[batch, hypotheses] errors, as far as the position tells them apart."""

    @abstractmethod
    def alive(self, position: Array) -> Array:
        """uint64 [batch, words]: the bitset of the hypotheses within the promise."""

    def most_disputed(self, position: Array) -> Array:
        """[batch]: the point at which most of those give the rarer label; the first on a tie."""
        points = np.zeros(len(position), np.int64)
        _most_disputed(self.alive(position), self.hypotheses.columns, points)
        return points


class VersionSpaces(FiniteLedger):
    """The realizable game. A position is the version space, as a bitset."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        super().__init__(hypotheses)
        self.first = pack(np.ones((1, len(hypotheses)), bool))

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, None]:
        position, labels = position.copy(), labels.copy()
        _restrict(position, self.hypotheses.columns, instances, labels)
        return position, labels, None

    def errors(self, position: Array) -> Array:
        return (~unpack(position, len(self.hypotheses))).astype(np.int32)

    def alive(self, position: Array) -> Array:
        return position


class ErrorCounts(FiniteLedger):
    """At most `noise` wrong labels. A position is each row's errors, capped at noise + 1."""

    def __init__(self, hypotheses: FiniteClass, noise: int) -> None:
        super().__init__(hypotheses)
        self.noise = noise
        self.first = np.zeros((1, len(hypotheses)), np.int8)

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, None]:
        wrong = self.hypotheses.table.T[instances] != labels[:, None]
        forbidden = (position + wrong).min(axis=1) > self.noise
        return np.minimum(position + (wrong ^ forbidden[:, None]), self.noise + 1), labels ^ forbidden, None

    def errors(self, position: Array) -> Array:
        return position

    def alive(self, position: Array) -> Array:
        return pack(position <= self.noise)


class ErrorGaps(FiniteLedger):
    """The agnostic game. A position is each row's errors, less the best row's."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        super().__init__(hypotheses)
        self.first = np.zeros((1, len(hypotheses)), np.int32)

    def record(self, position: Array, instances: Array, labels: Array) -> tuple[Array, Array, Array]:
        errors = position + (self.hypotheses.table.T[instances] != labels[:, None])
        least = errors.min(axis=1)
        return errors - least[:, None], labels, least

    def errors(self, position: Array) -> Array:
        return position

    def alive(self, position: Array) -> Array:
        return pack(np.ones(position.shape, bool))


class Regions(Ledger):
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


@compiled
def _restrict(spaces: Array, columns: Array, instances: Array, labels: Array) -> None:
    for row in range(len(spaces)):
        point = instances[row]
        flip = np.uint64(labels[row] - 1)  # all ones for label 0, which complements the column
        survivors = np.uint64(0)
        for word in range(spaces.shape[1]):
            survivors |= spaces[row, word] & (columns[point, word] ^ flip)
        labels[row] ^= survivors == 0
        flip = np.uint64(labels[row] - 1)
        for word in range(spaces.shape[1]):
            spaces[row, word] &= columns[point, word] ^ flip


@compiled
def count_votes(spaces: Array, columns: Array) -> Array:
    """[points + 1, batch]: how many of each version space label each point 1, and last its size."""
    votes = np.zeros((len(columns) + 1, len(spaces)), np.int32)
    members = np.empty(len(spaces), np.uint64)
    for word in range(spaces.shape[1]):
        anyone = np.uint64(0)
        for row in range(len(spaces)):
            members[row] = spaces[row, word]
            anyone |= members[row]
        for point in range(len(votes) if anyone else 0):
            column = columns[point, word] if point < len(columns) else ~np.uint64(0)
            for row in range(len(spaces)):  # innermost, so that it is vectorised however few the words
                votes[point, row] += popcount(members[row] & column)
    return votes


@compiled
def _most_disputed(spaces: Array, columns: Array, points: Array) -> None:
    votes = count_votes(spaces, columns)
    most = np.zeros(len(spaces), np.int32)
    for point in range(len(columns)):
        for row in range(len(spaces)):
            minority = min(votes[point, row], votes[len(columns), row] - votes[point, row])
            points[row] = point if minority > most[row] else points[row]
            most[row] = max(most[row], minority)


@compiled
def majority(spaces: Array, columns: Array, instances: Array) -> Array:
    """1 where most of the version space labels the point 1, -1 where most labels it 0, and 0 on a tie."""
    leads = np.zeros(len(spaces), np.int64)
    for row in range(len(spaces)):
        for word in range(spaces.shape[1]):
            leads[row] += 2 * popcount(spaces[row, word] & columns[instances[row], word]) - popcount(spaces[row, word])
    return np.sign(leads)


@compiled
def sizes(spaces: Array) -> Array:
    """How many hypotheses each version space holds."""
    counts = np.zeros(len(spaces), np.int64)
    for row in range(len(spaces)):
        for word in range(spaces.shape[1]):
            counts[row] += popcount(spaces[row, word])
    return counts
