"""Rounding for print. A lower bound is rounded down and an upper one up, so that what is printed still holds."""

import math
from collections.abc import Callable

Direction = Callable[[float], int]  # `round`, `math.floor` or `math.ceil`


def to_decimals(value: float, decimals: int, direction: Direction) -> float:
    """Floating-point noise is dropped first, since it would push a bound out by a whole digit."""
    return direction(round(value * 10.0**decimals, 6)) / 10.0**decimals


def to_digits(value: float, digits: int, direction: Direction) -> str:
    """So many significant digits. Any past the twelfth are noise."""
    if 1e-100 < abs(value := float(f"{value:.12g}")) < math.inf:
        value = to_decimals(value, digits - 1 - math.floor(math.log10(abs(value))), direction)
    return f"{value + 0.0:.{digits}g}"  # adding zero turns -0 into 0


def outward(lower: float, upper: float, digits: int = 4, shape: str = "{} to {}") -> str:
    return shape.format(to_digits(lower, digits, math.floor), to_digits(upper, digits, math.ceil))
