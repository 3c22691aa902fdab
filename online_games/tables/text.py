"""Finds the table in a delimited text file: its separator, its title lines and its columns."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from online_games.core.errors import InputError
from online_games.tables.cells import is_tick, kind_of
from online_games.tables.header import SAMPLE_ROWS, NumbersAreNames, with_header
from online_games.tables.options import ReadOptions
from online_games.tables.sheet import Sheet

Row = tuple[int, list[str]]  # a line number, and that line's cells
# A comma comes after the others because it is also a decimal mark.
_SEPARATORS = "\t;|, "
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_text_sheet(path: Path, options: ReadOptions, numbers_are_names: NumbersAreNames) -> Sheet:
    """The table with its header taken off. Rows of bare separators are still in it."""
    text = _text(path, options)
    try:
        every_row = list(_rows(text, _separator(text)))
    except csv.Error as error:
        raise InputError(f"{path} is not a readable CSV file: {error}") from None
    filled = [row for row in every_row if any(row[1])]
    if not filled:
        raise InputError(f"{path}: the table is empty")
    rows = _below_title(filled, options)
    width = _usual_width(rows)
    first, last = rows[0][1], rows[-1][1]
    all_names = options.header or all(kind_of(cell) == "text" for cell in first + last[:1])
    if len(first) == width - 1 and options.header is not False and options.index is not False and all_names:
        first.insert(0, "")  # R writes no header cell above the row names
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"{path}: the table is ragged: row {line} has {len(cells)} cells and others have {width}. Complete "
                "that row, or delete it"
            )
    start = rows[0][0]
    body = [(line, cells) for line, cells in every_row if line >= start and len(cells) == width]
    grid = np.array([cells for _, cells in body], dtype=object)
    used = np.flatnonzero((grid != "").any(axis=0))
    positions = [str(column) for column in range(len(used))]
    sheet = Sheet(str(path), grid[:, used], positions, False, [line for line, _ in body], options)
    sheet = with_header(sheet, numbers_are_names)
    if not sheet.has_header:  # with nothing to mark where the data starts, what was passed over could be part of it
        for line, cells in every_row:
            if line < start and len(cells) == width:
                what = f"({cells[0][:40]!r}) is taken for a title" if cells[0] else "is empty"
                sheet.warn(f"row {line} {what} and left out; if it is data, put a header of names above it")
        if empty := sorted(set(range(used[-1])) - set(used)):
            sheet.warn(f"column {empty[0]} (counting from 0) is empty and left out; if it is data, add a header")
    return sheet


def _text(path: Path, options: ReadOptions) -> str:
    with path.open("rb") as file:
        if file.read(4) in _WORKBOOK_STARTS:
            raise InputError(
                f"{path} is a workbook or an archive, not text; save the sheet as CSV, or read it with "
                "pandas.read_excel and pass the DataFrame"
            )
    try:
        text = path.read_text(encoding=options.encoding or "utf-8").removeprefix("\ufeff")
        if "\0" not in text[:4]:  # as UTF-16 would have
            return text
    except LookupError:
        raise InputError(f"{path}: unknown `encoding` {options.encoding!r}; try utf-8, cp1252 or utf-16") from None
    except ValueError:
        pass
    raise InputError(
        f"{path} is not {options.encoding or 'UTF-8'} text. Save it as CSV in UTF-8, or name its encoding: for Western "
        f"Windows {options.advice('encoding', 'cp1252')}, and for Excel's Unicode text utf-16 in its place"
    )


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        yield reader.line_num, [cell for cell in cells if cell] if separator == " " else cells


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in reversed(rows))  # ties go to the later rows, which are data
    return widths.most_common(1)[0][0]


def _separator(text: str) -> str:
    for separator in _SEPARATORS:
        sample = list(islice((row for row in _rows(text, separator, strict=False) if any(row[1])), SAMPLE_ROWS))
        if sample and _usual_width(sample) > 1:
            return separator
    return ","


def _below_title(rows: list[Row], options: ReadOptions) -> list[Row]:
    """Skip opening lines of prose: one cell of text, or too few cells for the table and none of them data."""
    width = _usual_width(rows)
    for start, (_, cells) in enumerate(rows[:-1]):
        filled = [cell for cell in cells if cell]
        has_bit = any(kind_of(cell) == "word" or is_tick(cell) or cell in ("0", "1") for cell in filled)
        names_below = rows[start + 1][1][1:]
        ticks_follow = bool(names_below) and all(map(is_tick, names_below))
        header_follows = all(kind_of(cell) == "text" for cell in names_below) and not ticks_follow
        alone = len(filled) == 1 and len(cells) < width
        padded = filled == cells[:1] and width > 1 and not has_bit
        short = len(cells) < width or (len(filled) < width - 1 and not has_bit)
        prose = alone or padded or (short and header_follows)
        if not prose or kind_of(filled[0]) != "text" or (options.header is False and len(cells) == width):
            return rows[start:]
    return rows[-1:]
