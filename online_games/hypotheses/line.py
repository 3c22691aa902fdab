"""Thresholds and intervals on the real line."""

from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from online_games.hypotheses.real import RealClass, Region, exact

Gap = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Threshold:
    """1{x ≤ θ}"""

    theta: Fraction

    def __call__(self, point: Fraction) -> int:
        return int(point <= self.theta)

    def __str__(self) -> str:
        return f"x ≤ {float(self.theta):.6g}"


@dataclass(frozen=True)
class Interval:
    """1{low ≤ x ≤ high}, which is empty if low > high."""

    low: Fraction
    high: Fraction

    def __call__(self, point: Fraction) -> int:
        return int(self.low <= point <= self.high)

    def __str__(self) -> str:
        return f"[{float(self.low):.6g}, {float(self.high):.6g}]" if self.low <= self.high else "∅"


class LineRegion(Region[Fraction]):
    last_label: int | None

    @property
    @abstractmethod
    def gaps(self) -> tuple[Gap, ...]:
        """Open intervals in which every point can still take either label. Open ends stop at 0 and 1 if they can."""

    def midpoint(self) -> Fraction:
        low, high = self.gaps[-1]
        return (low + high) / 2


def _gap(low: Fraction | None, high: Fraction | None) -> Gap:
    if low is None:
        low = Fraction(0) if high is None or high > 0 else high - 1
    if high is None:
        high = Fraction(1) if low < 1 else low + 1
    return low, high


@dataclass(frozen=True)
class ThresholdRegion(LineRegion):
    highest_one: Fraction | None = None
    lowest_zero: Fraction | None = None
    last_label: int | None = None

    def after(self, point: Fraction, label: int) -> "ThresholdRegion | None":
        one, zero = self.highest_one, self.lowest_zero
        if label:
            one = point if one is None else max(one, point)
        else:
            zero = point if zero is None else min(zero, point)
        return None if one is not None and zero is not None and one >= zero else ThresholdRegion(one, zero, label)

    @property
    def witness(self) -> Threshold:
        return Threshold(self.gaps[0][0] - 1 if self.highest_one is None else self.highest_one)

    @property
    def gaps(self) -> tuple[Gap, ...]:
        return (_gap(self.highest_one, self.lowest_zero),)


@dataclass(frozen=True)
class IntervalRegion(LineRegion):
    ones: Gap | None = None  # the lowest and the highest point labelled 1
    zeros: tuple[Fraction, ...] = ()  # once there is a 1, only the nearest on each side
    last_label: int | None = None

    def after(self, point: Fraction, label: int) -> "IntervalRegion | None":
        ones, zeros = self.ones, self.zeros
        if label:
            ones = (point, point) if ones is None else (min(ones[0], point), max(ones[1], point))
        else:
            zeros = (*zeros, point)
        if ones is not None:
            if any(ones[0] <= zero <= ones[1] for zero in zeros):
                return None
            zeros = tuple(zero for zero in _neighbours(ones, zeros) if zero is not None)
        return IntervalRegion(ones, zeros, label)

    @property
    def witness(self) -> Interval:
        return Interval(*(self.ones or (Fraction(1), Fraction(0))))

    @property
    def gaps(self) -> tuple[Gap, ...]:
        if self.ones is None:
            return (_gap(Fraction(0), min((zero for zero in self.zeros if zero > 0), default=None)),)
        below, above = _neighbours(self.ones, self.zeros)
        return _gap(below, self.ones[0]), _gap(self.ones[1], above)


def _neighbours(ones: Gap, zeros: tuple[Fraction, ...]) -> tuple[Fraction | None, Fraction | None]:
    return max((x for x in zeros if x < ones[0]), default=None), min((x for x in zeros if x > ones[1]), default=None)


class LineClass(RealClass[Fraction]):
    def point(self, value: Any) -> Fraction:
        return exact(value[0] if isinstance(value, list | tuple | np.ndarray) and len(value) == 1 else value)

    def random_point(self, rng: np.random.Generator) -> Fraction:
        return Fraction(rng.random())


class RealThresholds(LineClass):
    spec = "real-thresholds"
    nearest_finite = "thresholds:n"

    def whole(self) -> ThresholdRegion:
        return ThresholdRegion()

    def shattered_set(self) -> tuple[Fraction, ...]:
        return (Fraction(1, 2),)

    def random_hypothesis(self, rng: np.random.Generator) -> Threshold:
        return Threshold(self.random_point(rng))


class RealIntervals(LineClass):
    spec = "real-intervals"
    nearest_finite = "intervals:n"

    def whole(self) -> IntervalRegion:
        return IntervalRegion()

    def shattered_set(self) -> tuple[Fraction, ...]:
        return Fraction(1, 3), Fraction(2, 3)

    def random_hypothesis(self, rng: np.random.Generator) -> Interval:
        return Interval(*sorted((self.random_point(rng), self.random_point(rng))))
