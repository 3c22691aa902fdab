"""What the votes of a batch of version spaces come to, whether they are all of one class or each of its own.

A version space is a bitset. With several classes, one more word follows it: the number of its class.
"""

from collections.abc import Sequence

import numpy as np

from online_games.core.numeric import simd
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import most_even, size_of
from online_games.core.numeric.compiling import compiled, lean
from online_games.core.numeric.simd import BLOCK
from online_games.core.spaces.observations import set_clock
from online_games.hypotheses import FiniteClass

ALL_ROWS = np.zeros(0, np.int64)
POINTS, HYPOTHESES = range(2)  # the columns of `sizes`
Clock = tuple[int, int]  # the round and the horizon


class VoteCounter:
    """The classes' columns, padded with zeros to the most words of any and, if there are several, to `n_points`."""

    def __init__(self, classes: Sequence[FiniteClass], n_points: int) -> None:
        self.n_points, n_words = n_points, max(each.columns.shape[1] for each in classes)
        self.sizes = np.array([(each.n_points, len(each)) for each in classes], np.int64)
        columns = np.zeros((len(classes), n_points + -n_points % BLOCK, n_words), np.uint64)
        for padded, each in zip(columns, classes, strict=True):
            padded[: each.n_points, : each.columns.shape[1]] = each.columns
        # [classes, blocks of points, words, points of a block]
        self.blocks = np.ascontiguousarray(columns.reshape(len(classes), -1, BLOCK, n_words).swapaxes(2, 3))

    def observe(self, spaces: Array, asked: Array, size_entries: Array, clock: Clock, width: int) -> Array:
        """The entries of VoteObserver. `asked` is empty where no point is shown."""
        seen = np.zeros((len(spaces) + 1, width), np.float32)  # the last block of shares may run into the spare row
        _observe(np.ascontiguousarray(spaces), self.blocks, self.sizes, self.n_points, asked, size_entries, clock, seen)
        return seen[:-1]

    def masks(self, spaces: Array) -> Array:
        """int8 [batch, 2·points]: for each point, whether it is in dispute, and then whether the class has it."""
        masks = np.empty((len(spaces) + BLOCK, 2 * self.n_points), np.int8)
        _mask(np.ascontiguousarray(spaces), self.blocks, self.sizes, masks)
        return masks[:-BLOCK]

    # These fill in the given rows of their last argument, or all of them for ALL_ROWS.

    def most_disputed(self, spaces: Array, rows: Array, points: Array) -> None:
        """The point at which most of the version space gives the rarer label; the first on a tie."""
        _most_disputed(np.ascontiguousarray(spaces), self.blocks, rows, points)

    def random_points(self, spaces: Array, rows: Array, uniform: Array, points: Array) -> None:
        _random_points(spaces, self.sizes, rows, uniform, points)

    def target_labels(self, spaces: Array, rows: Array, uniform: Array, points: Array, labels: Array) -> None:
        """The labels of the hypotheses that stand at these fractions of the way through their classes."""
        _target_labels(spaces, self.blocks, self.sizes, rows, uniform, points, labels)


@lean
def _class_number(spaces: Array, row: int, by_class: Array) -> int:
    return np.int64(spaces[row, spaces.shape[1] - 1]) if len(by_class) > 1 else 0  # type: ignore[return-value]


@lean
def _write_shares(spaces: Array, blocks: Array, n_words: int, size_entries: Array, seen: Array) -> None:
    n_blocks = blocks.shape[1]
    for row in range(len(spaces)):
        number, size = _class_number(spaces, row, blocks), max(1, size_of(spaces, row, n_words))
        for block in range(n_blocks):
            at, first = row * seen.shape[1] + block * BLOCK, (number * n_blocks + block) * n_words * BLOCK
            simd.write_shares(seen, at, np.float32(size), spaces, row * spaces.shape[1], blocks, first, n_words)
        seen[row, -3] = size_entries[np.uint64(size - 1)]


@lean
def _observe(
    spaces: Array, blocks: Array, sizes: Array, n: int, asked: Array, size_entries: Array, clock: Clock, seen: Array
) -> None:
    # With a constant number of words, the compiler unrolls the loop over them.
    if blocks.shape[2] == 1:
        _write_shares(spaces, blocks, 1, size_entries, seen)
    elif blocks.shape[2] == 2:
        _write_shares(spaces, blocks, 2, size_entries, seen)
    else:
        _write_shares(spaces, blocks, blocks.shape[2], size_entries, seen)
    set_clock(seen, *clock)
    for row in range(len(asked)):
        seen[row, np.uint64(n + asked[row])], seen[row, np.uint64(2 * n)] = 1, seen[row, np.uint64(asked[row])]
    if len(sizes) > 1:
        for row in range(len(spaces)):
            for point in range(sizes[_class_number(spaces, row, sizes), POINTS], n):
                seen[row, point] = -1
                if seen.shape[1] > n + 3:  # the learner's, which has a block for the point asked
                    seen[row, n + point] = -1


@lean
def _write_masks(spaces: Array, blocks: Array, n_words: int, masks: Array) -> None:
    n_blocks = blocks.shape[1]
    for row in range(len(spaces)):
        number = _class_number(spaces, row, blocks)
        for block in range(n_blocks):
            at, first = row * masks.shape[1] + 2 * block * BLOCK, (number * n_blocks + block) * n_words * BLOCK
            simd.write_masks(masks, at, spaces, row * spaces.shape[1], blocks, first, n_words)


@lean
def _mask(spaces: Array, blocks: Array, sizes: Array, masks: Array) -> None:
    if blocks.shape[2] == 1:
        _write_masks(spaces, blocks, 1, masks)
    elif blocks.shape[2] == 2:
        _write_masks(spaces, blocks, 2, masks)
    else:
        _write_masks(spaces, blocks, blocks.shape[2], masks)
    if len(sizes) > 1:
        for row in range(len(spaces)):
            for action in range(2 * sizes[_class_number(spaces, row, sizes), POINTS], masks.shape[1]):
                masks[row, action] = 0


@compiled
def _most_disputed(spaces: Array, blocks: Array, rows: Array, points: Array) -> None:
    _, n_blocks, n_words, _ = blocks.shape
    votes = np.empty(n_blocks * BLOCK, np.int32)
    for place in range(len(rows) or len(spaces)):
        row = rows[place] if len(rows) else place
        number, size, points[row] = _class_number(spaces, row, blocks), size_of(spaces, row, n_words), 0
        if size > 1:
            for block in range(n_blocks):
                first = (number * n_blocks + block) * n_words * BLOCK
                simd.write_votes(votes, block * BLOCK, spaces, row * spaces.shape[1], blocks, first, n_words)
            points[row] = most_even(votes, size)[1]


@lean
def _random_points(spaces: Array, sizes: Array, rows: Array, uniform: Array, points: Array) -> None:
    for place in range(len(uniform)):
        row = rows[place] if len(rows) else place
        points[row] = uniform[place] * sizes[_class_number(spaces, row, sizes), POINTS]


@lean
def _target_labels(
    spaces: Array, blocks: Array, sizes: Array, rows: Array, uniform: Array, points: Array, labels: Array
) -> None:
    for place in range(len(uniform)):
        row = rows[place] if len(rows) else place
        number, point = _class_number(spaces, row, sizes), points[row]
        target = np.int64(uniform[place] * sizes[number, HYPOTHESES])
        word = blocks[number, point // BLOCK, target >> 6, point % BLOCK]
        labels[row] = word >> np.uint64(target & 63) & np.uint64(1)
