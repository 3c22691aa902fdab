"""What the votes of a batch of version spaces come to, whether they are all of one class or each of its own.

A version space is a bitset. With several classes, one more word follows it: the number of its class.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from online_games.core.numeric import simd
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled, lean, popcount
from online_games.core.numeric.simd import BLOCK
from online_games.hypotheses import FiniteClass

ALL_ROWS = np.zeros(0, np.int64)
POINTS, HYPOTHESES = range(2)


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

    def observe(self, spaces: Array, asked: Array, size_entries: Array, round: int, horizon: int, width: int) -> Array:
        """The entries of VoteObserver. `asked` is empty where no point is shown."""
        seen = np.zeros((len(spaces) + 1, width), np.float32)  # the last block of shares may run into the spare row
        _observe(
            np.ascontiguousarray(spaces),
            self.blocks,
            self.sizes,
            self.n_points,
            asked,
            size_entries,
            round,
            horizon,
            seen,
        )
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
def _members(spaces: Array, row: int, low: int, count: int) -> int:
    size = 0
    for word in range(count):
        size += popcount(spaces[row, np.uint64(low + word)])
    return size


@lean
def _is_empty(spaces: Array, word: int) -> bool:
    row = 0
    while row < len(spaces) and not spaces[row, word]:
        row += 1
    return row == len(spaces)


@lean
def _words_in_use(spaces: Array, n_words: int) -> tuple[int, int]:
    """The range outside which every bitset is empty. It spares a single game on a large class most of its words."""
    low, high = 0, n_words
    while low < high and _is_empty(spaces, low):
        low += 1
    while low < high and _is_empty(spaces, high - 1):
        high -= 1
    return low, high


@lean
def _observe(
    spaces: Array,
    blocks: Array,
    sizes: Array,
    n: int,
    asked: Array,
    size_entries: Array,
    round: int,
    horizon: int,
    seen: Array,
) -> None:
    width, clock = seen.shape[1], (np.float32((horizon - round) / horizon), np.float32(1 / horizon))
    low, high = _words_in_use(spaces, blocks.shape[2])
    # With a constant number of words, the compiler unrolls the loop over them.
    if high - low == 1:
        _write_shares(spaces, blocks, low, 1, size_entries, clock, seen)
    elif high - low == 2:
        _write_shares(spaces, blocks, low, 2, size_entries, clock, seen)
    else:
        _write_shares(spaces, blocks, low, high - low, size_entries, clock, seen)
    for row in range(len(asked)):
        seen[row, np.uint64(n + asked[row])], seen[row, np.uint64(2 * n)] = 1, seen[row, np.uint64(asked[row])]
    if len(sizes) > 1:
        for row in range(len(spaces)):
            for point in range(sizes[_class_number(spaces, row, sizes), POINTS], n):
                seen[row, point] = -1
                if width > n + 3:  # the learner's, which has a block for the point asked
                    seen[row, n + point] = -1


@lean
def _write_shares(
    spaces: Array, blocks: Array, low: int, count: int, size_entries: Array, clock: tuple[Any, Any], seen: Array
) -> None:
    (_, n_blocks, n_words, _), width = blocks.shape, seen.shape[1]
    for row in range(len(spaces)):
        number, size = _class_number(spaces, row, blocks), max(1, _members(spaces, row, low, count))
        start = row * spaces.shape[1] + low
        for block in range(n_blocks):
            first = ((number * n_blocks + block) * n_words + low) * BLOCK
            simd.write_shares(seen, row * width + block * BLOCK, np.float32(size), spaces, start, blocks, first, count)
        seen[row, -3], seen[row, -2], seen[row, -1] = size_entries[np.uint64(size - 1)], clock[0], clock[1]


@lean
def _write_masks(spaces: Array, blocks: Array, low: int, count: int, masks: Array) -> None:
    _, n_blocks, n_words, _ = blocks.shape
    for row in range(len(spaces)):
        number, start = _class_number(spaces, row, blocks), row * spaces.shape[1] + low
        for block in range(n_blocks):
            first = ((number * n_blocks + block) * n_words + low) * BLOCK
            simd.write_masks(masks, row * masks.shape[1] + 2 * block * BLOCK, spaces, start, blocks, first, count)


@lean
def _mask(spaces: Array, blocks: Array, sizes: Array, masks: Array) -> None:
    low, high = _words_in_use(spaces, blocks.shape[2])
    if high - low == 1:
        _write_masks(spaces, blocks, low, 1, masks)
    elif high - low == 2:
        _write_masks(spaces, blocks, low, 2, masks)
    else:
        _write_masks(spaces, blocks, low, high - low, masks)
    if len(sizes) > 1:
        for row in range(len(spaces)):
            for action in range(2 * sizes[_class_number(spaces, row, sizes), POINTS], masks.shape[1]):
                masks[row, action] = 0


@compiled
def _most_disputed(spaces: Array, blocks: Array, rows: Array, points: Array) -> None:
    _, n_blocks, n_words, _ = blocks.shape
    low, high = _words_in_use(spaces, n_words)
    votes = np.empty(n_blocks * BLOCK, np.int32)
    for place in range(len(rows) or len(spaces)):
        row = rows[place] if len(rows) else place
        number, size = _class_number(spaces, row, blocks), _members(spaces, row, low, high - low)
        best = 0  # the minority, above the point counted from the end
        if size > 1:
            for block in range(n_blocks):
                first = ((number * n_blocks + block) * n_words + low) * BLOCK
                simd.write_votes(votes, block * BLOCK, spaces, row * spaces.shape[1] + low, blocks, first, high - low)
            for point in range(len(votes)):
                best = max(best, min(votes[point], size - votes[point]) << 32 | len(votes) - 1 - point)
        points[row] = len(votes) - 1 - (best & 0xFFFFFFFF) if best >> 32 else 0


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
        labels[row] = blocks[number, point // BLOCK, target >> 6, point % BLOCK] >> np.uint64(target & 63) & np.uint64(
            1
        )
