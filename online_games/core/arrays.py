"""Array types, bitsets, and the decorator that compiles a hot loop."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with Numba, cached on disk. Indices are not checked, so callers validate them first.

    Loops on an env's every step fill arrays that the caller made: Numba is slow to hand a new array to Python.
    None returns a tuple of arrays: Numba would turn a Ctrl-C during such a call into a SystemError.
    """
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


@intrinsic
def popcount(_context: Any, _word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def pack(bits: Array) -> Array:
    """bool [rows, n] → uint64 [rows, ⌈n/64⌉]."""
    packed = np.zeros((len(bits), -(-bits.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-bits.shape[1] // 8)] = np.packbits(bits, axis=1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Array, n: int) -> Array:
    """uint64 [..., ⌈n/64⌉] → bool [..., n]."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=n, bitorder="little").view(bool)


def objects(items: Iterable[Any]) -> Array:
    """A 1-D array of Python objects, in which tuples stay whole."""
    return np.fromiter(items, dtype=object)
