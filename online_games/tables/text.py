"""Finds the table in a delimited text file: its separator, its title lines and its header."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from online_games.core.errors import InputError
from online_games.tables.cells import counts_up, kind_of
from online_games.tables.sheet import Sheet

Row = tuple[int, list[str]]  # a line number, and that line's cells
_SAMPLE_ROWS = 50
# A comma comes after the others because it is also a decimal mark.
_SEPARATORS = "\t;|, "


def read_text_sheet(path: Path, numbers_are_names: Callable[[list[str], list[list[str]]], bool]) -> Sheet:
    """`numbers_are_names(first_row, later_rows)` rules on a first row that looks like the rows below it."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        rows = _below_title(list(_rows(text, _separator(text))))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8, or as NPY") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a readable CSV file: {error}") from None
    if not rows:
        raise InputError(f"{path}: the table is empty")
    width = _usual_width(rows)
    if len(rows[0][1]) == width - 1 and all(kind_of(cell) == "text" for cell in rows[0][1] + rows[-1][1][:1]):
        rows[0][1].insert(0, "")  # R writes no header cell above the row names
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(f"{path}: the table is ragged: row {line} has {len(cells)} cells and others have {width}")
    grid = np.array([cells for _, cells in rows], dtype=object)
    grid = grid[:, (grid != "").any(axis=0)]
    first, later = list(grid[0]), grid[1 : _SAMPLE_ROWS + 1].tolist()
    try:
        has_header = _differs_from_body(first, later) or numbers_are_names(first, later)
    except InputError as error:
        raise InputError(f"{path}: row {rows[0][0]} {error}") from None
    if has_header and not later:
        raise InputError(f"{path}: the table is empty: it has a header and no rows")
    columns = first if has_header else [str(column) for column in range(len(first))]
    return Sheet(str(path), grid[int(has_header) :], columns, has_header, [line for line, _ in rows[has_header:]])


def is_default_header(first: list[str], later: list[list[str]]) -> bool:
    """Whether the first row is the 0, 1, 2, … that pandas writes for unnamed columns, perhaps after a name."""
    numbers = first[1:] if kind_of(first[0]) in ("text", "missing") else first
    if not numbers or not counts_up(numbers) or numbers == ["1"]:
        return False
    if int(numbers[-1]) > 1 or first[0] == "":
        return True
    if not later:
        return False
    raise InputError(
        f"reads {','.join(numbers)}, which could be a header of numbers or data. Put a header of names in its place "
        "(or above it, if it is data)"
    )


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        if any(cells):
            yield reader.line_num, [cell for cell in cells if cell] if separator == " " else cells


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in reversed(rows))  # ties go to the later rows, which are data
    return widths.most_common(1)[0][0]


def _separator(text: str) -> str:
    for separator in _SEPARATORS:
        sample = list(islice(_rows(text, separator, strict=False), _SAMPLE_ROWS))
        if sample and _usual_width(sample) > 1:
            return separator
    return ","


def _below_title(rows: list[Row]) -> list[Row]:
    """Skip opening lines of prose: one cell of text, or too few cells for the table and none of them data."""
    width = _usual_width(rows) if rows else 0
    for start, (_, cells) in enumerate(rows[:-1]):
        filled = [cell for cell in cells if cell]
        alone = len(filled) == 1 and len(cells) < width
        padded = filled == cells[:1] and width > 1 and not any(cell in ("0", "1") for cell in filled)
        header_follows = all(kind_of(cell) == "text" for cell in rows[start + 1][1][1:]) and width > 1
        short = len(filled) < width - 1 and not any(kind_of(cell) == "word" or cell in ("0", "1") for cell in filled)
        prose = alone or padded or (len(cells) < width and header_follows) or (short and header_follows)
        if not (prose and kind_of(filled[0]) == "text"):
            return rows[start:]
    return rows[-1:]


def _has_empty_corner(first: list[str], later: list[list[str]]) -> bool:
    """As pandas leaves above its index."""
    labels = [row[0] for row in later]
    is_index = all(kind_of(label) == "text" for label in labels) or (len(labels) > 2 and counts_up(labels))
    return first[0] == "" and is_index


def _numbers_above_words(first: list[str], later: list[list[str]]) -> bool:
    return {kind_of(cell) for cell in first} == {"number"} and {kind_of(c) for row in later for c in row} == {"word"}


def _differs_from_body(first: list[str], later: list[list[str]]) -> bool:
    """Whether the first row has text where the rows below have values."""
    if not later:
        return all(kind_of(cell) == "text" for cell in first)
    if len(set(first)) == len(first) and (_has_empty_corner(first, later) or _numbers_above_words(first, later)):
        return True
    named, alike = [], []
    for cell, below in zip(first, zip(*later, strict=True), strict=True):
        kinds = Counter(map(kind_of, below))
        if kinds["number"] + kinds["word"] > kinds["text"]:
            kind = kind_of(cell)
            if kind == "text" or (kind == "word" and len(cell) == 1 and not kinds["word"]):
                named.append(cell)
            elif kind != "missing":
                alike.append(cell)
    if named and alike and not (counts_up(alike) and (int(alike[-1]) > 1 or first[0].lower() in ("index", "id"))):
        raise InputError(
            f"mixes names ({named[0]!r}) with values ({alike[0]!r}), so it could be a header or data. Give every "
            "column a name that is not a value, or correct the cell"
        )
    return bool(named) or (not alike and all(kind_of(cell) == "text" for cell in first))
