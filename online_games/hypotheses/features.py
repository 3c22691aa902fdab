"""The numbers that describe each point of a finite class, for learners that generalise from one point to another."""

import base64
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.io.specs import call_with_options, split_spec
from online_games.core.numeric.arrays import Array
from online_games.tables.cells import counts_up


class Features:
    """A read-only row of finite numbers for each point, and a name for each column."""

    def __init__(self, values: Array, names: Sequence[str] | None = None) -> None:
        self.values: Array = np.array(values, np.float64, order="C")  # [points, p]
        self.values.flags.writeable = False
        self.names = tuple(names or (f"x{column}" for column in range(self.values.shape[1])))
        if self.values.shape[1:] != (len(self.names),) or not np.isfinite(self.values).all():
            raise InputError("features must be a table of finite numbers, with a name for each column")

    def to_dict(self) -> dict[str, Any]:
        return {"names": self.names, "values": base64.b64encode(self.values.astype("<f8").tobytes()).decode()}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Features":
        names = [str(name) for name in fields["names"]]
        return cls(np.frombuffer(base64.b64decode(fields["values"]), "<f8").reshape(-1, len(names)), names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Features, (self.values, self.names)


def rows_of_points(source: str, rows: Sequence[str], points: Sequence[str]) -> list[int]:
    """The row of each point: by name, or by position where the names of one side are only a numbering."""
    if list(rows) == list(points):
        return list(range(len(rows)))
    merely_numbered = counts_up(rows) or counts_up(points)
    if merely_numbered and set(rows) != set(points) and (len(rows) == len(points) or not set(points) <= set(rows)):
        return list(range(len(rows)))
    advice = "Use the same names in both, or give features without row names, in the order of the points"
    if len(set(rows)) < len(rows) or len(set(points)) < len(points):
        raise InputError(f"{source}: its rows cannot be matched with the points, because a name is repeated. {advice}")
    row_of = {name: row for row, name in enumerate(rows)}
    for point in points:
        if point not in row_of:
            raise InputError(f"{source} has no row for the point {point!r}. {advice}")
    if unused := sorted(set(rows) - set(points), key=row_of.__getitem__):
        warnings.warn(f"{source}: rows that name no point are left out, such as {unused[0]!r}", stacklevel=2)
    elif merely_numbered:
        warnings.warn(f"{source}: its rows are matched with the points by their numbers, not by order", stacklevel=2)
    return [row_of[point] for point in points]


def natural_features(family_spec: str | None, n_points: int, point_names: Sequence[str] | None) -> Features:
    """The family's own features, or else one for each point, which is 1 at that point alone."""
    family, options = split_spec(family_spec or "")
    if family == "rectangles":
        width = call_with_options(family, lambda width, height=None: width, options)
        y, x = np.divmod(np.arange(n_points), width)
        return Features(np.column_stack([x, y]), ["x", "y"])
    if family in _FROM_SIZE:
        return _FROM_SIZE[family](n_points)
    return _one_hot(n_points, point_names)


def has_natural_features(family_spec: str | None) -> bool:
    return split_spec(family_spec or "")[0] in ("rectangles", *_FROM_SIZE)


def _position(n_points: int) -> Features:
    return Features(np.arange(n_points)[:, None], ["position"])


def _bits(n_points: int) -> Features:
    places = np.arange(n_points.bit_length() - 1, dtype=np.int64)
    return Features(np.arange(n_points, dtype=np.int64)[:, None] >> places & 1, [f"bit{place}" for place in places])


def _one_hot(n_points: int, point_names: Sequence[str] | None) -> Features:
    if n_points**2 > limits.TABLE_CELLS:
        raise InputError(
            f"one-hot features for {n_points:,} points are past the limit of {limits.TABLE_CELLS:,} table cells; give "
            "the class its own with `features` (--features)"
        )
    distinct = point_names is not None and len(set(point_names)) == n_points
    return Features(np.eye(n_points, dtype=bool), point_names if distinct else None)


_FROM_SIZE: dict[str, Callable[[int], Features]] = {
    **dict.fromkeys(["thresholds", "intervals", "unions"], _position),
    **dict.fromkeys(["conjunctions", "disjunctions", "parities", "halfspaces"], _bits),
}
