"""The array type, and small operations on arrays."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_BLOCK_CELLS = 2**18


def pack(bits: Array) -> Array:
    """bool [rows, n] → uint64 [rows, ⌈n/64⌉]."""
    packed = np.zeros((len(bits), -(-bits.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-bits.shape[1] // 8)] = np.packbits(bits, axis=1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Array, n: int) -> Array:
    """uint64 [..., ⌈n/64⌉] → bool [..., n]."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=n, bitorder="little").view(bool)


def objects(items: Iterable[object]) -> Array:
    """A 1-D array of Python objects, in which tuples stay whole."""
    return np.fromiter(items, dtype=object)


def in_blocks(function: Callable[..., Array], row_cells: int, *arrays: Array) -> Array:
    """`function(*arrays)`, a few rows at a time, where each row needs this many numbers on the way to its result."""
    step = max(1, _BLOCK_CELLS // row_cells)
    if len(arrays[0]) <= step:
        return function(*arrays)
    starts = range(0, len(arrays[0]), step)
    return np.concatenate([function(*(array[start : start + step] for array in arrays)) for start in starts])


def random_indices(n: int, size: int, rng: np.random.Generator) -> Array:
    """As `rng.integers`, which takes several times as long on one game."""
    return (rng.random(size) * n).astype(np.int64)
