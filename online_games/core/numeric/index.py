"""A hash table that numbers distinct rows. It merges equal positions, and holds the solvers' caches."""

from collections.abc import Sequence

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled, lean

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


def as_keys(arrays: Sequence[Array]) -> Array:
    """uint64 [batch, words]: each row's bytes, across all the arrays."""
    parts = [np.ascontiguousarray(array).reshape(len(array), array[:1].size).view(np.uint8) for array in arrays]
    padding = -sum(part.shape[1] for part in parts) % 8
    if len(parts) == 1 and not padding:
        return parts[0].view(np.uint64)
    return np.concatenate([*parts, np.zeros((len(parts[0]), padding), np.uint8)], axis=1).view(np.uint64)


class RowIndex:
    """Gives each distinct row of words the next free number."""

    def __init__(self, words: int) -> None:
        self.keys: Array = np.empty((16, words), np.uint64)
        self.slots: Array = np.full(32, -1, np.int32)  # a key's number, or -1; never over half full
        # An array, so that compiled code updates it with the table and Ctrl-C cannot come between the two.
        self.count: Array = np.zeros(1, np.int64)

    @property
    def size(self) -> int:
        return int(self.count[0])

    def reserve(self, extra: int) -> None:
        if self.size + extra > len(self.keys):
            keys = np.empty((1 << (self.size + extra - 1).bit_length(), self.keys.shape[1]), np.uint64)
            slots = np.full(2 * len(keys), -1, np.int32)
            _add(keys, slots, np.zeros(1, np.int64), self.keys[: self.size], np.empty(self.size, np.int32))
            self.keys, self.slots = keys, slots

    def add(self, rows: Array) -> tuple[Array, Array]:
        """Each row's number, and which rows were the first of their kind."""
        self.reserve(len(rows))
        numbers = np.empty(len(rows), np.int32)
        return numbers, _add(self.keys, self.slots, self.count, rows, numbers)

    def find(self, rows: Array) -> Array:
        """Each row's number, or -1."""
        return _find(self.keys, self.slots, rows)


@lean
def slot_of(keys: Array, slots: Array, rows: Array, row: int) -> int:
    """The slot that holds `rows[row]`, or the empty one where it belongs."""
    mixed = np.uint64(0)
    for word in range(rows.shape[1]):
        # Each word is scrambled apart from the others, so that a long row is not one chain of multiplications.
        part = (rows[row, word] ^ (rows[row, word] >> np.uint64(29))) * (_GOLDEN * np.uint64(2 * word + 1))
        mixed += part ^ (part >> np.uint64(32))
    mixed = mixed * _GOLDEN >> np.uint64(32)
    slot = np.int64(mixed & np.uint64(len(slots) - 1))
    while slots[slot] >= 0:
        difference = np.uint64(0)
        for word in range(rows.shape[1]):
            difference |= keys[slots[slot], word] ^ rows[row, word]
        if not difference:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot  # type: ignore[return-value]


@compiled
def _add(keys: Array, slots: Array, size: Array, rows: Array, numbers: Array) -> Array:
    fresh = np.empty(len(rows), np.int64)
    count = 0
    for row in range(len(rows)):
        slot = slot_of(keys, slots, rows, row)
        if slots[slot] < 0:
            slots[slot] = size[0]
            for word in range(rows.shape[1]):
                keys[size[0], word] = rows[row, word]
            fresh[count] = row
            count += 1
            size[0] += 1
        numbers[row] = slots[slot]
    return fresh[:count]


@compiled
def _find(keys: Array, slots: Array, rows: Array) -> Array:
    numbers = np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        numbers[row] = slots[slot_of(keys, slots, rows, row)]
    return numbers
