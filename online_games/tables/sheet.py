"""A user's table, wherever it came from, with enough about its origin to point at a cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from online_games.core.errors import InputError, unknown
from online_games.core.numeric.arrays import Array
from online_games.tables.cells import CHECK_MARKS, CROSSES, value_of
from online_games.tables.options import ReadOptions

_MOST_COLUMNS_LISTED = 40


@dataclass(frozen=True)
class Sheet:
    source: str
    cells: Array  # [rows, columns] of numbers, or of str objects
    lines: Array  # each row's number: its line in a text file, or its index in an array
    options: ReadOptions
    header: Sequence[str] | None = None
    positions: Sequence[str] | None = None  # each column's number from 0, once some column is gone
    row_names: Sequence[str] | None = None
    is_array: bool = False  # an array of numbers holds data alone, unless the options say otherwise
    has_first_column: bool = True  # whether the table's own first column, which `index` speaks of, is still here

    @cached_property
    def columns(self) -> Sequence[str]:
        return self.header or self.positions or [str(column) for column in range(self.cells.shape[1])]

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == object

    def column(self, column: int) -> list[str]:
        """A column's cells as text. 3.0 becomes 3, since a DataFrame of floats turns 3 into 3.0."""
        return [str(cell).removesuffix(".0") for cell in self.cells[:, column]]

    def numbers(self) -> Array:
        """A new float array: 1 and 0 in a table of ticks, and otherwise NaN where a cell holds no number."""
        if self.holds_ticks() or not self.is_text:
            return np.array(~self.blanks() if self.is_text else self.cells, float, order="C")
        return np.fromiter(map(value_of, self.cells.flat), float, self.cells.size).reshape(self.cells.shape)

    def blanks(self) -> Array:
        """bool [rows, columns]: which cells are empty."""
        return np.asarray(self.cells == "" if self.is_text else np.isnan(self.cells))

    def holds_ticks(self) -> bool:
        """Whether every cell is blank or a tick. Beside a check mark, a cross would mean no."""
        alike = (all(cell in marks for cell in self.cells.flat if cell) for marks in (CROSSES, CHECK_MARKS))
        return self.is_text and any(self.cells.flat) and any(alike)

    def with_rows(self, kept: slice | Array) -> "Sheet":
        if not len(lines := self.lines[kept]):
            raise InputError(f"{self.source}: the table is empty")
        names = self.row_names and np.array(self.row_names, object)[kept].tolist()
        return replace(self, cells=self.cells[kept], lines=lines, row_names=names)

    def with_columns(self, kept: Sequence[int]) -> "Sheet":
        names, start = [self.columns[column] for column in kept], kept[0]
        is_run = list(kept) == list(range(start, start + len(kept)))  # a slice needs no copy
        cells = self.cells[:, start : start + len(kept)] if is_run else self.cells[:, kept]
        has_first = self.has_first_column and start == 0
        return replace(self, cells=cells, header=self.header and names, positions=names, has_first_column=has_first)

    def without_padding(self) -> "Sheet":
        """Drops the empty column that a separator at the end of each line leaves, to which pandas gives a name."""
        unnamed = [column for column, name in enumerate(self.columns) if re.fullmatch(r"(Unnamed: \d+)?", name)]
        padding = {column for column in unnamed if self.with_columns([column]).blanks().all()}
        kept = [column for column in range(len(self.columns)) if column not in padding]
        return self.with_columns(kept) if padding and kept else self

    def with_first_row_as_header(self) -> "Sheet":
        first, *names = map(str, self.cells[0])
        return replace(self.with_rows(slice(1, None)), header=[first.removeprefix("# "), *names])

    def with_names_from(self, column: int) -> "Sheet":
        if len(self.columns) == 1:
            raise InputError(f"{self.source} has no column beside its index; {self.advice('index', False)}")
        rest = self.with_columns([other for other in range(len(self.columns)) if other != column])
        return replace(rest, row_names=[str(cell) for cell in self.cells[:, column]])

    def with_chosen_columns(self) -> "Sheet":
        """Follow `ignore` and `index`. Both speak of the table as the user sees it, so neither shifts the other."""
        dropped: set[int] = set()
        for name in self.options.ignored:
            exact = {column for column, known in enumerate(self.columns) if known == name}
            plain = name.removeprefix("# ").casefold()
            found = exact or {column for column, known in enumerate(self.columns) if known.casefold() == plain}
            if not found:
                advice = "" if self.header else f". If the first row is a header, {self.advice('header', True)}"
                raise InputError(f"{self.source}: {unknown('column to ignore', name, self.columns)}{advice}")
            dropped |= found
        if len(dropped) == len(self.columns):
            raise InputError(f"{self.source}: every column is ignored")
        sheet = self.with_columns([column for column in range(len(self.columns)) if column not in dropped])
        return sheet.with_names_from(0) if self.options.index and sheet.has_first_column else sheet

    def advice(self, option: str, value: bool | str | list[str]) -> str:
        return self.options.advice(option, value)

    def column_name(self, column: int) -> str:
        return f"column {self.columns[column]!r}" + ("" if self.header else " (counting from 0)")

    def error_at(self, row: int, column: int, problem: str) -> InputError:
        cell = str(self.cells[row, column])
        shown = repr(cell[:40]) if cell else "the empty cell"
        return InputError(f"{self.source}: row {self.lines[row]}, {self.column_name(column)}: {shown} {problem}")

    def require(self, good: Array, problem: str, remedy: str) -> None:
        """Raise for the first cell that is not good. `remedy` says how to mend the cells themselves."""
        if good.all():
            return
        advice = [remedy]
        if not self.header and len(good) > 1 and good[1:].all():
            advice.append(f"If the first row is a header, {self.advice('header', True)}")
        if self.has_first_column and len(self.columns) > 1 and good[:, 1:].all():
            advice.append(f"If that column names the rows, {self.advice('index', True)}")
        culprits = [self.columns[column] for column in np.flatnonzero(~good.all(axis=0)).tolist()]
        if len(culprits) <= min(len(self.columns) / 2, _MOST_COLUMNS_LISTED):  # leaving out most of it mends nothing
            ignoring = self.advice("ignore", [*self.options.ignored, *culprits])
            advice.append(f"To leave out every column with such a cell, {ignoring}")
        raise self.error_at(*divmod(int(good.argmin()), len(self.columns)), ". ".join([problem, *advice]))
