"""The search that decides "do these rows shatter a tree of depth d?". It knows nothing of the game.

A split is tried only if both sides have 2^(d-1) rows, the most even first, and its smaller side first. When a side
fails, so does every split with a side inside it. A set of rows is named by the labels on which it is unanimous, which
is far shorter than its bitset. The stack is explicit, so that the search can pause for progress and Ctrl-C.
"""

from typing import NamedTuple

import numpy as np

from online_games.core.arrays import Array
from online_games.core.compiling import compiled
from online_games.core.index import slot_of

REFUTED, PROVED, PAUSED = 0, 1, 2
MOST_LEVELS = 32
# The fields of a stack frame. Its rows are rows[START:STOP]; the split on POINT puts the smaller side before MIDDLE.
START, STOP, MIDDLE, POINT, PHASE, ENTRY = range(6)
ENTER, CHOOSE, SMALLER_SIDE, LARGER_SIDE = range(4)
# The fields of a memo entry: the greatest depth proved, the least refuted, and the root of the proof.
PROVED_DEPTH, REFUTED_DEPTH, ROOT = range(3)
LEAST_MEMO_DEPTH = 3
POINTS_PER_BLOCK = 32  # tables are padded to whole blocks


class Stack(NamedTuple):
    rows: Array  # uint32 [rows], reordered as the search goes
    spare: Array  # uint32 [rows]
    frames: Array  # int64 [levels, 6]
    votes: Array  # int32 [levels, points]
    untried: Array  # int32 [levels, points]: a split's smaller side, or 0 once it is ruled out
    key: Array  # uint64 [1, ⌈points/32⌉]


@compiled
def count_ones(table: Array, rows: Array, votes: Array) -> None:
    """Adds eight one-byte labels at a time, in words that are emptied before any byte can overflow."""
    words = table.view(np.uint64)
    votes[:] = 0
    for first in range(0, len(rows), 255):
        for word in range(0, words.shape[1], 4):
            a = b = c = d = np.uint64(0)
            for row in rows[first : first + 255]:
                a, b, c, d = (
                    a + words[row, word],
                    b + words[row, word + 1],
                    c + words[row, word + 2],
                    d + words[row, word + 3],
                )
            for offset, sums in enumerate((a, b, c, d)):
                for byte in range(8):
                    votes[8 * (word + offset) + byte] += sums >> np.uint64(8 * byte) & np.uint64(255)


@compiled
def search(
    table: Array,
    columns: Array,
    stack: Stack,
    level: int,
    depth: int,
    keys: Array,
    slots: Array,
    size: Array,
    entries: Array,
    allowance: int,
) -> tuple[int, int, int]:
    """Go on from `level`. `columns` is the table again, as bitsets.

    Returns the verdict, the level paused at and the cells visited.
    """
    rows, spare, frames, votes, untried, key = stack
    points = table.shape[1]
    spent = 0
    while spent < allowance and size[0] < len(keys):
        start, stop = frames[level, START], frames[level, STOP]
        count, needed = stop - start, depth - level
        spent += 4 * points + 200
        verdict = PAUSED
        if frames[level, PHASE] == ENTER:
            frames[level, PHASE], frames[level, ENTRY] = CHOOSE, -1
            for point in range(points):
                smaller = min(votes[level, point], count - votes[level, point])
                untried[level, point] = smaller if smaller >> (needed - 1) else 0
            if needed >= LEAST_MEMO_DEPTH:
                _name_rows(votes[level], count, key)
                slot = slot_of(keys, slots, key, 0)
                if slots[slot] < 0:
                    keys[size[0]] = key[0]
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
            point = frames[level, POINT] = untried[level].argmax()
            if not untried[level, point]:
                verdict = REFUTED
            elif needed <= 2:  # any two distinct rows shatter a tree of depth 1
                verdict = PROVED
            else:
                middle = start + _partition(columns[point], rows[start:stop], spare, 2 * votes[level, point] <= count)
                count_ones(table, rows[start:middle], votes[level + 1])
                spent += (middle - start) * points + 16 * count
                frames[level, MIDDLE], frames[level, PHASE] = middle, SMALLER_SIDE
                level += 1
                frames[level, START], frames[level, STOP], frames[level, PHASE] = start, middle, ENTER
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
                count = frames[level, STOP] - frames[level, START]
                failed = frames[level + 1, STOP] - frames[level + 1, START]
                _rule_out_subsets(votes[level], count, votes[level + 1], failed, untried[level])
                frames[level, PHASE], verdict = CHOOSE, PAUSED
            elif frames[level, PHASE] == SMALLER_SIDE:
                for point in range(points):
                    votes[level + 1, point] = votes[level, point] - votes[level + 1, point]
                frames[level + 1, START], frames[level + 1, STOP] = frames[level, MIDDLE], frames[level, STOP]
                frames[level, PHASE], frames[level + 1, PHASE], verdict = LARGER_SIDE, ENTER, PAUSED
                level += 1
    return PAUSED, level, spent


@compiled
def _name_rows(votes: Array, count: int, key: Array) -> None:
    key[:] = 0
    for point in range(len(votes)):
        unanimous = np.uint64(votes[point] == 0) | np.uint64(votes[point] == count) << np.uint64(1)
        key[0, point >> 5] |= unanimous << np.uint64(2 * (point & 31))


@compiled
def _partition(column: Array, rows: Array, spare: Array, label: bool) -> int:
    """Move the rows with this label to the front, and count them. Swapping in place would stall on each label."""
    one, flip = np.uint64(1), np.uint64(not label)
    front, back = np.uint64(0), np.uint64(len(rows) - 1)  # unsigned, which spares the test for a negative index
    for row in rows:
        spare[front] = spare[back] = row
        matches = (column[row >> np.uint32(6)] >> np.uint64(row & np.uint32(63)) & one) ^ flip
        front, back = front + matches, back - (matches ^ one)
    for place in range(len(rows)):
        rows[place] = spare[place]
    return np.int64(front)  # type: ignore[return-value]


@compiled
def _rule_out_subsets(votes: Array, count: int, failed_votes: Array, failed_count: int, untried: Array) -> None:
    for point in range(len(votes)):
        ones_inside = failed_votes[point] == votes[point]
        zeros_inside = failed_count - failed_votes[point] == count - votes[point]
        untried[point] = 0 if ones_inside | zeros_inside else untried[point]
