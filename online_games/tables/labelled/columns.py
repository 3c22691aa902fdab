"""One column of labelled data, and how it is stored."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from online_games.core.numeric.arrays import Array, objects
from online_games.tables.labelled.spelling import defused, spelled_column
from online_games.tables.labelled.values import from_json, numbers_or_text, to_json, typed_array


@dataclass(frozen=True)
class Column:
    name: str
    role: Literal["feature", "label", "unused"]
    values: Array  # float64 with NaN where a value is missing, or objects with None there
    written: Array | None = None  # the cells of the user's file
    absent: Array | None = None  # in a sparse file, the rows that leave this feature out, for which it is zero
    own: Array | None = None  # the user's values in their own types, unless those are the types of `values`
    key: Hashable = None  # what the user's dicts or frame call the column, unless that is its name

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object

    @property
    def own_values(self) -> Array:
        return self.values if self.own is None else self.own

    def plain(self) -> list[Any]:
        """The values, with None for one that is missing or absent."""
        return _without_nan(self.values if self.absent is None else np.where(self.absent, np.nan, self.values))

    def given(self) -> list[Any]:
        """The values in the user's types, with None for a missing one, except that a stream keeps its NaN."""
        if self.own is None:
            return self.plain()
        return self.own.tolist() if self.own.dtype == object else _without_nan(self.own)

    def cells(self, rows: Array) -> list[str]:
        if self.written is not None:
            return list(map(defused, self.written[rows]))
        pairs = zip(self.own_values[rows].tolist(), self.values[rows].tolist(), strict=True)
        return spelled_column([own if type(own) is int and not self.is_text else value for own, value in pairs])

    def to_dict(self) -> dict[str, Any]:
        fields = {"name": self.name, "role": self.role, "values": self.given()}
        if self.own is not None:
            fields |= {"values": list(map(to_json, fields["values"])), "dtype": self.own.dtype.name}
        return fields if self.key is None else fields | {"key": to_json(self.key)}


def _without_nan(values: Array) -> list[Any]:
    return [None if value != value else value for value in values.tolist()]


def stored_column(fields: dict[str, Any], rows: int, is_sparse: bool) -> Column:
    name, role, values, key = str(fields["name"]), fields["role"], fields["values"], from_json(fields.get("key"))
    if len(values) != rows:
        raise ValueError(f"column {name!r} does not have a cell for each row")
    if role == "feature" and "dtype" in fields:
        own = typed_array(list(map(from_json, values)), fields["dtype"], "biufO")
        return Column(name, role, numbers_or_text(own), own=own, key=key)
    kinds = set(map(type, values))
    fitting: list[set[type]] = [{str, type(None)}] if role != "label" else [{str}, {bool}, {int, float}]
    is_numbers = role == "feature" and kinds <= {int, float, type(None)}
    if role not in ("feature", "label") or not (is_numbers or any(kinds <= fit for fit in fitting)):
        raise ValueError(f"column {name!r} has values that do not fit its role")
    array = np.array(values, float) if is_numbers else objects(values)
    if is_sparse and role == "feature":
        return Column(name, role, np.nan_to_num(array), absent=np.isnan(array))
    return Column(name, role, array, key=key)
