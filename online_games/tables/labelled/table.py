"""A source of labelled data as columns of cells, before their meaning is known."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.tables.options import ReadOptions

Container = Literal["array", "csr_matrix", "csr_array"]  # what holds the features in the user's own program
MOST_ROWS = 1_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 2**24
MOST_CLASSES = 1000


def check_size(source: str, rows: int, columns: int, cells: int = 0) -> None:
    sizes = (rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")
    for size, most, what in (*sizes, (max(cells, rows * columns), MOST_CELLS, "cells (rows × columns)")):
        if size > most:
            raise InputError(f"{source} is past the limit of {most:,} {what} of labelled data; use a part of it")


@dataclass(frozen=True)
class Table:
    source: str
    names: Sequence[str]  # without a header, the columns' positions
    cells: Sequence[Array]  # for each column, numbers or Python objects, among which None is missing
    lines: Sequence[int]  # each row's number: its line in a text file, or else its index
    options: ReadOptions
    has_header: bool = True
    label: int | None = None  # where the source itself sets the labels apart
    written_columns: Collection[int] = ()  # these hold a file's cells as they were written
    unused: Collection[int] = ()  # where the source itself leaves columns out
    is_frame: bool = False
    is_arff: bool = False  # then a label that reads as a number is one, even in a typed column
    typed_columns: Collection[int] = ()  # in these a string is text, even if it reads as a number
    absent: Array | None = None  # [features, rows] of a sparse file: the cells that it leaves out
    keys: Sequence[Hashable] = ()  # what the user's dicts or frame call the first columns
    row_columns: Sequence[Sequence[int]] | None = None  # each dict's columns, unless all hold a value in each, in order
    container: Container = "array"

    def __post_init__(self) -> None:
        if not len(self.lines) or not self.names:
            raise InputError(f"{self.source}: the table is empty")

    def written(self, column: int) -> Array | None:
        return self.cells[column] if column in self.written_columns else None

    def describe(self, column: int) -> str:
        return f"column {self.names[column]!r}" if self.has_header else f"column {column} (counting from 0)"

    def error_at(self, row: int, column: int, problem: str) -> InputError:
        cell = "?" if self.is_arff and self.cells[column][row] is None else str(self.cells[column][row])[:40]
        shown = repr(cell) if cell else "the empty cell"
        return InputError(f"{self.source}: row {self.lines[row]}, {self.describe(column)}: {shown} {problem}")

    def how_to_ignore(self, column: int) -> str:
        return self.options.advice("ignore", [*self.options.ignored, self.names[column] or str(column)])
