"""What the real-valued classes share. Points are exact: a Fraction, or a tuple of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Generic, TypeVar

import numpy as np

from online_games.core.errors import InputError

Vector = tuple[Fraction, ...]
RealPoint = Fraction | Vector
Point = int | RealPoint  # a finite class numbers its points
P = TypeVar("P", Fraction, Vector)


class Region(ABC, Generic[P]):
    """An immutable version space of a real-valued class."""

    @abstractmethod
    def after(self, point: P, label: int) -> "Region[P] | None":
        """The hypotheses that also give this label, or None if there is none."""

    @property
    @abstractmethod
    def witness(self) -> Callable[[P], int]:
        """One hypothesis that agrees with every label so far."""

    @abstractmethod
    def midpoint(self) -> P:
        """The next point of the bisection."""


class RealClass(ABC, Generic[P]):
    spec: str
    nearest_finite: str
    dimensions = 1
    margin = Fraction(0)

    @property
    def name(self) -> str:
        return self.spec

    @abstractmethod
    def whole(self) -> Region[P]:
        """The version space before any label."""

    @abstractmethod
    def point(self, value: Any) -> P:
        """The exact point for a user's number or numbers."""

    @abstractmethod
    def shattered_set(self) -> tuple[P, ...]:
        """A largest shattered set, as if there were no margin."""

    @abstractmethod
    def random_point(self, rng: np.random.Generator) -> P: ...

    @abstractmethod
    def random_hypothesis(self, rng: np.random.Generator) -> Callable[[P], int]: ...

    def point_name(self, point: P) -> str:
        return " ".join(f"{float(x):.6g}" for x in coordinates(point))

    def __repr__(self) -> str:
        return f"<{self.spec}>"


def coordinates(point: RealPoint) -> tuple[Fraction, ...]:
    return point if isinstance(point, tuple) else (point,)


def exact(value: Any) -> Fraction:
    """A number, or its text (`0.1`, `1/3`, `0x1/0x3`), without rounding."""
    try:
        if isinstance(value, str) and "/" in value:
            numerator, denominator = value.split("/")
            return Fraction(int(numerator, 0), int(denominator, 0))
        if isinstance(value, str):
            value = Decimal(value)
            if abs(value.adjusted()) > 4000:  # 1e-999999999 would take minutes to expand
                raise OverflowError
        number = Fraction(value.item() if isinstance(value, np.generic) else value)
        float(number)  # observations and pictures need it to fit a float
    except (ValueError, TypeError, ArithmeticError):
        raise InputError(f"{value!r} is not a finite number within the range of a float") from None
    return number


def exact_text(number: Fraction) -> str:
    # Python refuses to print or parse very long integers in decimal.
    write = hex if max(number.numerator.bit_length(), number.denominator.bit_length()) > 4096 else str
    return f"{write(number.numerator)}/{write(number.denominator)}"


def exact_texts(point: RealPoint) -> list[str]:
    return [exact_text(x) for x in coordinates(point)]
