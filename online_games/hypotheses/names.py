"""What people call a family's hypotheses and points. Each name is read off one row, and is only ever displayed."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from online_games.core.io.specs import call_with_options, split_spec
from online_games.core.numeric.arrays import Array

_MOST_MEMBERS = 8


class Names:
    """Calls a point by its number, and a hypothesis by the points that it labels 1. A family may do better."""

    def __init__(self, point_names: Sequence[str] | None) -> None:
        self._point_names, self.numbers_points = point_names, not point_names

    def point(self, point: int) -> str:
        return self._point_names[point] if self._point_names else str(point)

    def hypothesis(self, labels: Array, row: int) -> str:
        ones = np.flatnonzero(labels)
        members = ", ".join(map(self.point, ones[:_MOST_MEMBERS]))
        if len(ones) > _MOST_MEMBERS:
            return f"row {row}: {{{members}, …}}"
        return f"{{{members}}}" if len(ones) else "∅"


class _Thresholds(Names):
    def hypothesis(self, labels: Array, row: int) -> str:
        return f"x < {np.count_nonzero(labels)}"


class _Intervals(Names):
    def hypothesis(self, labels: Array, row: int) -> str:
        return _runs(labels)


class _Rectangles(Names):
    numbers_points = False

    def __init__(self, width: int, height: int | None = None) -> None:
        self._width = width

    def point(self, point: int) -> str:
        return f"({point % self._width}, {point // self._width})"

    def hypothesis(self, labels: Array, row: int) -> str:
        grid = labels.reshape(-1, self._width)
        return f"{_runs(grid.max(axis=0))} × {_runs(grid.max(axis=1))}" if labels.any() else "∅"


class _Cube(Names):
    """A point is its number in binary, so bit0 is the last digit."""

    numbers_points = False

    def __init__(self, formula: Callable[[Array, int], str], bits: int) -> None:
        self._formula, self._bits = formula, bits

    def point(self, point: int) -> str:
        return f"{point:0{self._bits}b}"

    def hypothesis(self, labels: Array, row: int) -> str:
        return "true" if labels.all() else self._formula(labels, self._bits) if labels.any() else "false"


def names_of(family_spec: str | None, point_names: Sequence[str] | None) -> Names:
    family, options = split_spec(family_spec or "")
    if family in _FORMULAS:
        return call_with_options(family, functools.partial(_Cube, _FORMULAS[family]), options)
    if family == "rectangles":
        return call_with_options(family, _Rectangles, options)
    return {"thresholds": _Thresholds, "intervals": _Intervals, "unions": _Intervals}.get(family, Names)(point_names)


def linear_text(weights: Iterable[Any], variable: str) -> str:
    """Such as `2·x0 − x2`."""
    text = ""
    for place, weight in enumerate(map(float, weights)):
        size = f"{abs(weight):.6g}"
        if weight:
            text += f" {'−' if weight < 0 else '+'} {'' if size == '1' else f'{size}·'}{variable}{place}"
    return text[3:] if text.startswith(" +") else f"−{text[3:]}" if text else "0"


def _runs(labels: Array) -> str:
    edges = np.flatnonzero(np.diff(labels, prepend=False, append=False)).reshape(-1, 2)
    return " ∪ ".join(f"[{first}, {end - 1}]" for first, end in edges) or "∅"


def _conjunction(labels: Array, bits: int) -> str:
    ones = np.flatnonzero(labels)
    always, ever = int(ones[0]), int(ones[-1])  # the free bits are all 0 in the first, and all 1 in the last
    fixed = [bit for bit in range(bits) if not (always ^ ever) >> bit & 1]
    return " ∧ ".join(f"{'' if always >> bit & 1 else '¬'}bit{bit}" for bit in fixed)


def _of_single_bits(sign: str, labels: Array, bits: int) -> str:
    return f" {sign} ".join(f"bit{bit}" for bit in range(bits) if labels[1 << bit])


def _halfspace(labels: Array, bits: int) -> str:
    """The inequality with the smallest integer weights, by their total size."""
    corners = np.arange(len(labels))[:, None] >> np.arange(bits) & 1
    signs = np.sign((2 * corners[labels] - 1).sum(axis=0))  # a weight has the sign of its bit's correlation
    weights = _weight_sizes(bits) * signs
    sums = weights @ corners.T
    cuts = sums[:, labels].min(axis=1)
    first = (cuts > sums[:, ~labels].max(axis=1)).argmax()
    return f"{linear_text(weights[first], 'bit')} ≥ {cuts[first]}".replace("-", "−")


@functools.cache
def _weight_sizes(bits: int) -> Array:
    return np.array(sorted(itertools.product(range(bits + 1), repeat=bits), key=sum))


_FORMULAS: dict[str, Callable[[Array, int], str]] = {
    "conjunctions": _conjunction,
    "disjunctions": functools.partial(_of_single_bits, "∨"),
    "parities": functools.partial(_of_single_bits, "⊕"),
    "halfspaces": _halfspace,
}
