"""The decorator that compiles a hot loop, with a disk cache that cannot go stale."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: bool) -> Function:
    """Compile with Numba, cached on disk. Indices are not checked, so callers validate them first.

    Loops on an env's every step fill arrays that the caller made: Numba is slow to hand a new array to Python.
    None returns a tuple of arrays: Numba would turn a Ctrl-C during such a call into a SystemError.
    """
    # Numba watches only the function's own file, and names the cached code after the function.
    function.__qualname__ += "_" + _digest_of_imports(function)
    return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))


def lean(function: Function) -> Function:
    """`compiled`, for code that makes no array. It is inlined and counts no references, which is often far faster."""
    return compiled(function, _nrt=False, forceinline=True)


@intrinsic
def popcount(_context: Any, _word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _digest_of_imports(function: Callable[..., Any]) -> str:
    """Changes with any loop or constant that the function's file takes from another file."""
    home, parts = function.__module__, [_file_digest(__file__)]
    for name, value in function.__globals__.items():
        if is_jitted(value) and value.__module__ != home:
            parts += _describe(value)
        elif isinstance(value, int | float):
            parts.append(f"{name}={value!r}")
        elif isinstance(value, ModuleType) and value.__name__.partition(".")[0] == home.partition(".")[0]:
            parts.append(_file_digest(inspect.getfile(value)))
            parts += [part for member in vars(value).values() if is_jitted(member) for part in _describe(member)]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:10]


def _describe(loop: Any) -> list[str]:
    """A compiled loop's name and file digest. The name ends with its imports' digest, so an edit at any depth shows."""
    return [loop.py_func.__qualname__, _file_digest(inspect.getfile(loop.py_func))]


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
