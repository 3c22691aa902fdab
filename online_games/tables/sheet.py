"""A user's table, wherever it came from, with enough about its origin to point at a cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from online_games.core.arrays import Array
from online_games.core.errors import InputError, unknown
from online_games.tables.cells import value_of


@dataclass(frozen=True)
class Sheet:
    source: str
    cells: Array  # [rows, columns] of numbers, or of str objects
    columns: Sequence[str]  # the header, or else the positions from 0
    has_header: bool
    lines: Sequence[int]  # each row's number: its line in a text file, or its index in an array
    row_names: Sequence[str] | None = None

    def numbers(self) -> Array:
        """[rows, columns], NaN where a cell holds no number."""
        if self.cells.dtype != object:
            return self.cells
        meaning = {cell: value_of(cell) for cell in set(self.cells.flat)}
        return np.fromiter(map(meaning.__getitem__, self.cells.flat), float, self.cells.size).reshape(self.cells.shape)

    def without(self, ignore: Sequence[str]) -> "Sheet":
        known = [name.casefold() for name in self.columns]
        for name in ignore:
            if name.casefold() not in known:
                raise InputError(f"{self.source}: {unknown('column to ignore', name, self.columns)}")
        dropped = {name.casefold() for name in ignore}
        kept = [column for column, name in enumerate(known) if name not in dropped]
        if not kept:
            raise InputError(f"{self.source}: every column is ignored")
        return replace(self, cells=self.cells[:, kept], columns=[self.columns[c] for c in kept]) if ignore else self

    def with_first_column_as_names(self) -> "Sheet":
        names = [str(cell) for cell in self.cells[:, 0]]
        return replace(self, cells=self.cells[:, 1:], columns=self.columns[1:], row_names=names)

    def error_at(self, row: int, column: int, problem: str) -> InputError:
        cell = str(self.cells[row, column])
        shown = repr(cell[:40]) if cell else "the empty cell"
        counted = "" if self.has_header else " (counting from 0)"
        place = f"row {self.lines[row]}, column {self.columns[column]!r}{counted}"
        return InputError(f"{self.source}: {place}: {shown} {problem}")

    def require(self, good: Array, problem: str) -> None:
        """Raise for the first cell that is not good, naming every column that has such a cell."""
        if not good.all():
            row, column = np.unravel_index(good.argmin(), good.shape)
            culprits = ",".join(self.columns[c] for c in np.flatnonzero(~good.all(axis=0))[:10])
            advice = f"Correct it, or leave columns out with `ignore` (--ignore {culprits!r})"
            raise self.error_at(int(row), int(column), f"{problem}. {advice}")
