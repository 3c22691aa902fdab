"""Which side of a point has the larger Littlestone dimension? These loops solve no more than it takes to tell.

A side is the part of a version space that gives the point one label. What is known of its dimension is a pair of
bounds, LEAST and MOST. A sign is 1 if label 1's side has the larger dimension, -1 if label 0's has, and 0 on a tie.

Words of a version space past those of the columns hold the number of its class, in a batch of classes.
"""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import bit_length, size_of
from online_games.core.numeric.compiling import compiled, lean, popcount
from online_games.core.numeric.index import slot_of
from online_games.hypotheses import shattering

UNKNOWN = 2
LEAST, MOST = range(2)
_POINT, _LABEL = range(2)  # the fields of a frame of the search without a memo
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
def compare_small(spaces: Array, columns: Array, points: Array, n_points: int, deepest: int, signs: Array) -> bool:
    """Fill in the signs that trees of at most this depth decide. Returns whether that is all of them.

    It keeps nothing. Across many classes, few small version spaces come twice, and a cache of them would be slower.
    """
    n_words, open_rows = columns.shape[1], np.empty(len(spaces), np.uint64)
    sides, bounds = np.empty((2, spaces.shape[1]), np.uint64), np.empty((2, 2), np.int8)
    path, frames, complete = np.empty((deepest, n_words), np.uint64), np.empty((deepest, 2), np.int64), True
    for row in open_rows[: _compare_sizes(spaces, columns, points, signs, open_rows)]:
        _split(spaces, row, columns, points[row], sides)
        for label in range(2):
            bounds[label, LEAST], bounds[label, MOST] = 1, bit_length(size_of(sides, label, n_words)) - 1
        first = n_points * int(np.int64(spaces[row, n_words]))
        while signs[row] == UNKNOWN:
            label, depth = _next_question(bounds, 0, 1)
            if depth > deepest:
                complete = False
                break
            for word in range(n_words):
                path[0, word] = sides[label, word]
            if n_words == 1:  # with a constant number of words, the compiler unrolls the loops over them
                proved = _shatters(path, frames, columns, 1, first, first + n_points, depth)
            elif n_words == 2:
                proved = _shatters(path, frames, columns, 2, first, first + n_points, depth)
            else:
                proved = _shatters(path, frames, columns, n_words, first, first + n_points, depth)
            _note(bounds, label, depth, proved)
            signs[row] = _sign(bounds, 0, 1)
    return complete


@compiled
def compare_by_search(
    spaces: Array,
    columns: Array,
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
    stack, n_words = shattering.Stack(*scratch), columns.shape[1]
    sides, numbers, spent = np.empty((2, spaces.shape[1]), np.uint64), np.empty(2, np.int64), 0
    for row in range(first, len(spaces)):
        if signs[row] != UNKNOWN:
            continue
        if count[0] + 2 > len(keys):
            return row, spent
        _split(spaces, row, columns, points[row], sides)
        for label in range(2):
            slot = slot_of(keys, slots, sides, label)
            if slots[slot] < 0:
                for word in range(sides.shape[1]):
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
            _note(bounds, numbers[label], depth, verdict == shattering.PROVED)
        signs[row] = _sign(bounds, numbers[0], numbers[1])
    return len(spaces), spent


@lean
def _split(spaces: Array, row: int, columns: Array, point: int, sides: Array) -> None:
    sides[0, -1] = sides[1, -1] = spaces[row, -1]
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
    """The label of the side to try, and the depth. A side that may be the deeper needs only to pass the other."""
    most = min(bounds[zeros, MOST], bounds[ones, MOST])
    if bounds[zeros, MOST] != bounds[ones, MOST]:
        return int(bounds[ones, MOST] > most), most + 1
    return int(bounds[zeros, LEAST] == most), most + 0


@lean
def _note(bounds: Array, number: int, depth: int, proved: bool) -> None:
    bounds[number, LEAST if proved else MOST] = depth if proved else depth - 1


@lean
def _shatters(path: Array, frames: Array, columns: Array, n_words: int, first: int, stop: int, depth: int) -> bool:
    """Whether path[0] shatters a tree of this depth, which is at least 2. It tries the points in their order."""
    level, point = 0, first
    while True:
        least, size = 1 << (depth - level - 1), size_of(path, level, n_words)
        while point < stop:
            ones = 0
            for word in range(n_words):
                ones += popcount(path[level, word] & columns[np.uint64(point), word])
            if min(ones, size - ones) >= least:
                break
            point += 1
        if point < stop and least > 2:
            frames[level, _POINT], frames[level, _LABEL] = point, 0
        elif point < stop:
            level -= 1
            while level >= 0 and frames[level, _LABEL]:
                level -= 1
            if level < 0:
                return True
            frames[level, _LABEL] = 1
        elif level:
            level -= 1
            point = frames[level, _POINT] + 1
            continue
        else:
            return False
        flip = np.uint64(frames[level, _LABEL] - 1)  # all ones for label 0, which complements the column
        for word in range(n_words):
            path[level + 1, word] = path[level, word] & (columns[frames[level, _POINT], word] ^ flip)
        level, point = level + 1, first
