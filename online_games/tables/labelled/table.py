"""A source of labelled data as columns of cells, before their meaning is known."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array, objects
from online_games.tables.options import ReadOptions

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
    is_arff: bool = False  # then a label that reads as a number is one, even in a typed column
    typed_columns: Collection[int] = ()  # in these a string is text, even if it reads as a number
    absent: Array | None = None  # [features, rows] of a sparse file: the cells that it leaves out

    def __post_init__(self) -> None:
        if not len(self.lines) or not self.names:
            raise InputError(f"{self.source}: the table is empty")

    def written(self, column: int) -> Array | None:
        return self.cells[column] if column in self.written_columns else None

    def as_text(self, column: int) -> Array:
        return objects(None if cell is None or cell != cell else str(cell) for cell in self.cells[column].tolist())

    def describe(self, column: int) -> str:
        return f"column {self.names[column]!r}" if self.has_header else f"column {column} (counting from 0)"

    def error_at(self, row: int, column: int, problem: str) -> InputError:
        cell = "?" if self.is_arff and self.cells[column][row] is None else str(self.cells[column][row])[:40]
        shown = repr(cell) if cell else "the empty cell"
        return InputError(f"{self.source}: row {self.lines[row]}, {self.describe(column)}: {shown} {problem}")

    def how_to_ignore(self, column: int) -> str:
        return self.options.advice("ignore", [*self.options.ignored, self.names[column] or str(column)])
