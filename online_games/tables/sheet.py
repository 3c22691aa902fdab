"""A user's table, wherever it came from, with enough about its origin to point at a cell."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from online_games.core.arrays import Array
from online_games.core.errors import InputError, unknown
from online_games.tables.cells import CHECK_MARKS, CROSSES, value_of
from online_games.tables.options import ReadOptions

_MOST_COLUMNS_LISTED = 40


@dataclass(frozen=True)
class Sheet:
    source: str
    cells: Array  # [rows, columns] of numbers, or of str objects
    columns: Sequence[str]  # the header, or else the positions from 0
    has_header: bool
    lines: Sequence[int]  # each row's number: its line in a text file, or its index in an array
    options: ReadOptions
    row_names: Sequence[str] | None = None
    is_array: bool = False  # an array of numbers holds data alone, unless the options say otherwise
    has_first_column: bool = True  # whether the table's own first column, which `index` speaks of, is still here

    def numbers(self) -> Array:
        """[rows, columns], NaN where a cell holds no number."""
        if self.cells.dtype != object:
            return self.cells
        meaning = {cell: value_of(cell) for cell in set(self.cells.flat)}
        return np.fromiter(map(meaning.__getitem__, self.cells.flat), float, self.cells.size).reshape(self.cells.shape)

    def blanks(self) -> Array:
        """bool [rows, columns]."""
        return np.asarray(self.cells == "" if self.cells.dtype == object else np.isnan(self.cells))

    def holds_ticks(self) -> bool:
        """Whether every cell is blank or a tick. Beside a check mark, a cross would mean no."""
        marks = set(self.cells.flat) - {""} if self.cells.dtype == object else set()
        return bool(marks) and (marks <= CROSSES or marks <= CHECK_MARKS)

    def with_rows(self, kept: Sequence[int] | Array) -> "Sheet":
        if not len(kept):
            raise InputError(f"{self.source}: the table is empty")
        names = self.row_names and [self.row_names[row] for row in kept]
        return replace(self, cells=self.cells[kept], lines=[self.lines[row] for row in kept], row_names=names)

    def with_columns(self, kept: Sequence[int]) -> "Sheet":
        has_first = self.has_first_column and kept[0] == 0
        columns = [self.columns[column] for column in kept]
        return replace(self, cells=self.cells[:, kept], columns=columns, has_first_column=has_first)

    def without_ignored(self) -> "Sheet":
        dropped: set[int] = set()
        for name in self.options.ignored:
            exact = {column for column, known in enumerate(self.columns) if known == name}
            found = exact or {c for c, known in enumerate(self.columns) if known.casefold() == name.casefold()}
            if not found:
                advice = "" if self.has_header else f". If the first row is a header, {self.advice('header', True)}"
                raise InputError(f"{self.source}: {unknown('column to ignore', name, self.columns)}{advice}")
            dropped |= found
        if len(dropped) == len(self.columns):
            raise InputError(f"{self.source}: every column is ignored")
        return self.with_columns([c for c in range(len(self.columns)) if c not in dropped]) if dropped else self

    def with_first_column_as_names(self) -> "Sheet":
        if len(self.columns) == 1:
            raise InputError(f"{self.source} has no column beside its index; {self.advice('index', False)}")
        names = [str(cell) for cell in self.cells[:, 0]]
        return replace(self, cells=self.cells[:, 1:], columns=self.columns[1:], row_names=names, has_first_column=False)

    def advice(self, option: str, value: bool | str | list[str]) -> str:
        return self.options.advice(option, value)

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.source}: {message}", stacklevel=2)

    def column_name(self, column: int) -> str:
        return f"column {self.columns[column]!r}" + ("" if self.has_header else " (counting from 0)")

    def error_at(self, row: int, column: int, problem: str) -> InputError:
        cell = str(self.cells[row, column])
        shown = repr(cell[:40]) if cell else "the empty cell"
        return InputError(f"{self.source}: row {self.lines[row]}, {self.column_name(column)}: {shown} {problem}")

    def require(self, good: Array, problem: str, remedy: str, can_ignore: bool = True) -> None:
        """Raise for the first cell that is not good. `remedy` says how to mend the cells themselves."""
        if good.all():
            return
        row, column = (int(place) for place in np.unravel_index(good.argmin(), good.shape))
        advice = [remedy]
        if not self.has_header and len(good) > 1 and good[1:].all():
            advice.append(f"If the first row is a header, {self.advice('header', True)}")
        culprits = [self.columns[c] for c in np.flatnonzero(~good.all(axis=0)).tolist()]
        if can_ignore and self.has_first_column and len(self.columns) > 1 and good[:, 1:].all():
            advice.append(f"If that column names the rows, {self.advice('index', True)}")
        # Leaving out most of a table mends nothing.
        if can_ignore and len(culprits) <= min(len(self.columns) / 2, _MOST_COLUMNS_LISTED):
            ignoring = self.advice("ignore", [*self.options.ignored, *culprits])
            advice.append(f"To leave out every column with such a cell, {ignoring}")
        raise self.error_at(row, column, ". ".join([problem, *advice]))
