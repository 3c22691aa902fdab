"""Compiled loops that tell which side of a point has the larger Littlestone dimension, solving as little as they can.

A side is the part of a version space that gives the point one label. What is known of its dimension is a pair of
bounds, LEAST and MOST. A sign is 1 if label 1's side has the larger dimension, -1 if label 0's has, and 0 on a tie.
"""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import bit_length, size_of
from online_games.core.numeric.compiling import compiled, lean, popcount
from online_games.core.numeric.index import slot_of
from online_games.hypotheses import shattering

UNKNOWN = 2
LEAST, MOST = range(2)
_CELLS_PER_LOOK_UP = 1000


@lean
def _compare_sizes(spaces: Array, columns: Array, points: Array, signs: Array, open_rows: Array) -> int:
    """Fill in the signs that the sides' sizes decide. The other rows are left UNKNOWN, listed, and counted."""
    count = np.uint64(0)
    for row in range(len(spaces)):
        size = ones = 0
        for word in range(columns.shape[1]):
            size += popcount(spaces[row, word])
            ones += popcount(spaces[row, word] & columns[np.uint64(points[row]), word])
        zeros = size - ones
        is_open = (min(zeros, ones) > 1) & (max(zeros, ones) > 3)  # two or three hypotheses have dimension 1
        sign = np.int64(min(ones, 2) > min(zeros, 2)) - np.int64(min(ones, 2) < min(zeros, 2))
        signs[row], open_rows[count] = sign + is_open * UNKNOWN, row
        count += np.uint64(is_open)
    return np.int64(count)  # type: ignore[return-value]


@lean
def compare_cached(
    spaces: Array,
    columns: Array,
    points: Array,
    signs: Array,
    open_rows: Array,
    sides: Array,
    keys: Array,
    slots: Array,
    bounds: Array,
) -> bool:
    """Fill in the signs that sizes and cached bounds decide. Returns whether that is all of them.

    `open_rows` [batch] and `sides` [2, words] are scratch space. The cache comes in parts, as a tuple is slow to pass.
    """
    complete = True
    for place in range(_compare_sizes(spaces, columns, points, signs, open_rows)):
        row = open_rows[place]
        _split(spaces, row, columns, points[row], sides)
        zeros, ones = slots[slot_of(keys, slots, sides, 0)], slots[slot_of(keys, slots, sides, 1)]
        if zeros >= 0 and ones >= 0:
            signs[row] = _sign(bounds, np.uint64(zeros), np.uint64(ones))
        complete &= signs[row] != UNKNOWN
    return complete


@compiled
def compare_by_search(
    spaces: Array,
    points: Array,
    signs: Array,
    first: int,
    tables: shattering.Tables,
    cache: tuple[Array, Array, Array, Array],
    memo: tuple[Array, Array, Array, Array],
    scratch: tuple[Array, ...],
    memo_depth: int,
    allowance: int,
) -> tuple[int, int]:
    """Fill in the UNKNOWN signs from row `first` on, until the allowance is spent or the cache or the memo is full.

    Returns the row reached and the cells visited.
    """
    keys, slots, count, bounds = cache
    stack, columns, n_words = shattering.Stack(*scratch), tables[2], spaces.shape[1]
    sides, numbers, spent = np.empty((2, n_words), np.uint64), np.empty(2, np.int64), 0
    for row in range(first, len(spaces)):
        if signs[row] != UNKNOWN:
            continue
        if count[0] + 2 > len(keys):
            return row, spent
        _split(spaces, row, columns, points[row], sides)
        for label in range(2):
            slot = slot_of(keys, slots, sides, label)
            if slots[slot] < 0:
                for word in range(n_words):
                    keys[count[0], word] = sides[label, word]
                bounds[count[0], LEAST], bounds[count[0], MOST] = 1, bit_length(size_of(sides, label, n_words)) - 1
                slots[slot] = count[0]
                count[0] += 1
            numbers[label] = slots[slot]
        spent += _CELLS_PER_LOOK_UP
        loaded = -1
        while _sign(bounds, numbers[0], numbers[1]) == UNKNOWN:
            label, depth = _next_question(bounds, numbers[0], numbers[1])
            if label != loaded:
                loaded = label
                spent += shattering.load(tables, stack, sides[label]) * tables[0].shape[1]
            stack.frames[0, shattering.PHASE] = shattering.ENTER
            verdict, _, cells = shattering.search(tables, stack, 0, depth, memo_depth, *memo, allowance - spent)
            spent += cells
            if verdict == shattering.PAUSED:
                return row, spent
            proved = verdict == shattering.PROVED
            bounds[numbers[label], LEAST if proved else MOST] = depth if proved else depth - 1
        signs[row] = _sign(bounds, numbers[0], numbers[1])
    return len(spaces), spent


@lean
def _split(spaces: Array, row: int, columns: Array, point: int, sides: Array) -> None:
    for word in range(columns.shape[1]):
        sides[1, word] = spaces[row, word] & columns[np.uint64(point), word]
        sides[0, word] = spaces[row, word] ^ sides[1, word]


@lean
def _sign(bounds: Array, zeros: int | np.uint64, ones: int | np.uint64) -> int:
    above, below = bounds[ones, LEAST] > bounds[zeros, MOST], bounds[ones, MOST] < bounds[zeros, LEAST]
    tied = (bounds[ones, LEAST] == bounds[zeros, MOST]) & (bounds[ones, MOST] == bounds[zeros, LEAST])
    return np.int64(above) - np.int64(below) + UNKNOWN * np.int64(not (above | below | tied))  # type: ignore[return-value]


@lean
def _next_question(bounds: Array, zeros: int, ones: int) -> tuple[int, int]:
    """The label of the side to search, and the depth to test. A side that may be deeper need only pass the other."""
    most = min(bounds[zeros, MOST], bounds[ones, MOST])
    if bounds[zeros, MOST] != bounds[ones, MOST]:
        return int(bounds[ones, MOST] > most), most + 1
    return int(bounds[zeros, LEAST] == most), most + 0
