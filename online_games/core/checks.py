"""Checks on the names and numbers that users pass in."""

from collections.abc import Collection
from typing import Any

import numpy as np

from online_games.core.errors import InputError, unknown
from online_games.core.numeric.arrays import Array


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)
    return value


def numbers_in(name: str, values: Any, shape: tuple[int, ...], most: float = 1, whole: bool = False) -> Array:
    """float64 of this shape within [0, most], or an InputError."""
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers; got {values!r}") from None
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}; got {array.shape}")
    good = (array >= 0) & (array <= most)
    if whole:
        good &= array == np.floor(array)
    if not good.all():
        numbers = "whole numbers " if whole else ""
        raise InputError(f"{name} must be {numbers}in [0, {most}]; got {array[~good][0]}")
    return array


def indices_below(name: str, values: Any, size: int, count: int) -> Array:
    """int64 [size], from 0 to count - 1, or an InputError."""
    return numbers_in(name, values, (size,), count - 1, whole=True).astype(np.int64)
