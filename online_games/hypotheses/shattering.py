"""The search that decides whether some rows of a table shatter a tree of depth d.

A split is tried only if both sides have 2^(d-1) rows, the most even first, and its smaller side first. When a side
is refuted, so is every split with a side inside it. A set of rows is named by the labels on which it is unanimous,
which is far shorter than its bitset. The stack is explicit, so that the search can pause for progress and Ctrl-C.
"""

from typing import NamedTuple

import numpy as np

from online_games.core.numeric import simd
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean, popcount
from online_games.core.numeric.index import slot_of

REFUTED, PROVED, PAUSED = 0, 1, 2
MOST_LEVELS = 32
# The fields of a stack frame: its number of rows, its words in use, the point that splits it, and its progress.
SIZE, LENGTH, POINT, PHASE, ENTRY = range(5)
ENTER, CHOOSE, SMALLER_SIDE, LARGER_SIDE = range(4)
# The fields of a memo entry: the greatest depth proved, the least refuted, and the root of the proof.
PROVED_DEPTH, REFUTED_DEPTH, ROOT = range(3)
_ROWS_PER_WORD = 4  # from this many, it is faster to count a word's members at once than one by one
# One table three times: uint8 [rows, points], uint64 [words, points], and uint64 [points, words].
Tables = tuple[Array, Array, Array]


class Stack(NamedTuple):
    places: Array  # uint32 [levels, words]: the words of a frame's bitset that are not empty
    members: Array  # uint64 [levels, words]: what they hold
    rows: Array  # uint32 [rows]: scratch space
    frames: Array  # int64 [levels, 5]
    votes: Array  # int32 [levels, points]
    untried: Array  # int32 [levels, points]: a split's smaller side, or 0 once it is ruled out
    key: Array  # uint64 [1, ⌈points/32⌉]


@lean
def load(tables: Tables, stack: Stack, space: Array) -> int:
    """Make this bitset the first frame, and return its size."""
    length = size = 0
    for word in range(len(space)):
        stack.places[0, length], stack.members[0, length] = word, space[word]
        length, size = length + (space[word] != 0), size + popcount(space[word])
    stack.frames[0, SIZE], stack.frames[0, LENGTH] = size, length
    _count(tables, stack, 0)
    return size


@lean
def search(
    tables: Tables,
    stack: Stack,
    level: int,
    depth: int,
    memo_depth: int,
    keys: Array,
    slots: Array,
    size: Array,
    entries: Array,
    allowance: int,
) -> tuple[int, int, int]:
    """Resume the search at `level`. Trees of depth `memo_depth` or more are looked up in the memo.

    Returns the verdict, the level paused at and the cells visited.
    """
    _, _, _, frames, votes, untried, key = stack
    points = votes.shape[1]
    spent = 0
    while spent < allowance and size[0] < len(keys):
        count, needed = frames[level, SIZE], depth - level
        spent += 4 * points + 200
        verdict = PAUSED
        if frames[level, PHASE] == ENTER:
            frames[level, PHASE], frames[level, ENTRY] = CHOOSE, -1
            for point in range(points):
                smaller = min(votes[level, point], count - votes[level, point])
                untried[level, point] = smaller if smaller >> (needed - 1) else 0
            if needed >= memo_depth:
                _name_rows(votes[level], count, key)
                slot = slot_of(keys, slots, key, 0)
                if slots[slot] < 0:
                    for word in range(key.shape[1]):
                        keys[size[0], word] = key[0, word]
                    entries[size[0], PROVED_DEPTH], entries[size[0], REFUTED_DEPTH] = 0, MOST_LEVELS
                    slots[slot] = size[0]
                    size[0] += 1
                entry = slots[slot]
                if entries[entry, PROVED_DEPTH] >= needed:
                    verdict, frames[level, POINT] = PROVED, entries[entry, ROOT]
                elif entries[entry, REFUTED_DEPTH] <= needed:
                    verdict = REFUTED
                else:
                    frames[level, ENTRY] = entry
        if verdict == PAUSED:
            point = frames[level, POINT] = _first_greatest(untried[level])
            if not untried[level, point]:
                verdict = REFUTED
            elif needed <= 2:  # any two distinct rows shatter a tree of depth 1
                verdict = PROVED
            else:
                _take_side(tables, stack, level, True)
                _count(tables, stack, level + 1)
                spent += frames[level + 1, SIZE] * points + 16 * count
                frames[level, PHASE], frames[level + 1, PHASE] = SMALLER_SIDE, ENTER
                level += 1
        while verdict != PAUSED:  # hand the verdict up until some frame has more to try
            entry = frames[level, ENTRY]
            if entry >= 0 and verdict == PROVED:
                entries[entry, PROVED_DEPTH], entries[entry, ROOT] = depth - level, frames[level, POINT]
            elif entry >= 0:
                entries[entry, REFUTED_DEPTH] = depth - level
            if level == 0:
                return verdict, 0, spent
            level -= 1
            if verdict == REFUTED:
                count, failed = frames[level, SIZE], frames[level + 1, SIZE]
                _rule_out_subsets(votes[level], count, votes[level + 1], failed, untried[level])
                frames[level, PHASE], verdict = CHOOSE, PAUSED
            elif frames[level, PHASE] == SMALLER_SIDE:
                for point in range(points):
                    votes[level + 1, point] = votes[level, point] - votes[level + 1, point]
                _take_side(tables, stack, level, False)
                frames[level, PHASE], frames[level + 1, PHASE], verdict = LARGER_SIDE, ENTER, PAUSED
                level += 1
    return PAUSED, level, spent


@lean
def _name_rows(votes: Array, count: int, key: Array) -> None:
    for word in range(key.shape[1]):
        name, block = np.int64(0), votes[32 * word : 32 * word + 32]
        for point in range(len(block)):
            name |= (np.int64(block[point] == 0) | np.int64(block[point] == count) << 1) << (2 * point & 63)
        key[0, word] = name


@lean
def _first_greatest(values: Array) -> int:
    """As `argmax`, in a form that is vectorised."""
    best = 0
    for place in range(len(values)):
        best = max(best, int(values[place]) << 32 | 0xFFFFFFFF - place)
    return 0xFFFFFFFF - (best & 0xFFFFFFFF)


@lean
def _take_side(tables: Tables, stack: Stack, level: int, smaller: bool) -> None:
    """Fill the next frame with the smaller or the larger side of this one's split."""
    places, members, frames = stack.places, stack.members, stack.frames
    point, size = frames[level, POINT], frames[level, SIZE]
    column, ones = tables[2][point], stack.votes[level, point]
    label = (2 * ones <= size) == smaller
    flip, length = np.uint64(label - 1), np.uint64(0)  # all ones for label 0, which complements the column
    for entry in range(frames[level, LENGTH]):
        place = places[level, entry]
        kept = members[level, entry] & (column[place] ^ flip)
        places[level + 1, length], members[level + 1, length] = place, kept
        length += np.uint64(kept != 0)
    frames[level + 1, SIZE], frames[level + 1, LENGTH] = ones if label else size - ones, length


@lean
def _count(tables: Tables, stack: Stack, level: int) -> None:
    """Fill in a frame's votes for 1. The search spends most of its time here."""
    size, length, width = stack.frames[level, SIZE], stack.frames[level, LENGTH], stack.votes.shape[1]
    places, members, votes, rows = stack.places[level], stack.members[level], stack.votes[level], stack.rows
    for point in range(width):
        votes[point] = 0
    if size >= _ROWS_PER_WORD * length:
        for point in range(0, width, simd.SOLVER_BLOCK):
            simd.add_words(votes, point, tables[1], width, places, members, length)
        return
    listed = 0
    for entry in range(length):
        left = members[entry]
        while left:
            lowest_bit = popcount(~left & (left - np.uint64(1)))
            rows[np.uint64(listed)] = 64 * places[entry] + lowest_bit
            left, listed = left & (left - np.uint64(1)), listed + 1
    for first in range(0, size, 255):  # so that no byte overflows
        for point in range(0, width, simd.SOLVER_BLOCK):
            simd.add_rows(votes, point, tables[0], width, rows[first:], min(255, size - first))


@lean
def _rule_out_subsets(votes: Array, count: int, failed_votes: Array, failed_count: int, untried: Array) -> None:
    for point in range(len(votes)):
        ones_inside = failed_votes[point] == votes[point]
        zeros_inside = failed_count - failed_votes[point] == count - votes[point]
        untried[point] = 0 if ones_inside | zeros_inside else untried[point]
