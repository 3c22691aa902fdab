"""One column of labelled data, and how it is stored."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from online_games.core.numeric.arrays import Array, objects
from online_games.tables.labelled.spelling import defused, spelled_column


@dataclass(frozen=True)
class Column:
    name: str
    role: Literal["feature", "label", "unused"]
    values: Array  # float64 with NaN where a value is missing, or objects with None there
    written: Array | None = None  # the cells of the user's file
    absent: Array | None = None  # in a sparse file, the rows that leave this feature out, for which it is zero

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object

    def plain(self) -> list[Any]:
        """With None for a value that is missing or absent."""
        values = self.values if self.absent is None else np.where(self.absent, np.nan, self.values)
        return [None if value != value else value for value in values.tolist()]

    def cells(self, rows: Array) -> list[str]:
        if self.written is None:
            return spelled_column(self.values[rows].tolist())
        return list(map(defused, self.written[rows]))


def stored_column(fields: dict[str, Any], rows: int, is_sparse: bool) -> Column:
    role, values = fields["role"], fields["values"]
    kinds = set(map(type, values))
    fitting: list[set[type]] = [{str, type(None)}] if role != "label" else [{str}, {bool}, {int, float}]
    is_numbers = role == "feature" and kinds <= {int, float, type(None)}
    if role not in ("feature", "label") or not (is_numbers or any(kinds <= fit for fit in fitting)):
        raise ValueError(f"column {fields['name']!r} has values that do not fit its role")
    if len(values) != rows:
        raise ValueError(f"column {fields['name']!r} does not have a cell for each row")
    array = np.array(values, float) if is_numbers else objects(values)
    if is_sparse and role == "feature":
        return Column(str(fields["name"]), role, np.nan_to_num(array), absent=np.isnan(array))
    return Column(str(fields["name"]), role, array)
