"""Hypothesis classes and their points, in words."""

import decimal
import json
from fractions import Fraction
from typing import Any

from online_games.core import limits
from online_games.core.errors import Refusal
from online_games.core.io.specs import call_with_options, split_spec
from online_games.hypotheses import FiniteClass, RealClass
from online_games.hypotheses.line import RealIntervals, RealThresholds
from online_games.hypotheses.real import RealPoint

_OF_BITS = ("conjunctions", "disjunctions", "parities", "halfspaces")

# Each completes "The hidden rule gives label 1 to …", from the options of the family's spec.
_ONES: dict[str, Any] = {
    "thresholds": lambda n: f"the points below some threshold, which is a whole number from 0 to {n}",
    "intervals": lambda n: "the points of one interval, which may be empty",
    "unions": lambda n, k=2: f"the points of at most {k} intervals",
    "singletons": lambda n: "exactly one point",
    "at-most": lambda n, k=2: f"at most {k} points",
    "all": lambda n: "some set of points, which may be any",
    "conjunctions": lambda bits: "the points that have given values in some set of places, or to no point",
    "disjunctions": lambda bits: "the points that have a 1 in at least one of some set of places, which may be empty",
    "parities": lambda bits: "the points that have an odd number of 1s in some set of places, which may be empty",
    "halfspaces": lambda bits: "the points at which some weighted sum of the bits reaches some threshold",
    "rectangles": lambda width, height=None: "the points of one axis-aligned rectangle, which may be empty",
}


def quoted(value: object) -> str:
    """A user's name or value on one line, so that it cannot pass for a part of the prompt."""
    return json.dumps(value, ensure_ascii=False, default=str)


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


class FiniteWords:
    """A finite class in words. A named family is described, and any other class is listed row by row."""

    def __init__(self, hypotheses: FiniteClass) -> None:
        self._class = hypotheses
        self._family, self._options = split_spec(hypotheses.family_spec or "")

    def description(self) -> str:
        if self._family in _ONES:
            ones = call_with_options(self._family, _ONES[self._family], self._options)
            return f"{self._points()} The hidden rule gives label 1 to {ones}. All other points have label 0."
        table = self._class.table
        if table.size > limits.PROMPT_TABLE_CELLS:
            raise Refusal(
                f"the default prompt lists the class, and {self._class.name} is past its limit of "
                f"{limits.PROMPT_TABLE_CELLS:,} table cells. Describe the class in a `prompt` of your own"
            )
        rows = "\n".join(" ".join(map(str, row)) for row in table.astype(int).tolist())
        return f"{self._points()} The hidden rule is one of these rows. Each lists the points' labels in order.\n{rows}"

    def point(self, point: int) -> str:
        hypotheses, notes = self._class, []
        if hypotheses.point_names:
            notes.append(quoted(hypotheses.point_names[point]))
        if hypotheses.has_given_features:
            named = zip(hypotheses.feature_names, hypotheses.features[point], strict=True)
            notes += [f"{quoted(name)}: {number_text(value)}" for name, value in named]
        if self._family in _OF_BITS:
            text = "".join(str(point >> place & 1) for place in range(self._bits))
        else:
            text = hypotheses.point_name(point) if self._family == "rectangles" else str(point)
        return f"{text} ({', '.join(notes)})" if notes else text

    def _points(self) -> str:
        count = self._class.n_points
        if self._family in _OF_BITS:
            return f"The points are the strings of {self._bits} bits."
        if self._family == "rectangles":
            return f"The points are the pairs of whole numbers from (0, 0) to {self._class.point_name(count - 1)}."
        return f"The points are the whole numbers from 0 to {count - 1}."

    @property
    def _bits(self) -> int:
        return self._class.n_points.bit_length() - 1


class RealWords:
    """Points are written exactly, since an adversary soon asks about two that no float tells apart."""

    def __init__(self, hypotheses: RealClass) -> None:
        self._class = hypotheses

    def description(self) -> str:
        points, margin = "The points are real numbers.", ""
        if isinstance(self._class, RealThresholds):
            ones = "the points at or below some threshold"
        elif isinstance(self._class, RealIntervals):
            ones = "the points of one closed interval, which may be empty"
        else:
            points = f"The points are vectors of {self._class.dimensions} real numbers."
            ones = "the points x with w·x + b ≥ 0, for some vector w and number b"
        if self._class.margin:
            least = number_text(float(self._class.margin))
            margin = f" The vector (w, b) has length 1, and every point asked has |w·x + b| ≥ {least}."
        return f"{points} The hidden rule gives label 1 to {ones}. All other points have label 0.{margin}"

    def point(self, point: RealPoint) -> str:
        return f"({', '.join(map(_exact_text, point))})" if isinstance(point, tuple) else _exact_text(point)


def _exact_text(number: Fraction) -> str:
    """A decimal if it ends, or else a fraction. Unlike `int`, `Decimal` prints any number of digits."""
    context = decimal.Context(prec=number.numerator.bit_length() + number.denominator.bit_length() + 1)
    numerator, denominator = decimal.Decimal(number.numerator), decimal.Decimal(number.denominator)
    quotient = context.divide(numerator, denominator)
    return f"{numerator}/{denominator}" if context.flags[decimal.Inexact] else f"{quotient:f}"
