"""Affine halfspaces in p dimensions, decided in exact arithmetic.

Write each example as v = ±(x, 1), signed by its label. A unit vector u with u·v ≥ γ for all examples exists exactly
when the point z of their convex hull that is nearest the origin has ‖z‖ ≥ γ (z ≠ 0, if γ = 0), and then z/‖z‖ is one.
Wolfe's algorithm moves towards z, starting from where the last round left it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from online_games.core import limits
from online_games.core.budget import charge
from online_games.core.errors import InputError
from online_games.core.io.specs import number_between
from online_games.hypotheses.names import linear_text
from online_games.hypotheses.real import RealClass, Region, Vector, exact


def dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
    return sum(map(mul, left, right))


@dataclass(frozen=True)
class Halfspace:
    """1{w·x + b ≥ 0}"""

    weights: Vector
    bias: Fraction

    def __call__(self, point: Vector) -> int:
        return int(dot(self.weights, point) + self.bias >= 0)

    def __str__(self) -> str:
        scale = max(map(abs, (*self.weights, self.bias))) or 1  # whole weights may be too large for a float
        text = linear_text((weight / scale for weight in self.weights), "x")
        return f"{text} ≥ {float(-self.bias / scale):.6g}".replace("≥ -", "≥ −")


class Example(NamedTuple):
    point: Vector
    label: int
    direction: tuple[int, ...]  # v = direction / scale; whole numbers multiply far faster than fractions
    scale: int

    @classmethod
    def of(cls, point: Vector, label: int) -> "Example":
        sign = 1 if label else -1
        return cls(point, label, *_over_one_denominator([sign * x for x in (*point, Fraction(1))]))


@dataclass(frozen=True)
class HalfspaceRegion(Region[Vector]):
    margin: Fraction
    normal: tuple[int, ...]  # (w, b) of a halfspace that fits every example
    examples: tuple[Example, ...] = ()
    support: tuple[Example, ...] = ()  # z = Σ mix·support
    mix: Vector = ()

    def after(self, point: Vector, label: int) -> "HalfspaceRegion | None":
        examples = (*self.examples, Example.of(point, label))
        normal, support, mix = self.normal, self.support, self.mix
        violated = self._violated(normal, examples[-1:]) if support else examples[-1]
        while violated is not None:
            support, mix = _descend((*support, violated), (*mix, Fraction(0 if mix else 1)))
            shares = [share / example.scale for share, example in zip(mix, support, strict=True)]
            nearest = [dot(shares, axis) for axis in zip(*(example.direction for example in support), strict=True)]
            if not any(nearest) or (self.margin and dot(nearest, nearest) < self.margin**2):
                return None
            normal, _ = _over_one_denominator(nearest)
            violated = self._violated(normal, examples)
        return HalfspaceRegion(self.margin, normal, examples, support, mix)

    def _violated(self, normal: tuple[int, ...], examples: tuple[Example, ...]) -> Example | None:
        charge(30 + len(examples) * (1 + len(normal) / 5) * (1 + max(normal, key=abs).bit_length() / 1000))
        needed = self.margin**2 * dot(normal, normal)
        for example in reversed(examples):
            product = dot(normal, example.direction)
            if product <= 0 or (needed and product**2 * needed.denominator < needed.numerator * example.scale**2):
                return example
        return None

    @property
    def witness(self) -> Halfspace:
        largest = max(map(abs, self.normal))
        *weights, bias = (Fraction(x, largest) for x in self.normal)
        return Halfspace(tuple(weights), bias)

    def midpoint(self) -> Vector:
        low, high = (
            next((example.point[0] for example in reversed(self.examples) if example.label == label), Fraction(end))
            for label, end in ((1, 0), (0, 1))
        )
        return ((low + high) / 2, *[Fraction(0)] * (len(self.normal) - 2))


def _over_one_denominator(vector: Sequence[Fraction]) -> tuple[tuple[int, ...], int]:
    scale = math.lcm(*(x.denominator for x in vector))
    return tuple(x.numerator * (scale // x.denominator) for x in vector), scale


def _descend(support: tuple[Example, ...], mix: Vector) -> tuple[tuple[Example, ...], Vector]:
    """Wolfe's minor cycle: head for the affine hull's nearest point, dropping examples whose share reaches 0."""
    while True:
        target = _nearest_affine_mix(support)
        if min(target) > 0:
            return support, target
        step = min(now / (now - then) for now, then in zip(mix, target, strict=True) if then <= 0 < now)
        mix = tuple(now + step * (then - now) for now, then in zip(mix, target, strict=True))
        support = tuple(example for example, share in zip(support, mix, strict=True) if share)
        mix = tuple(share for share in mix if share)


def _nearest_affine_mix(support: tuple[Example, ...]) -> Vector:
    """Solve (G + 11ᵀ)a = 1 for the Gram matrix G, by fraction-free elimination, and scale a to sum to 1."""
    rows = [[dot(a.direction, b.direction) + a.scale * b.scale for b in support] + [a.scale] for a in support]
    previous = 1
    for i in range(len(rows)):  # the matrix is positive definite, so no pivot is 0
        pivot = rows[i]
        rows = [
            row if row is pivot else [(x * pivot[i] - y * row[i]) // previous for x, y in zip(row, pivot, strict=True)]
            for row in rows
        ]
        previous = pivot[i]
    size = previous.bit_length() / 1000
    charge(len(rows) * (40 + 100 * size**2) + len(rows) ** 3 * (0.4 + size**2))
    shares = [row[-1] * example.scale for row, example in zip(rows, support, strict=True)]
    return tuple(Fraction(share, sum(shares)) for share in shares)


class RealHalfspaces(RealClass[Vector]):
    """Halfspaces. With a margin γ, points lie in [-1, 1]^p, and some unit (w, b) has |w·x + b| ≥ γ on all of them."""

    def __init__(self, p: int, margin: float = 0) -> None:
        self.dimensions = limits.whole_number("p", p, most=limits.REAL_DIMENSIONS)
        self.margin = Fraction(str(number_between("margin", margin, 0, 1)))
        self.spec = f"real-halfspaces:{p}" + (f",margin={margin}" if margin else "")
        self.nearest_finite = f"halfspaces:{min(p, 5)}"

    def whole(self) -> HalfspaceRegion:
        return HalfspaceRegion(self.margin, (0,) * self.dimensions + (-1,))

    def point(self, value: Any) -> Vector:
        point = tuple(map(exact, value if isinstance(value, list | tuple | np.ndarray) else [value]))
        if len(point) != self.dimensions:
            raise InputError(f"a point of {self.spec} has {self.dimensions} coordinates, not {len(point)}")
        if self.margin and max(map(abs, point)) > 1:
            raise InputError(f"with a margin, coordinates lie in [-1, 1]; got {self.point_name(point)}")
        return point

    def shattered_set(self) -> tuple[Vector, ...]:
        return tuple(self.point(corner) for corner in np.eye(self.dimensions + 1, self.dimensions, dtype=int))

    def random_point(self, rng: np.random.Generator) -> Vector:
        return self.point(rng.uniform(-1, 1, self.dimensions).astype(np.float32))

    def random_hypothesis(self, rng: np.random.Generator) -> Halfspace:
        weights = self.random_point(rng)
        return Halfspace(weights, -dot(weights, self.random_point(rng)))
