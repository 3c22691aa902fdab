"""Finds the table in a delimited text file: its separator, its comments and its title lines."""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, dropwhile, islice, pairwise, takewhile
from pathlib import Path
from statistics import mode

import numpy as np

from online_games.core.errors import InputError
from online_games.tables.cells import counts_up, is_text, is_tick, is_value, kind_of, value_of
from online_games.tables.header import SAMPLE_COLUMNS, SAMPLE_ROWS, Content, is_header, with_header
from online_games.tables.options import ReadOptions
from online_games.tables.separators import separator_of
from online_games.tables.sheet import Sheet

Row = tuple[int, list[str]]  # a line number, and that line's cells


def read_text_sheet(path: Path, text: str, options: ReadOptions, content: Content) -> Sheet:
    """The table with its header taken off. Rows of bare separators are still in it."""
    separator = separator_of(path, text)
    try:
        sample = _sample(text, separator)
        if not sample:
            raise InputError(f"{path}: the table is empty")
        width = _usual_width(sample)
        comment = _header_in_comment(path, text, separator, sample, options)
        start, first = _first_row(sorted(comment + sample), width, is_data=options.header is False)
        if (start, first) not in comment and len(first) == width:
            start, first = _below_title(path, text, separator, [row for row in sample if row[0] >= start], content)
        names = first if (start, first) in comment else None
        all_names = options.header or all(map(is_text, first + sample[-1][1][:1]))
        if len(first) == width - 1 and options.header is not False and options.index is not False and all_names:
            first.insert(0, "")  # R writes no header cell above the row names
        below = dropwhile(lambda row: row[0] <= start, _rows(text, separator))
        rows = below if names else chain([(start, first)], below)
        lines = array("I")
        cells = np.fromiter(_cells(path, rows, width, lines), object).reshape(-1, width)
    except csv.Error as error:
        raise InputError(
            f"{path} is not a readable CSV file: {error}. Close each quote, and write out what a ditto mark repeats"
        ) from None
    if content == "labelled" and separator != " ":
        _refuse_rows_like_comments(path, text, separator, start, width)
    used = np.flatnonzero((cells != "").any(axis=0) | bool(names)).tolist()
    sheet = Sheet(str(path), cells, np.asarray(lines), options, names)
    headed = with_header(replace(sheet, cells=cells[:, used]) if len(used) < width else sheet, content)
    if headed.header:
        return headed.without_padding()
    sheet = replace(sheet, cells=cells[:, used[0] : used[-1] + 1], header=None)  # an empty column within it stays
    above = [row for row in takewhile(lambda row: row[0] < start, _rows(text, separator)) if len(row[1]) == width]
    _refuse_doubtful_margins(sheet, above, used[0])
    return sheet


def _refuse_doubtful_margins(sheet: Sheet, rows_above: list[Row], empty_columns: int) -> None:
    """With no header to mark where the table starts, what was passed over could be a part of it."""
    advice = "put a header of names above the data"
    if any(map(is_tick, sheet.cells[:SAMPLE_ROWS].flat)) and (empty_columns or rows_above):
        raise InputError(f"{sheet.source}: its first row or column has no ticks, so it could be data or not; {advice}")
    for line, (title, *_) in rows_above:
        if title and not empty_columns and all(map(is_text, filter(None, sheet.cells[:SAMPLE_ROWS, 0]))):
            raise InputError(
                f"{sheet.source}: row {line} ({title[:40]!r}) could be a title, or a row that lacks its values. Delete "
                f"it, or {advice}"
            )


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*\n|.+", text))  # StringIO would take four bytes for each character


def _is_comment(line: str, separator: str) -> bool:
    """Whether the line starts with `# `, unless a value follows, as one does a row's name."""
    if not line.startswith(("# ", "#\n")):
        return False
    return separator == " " or not any(is_value(cell.strip(' "\n')) for cell in re.split(r"[\t;|,]", line)[1:])


def _refuse_rows_like_comments(path: Path, text: str, separator: str, start: int, width: int) -> None:
    """Among rows of text, a line that starts with `# ` and fits the table could be one of them."""
    for number, line in enumerate(_lines(text) if "\n# " in text else (), 1):
        if number > start and _is_comment(line, separator) and line.count(separator) == width - 1:
            raise InputError(
                f"{path}: row {number} ({line.strip()[:40]!r}) could be a comment or data. Delete it, or put its first "
                "cell in double quotes"
            )


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    lines = ("" if _is_comment(line, separator) else line for line in _lines(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    stripped = lru_cache(4096)(str.strip)  # equal cells share one string, which keeps a narrow file small
    end = 0
    for cells in reader:
        start, end = end + 1, reader.line_num
        if end > start and any(_lies_between_ditto_marks(cell, separator, len(cells)) for cell in cells):
            raise csv.Error(f"the lone quotes in rows {start} and {end} would make one cell of all between them")
        yield end, list(map(stripped, filter(None, cells) if separator == " " else cells))


def _lies_between_ditto_marks(cell: str, separator: str, width: int) -> bool:
    """Whether the quotes around the cell each stand alone, with whole rows from the one to the other."""
    edges = separator + "\n "
    return "\n" in cell and cell[0] in edges and cell[-1] in edges and cell.count(separator) >= max(width - 1, 1)


def _cells(path: Path, rows: Iterator[Row], width: int, lines: "array[int]") -> Iterator[str]:
    names_look_like_comments = False
    for line, cells in rows:
        if len(cells) == width:
            names_look_like_comments |= cells[0].startswith("# ") and bool(lines)
            lines.append(line)
            yield from cells
        elif any(cells) and (names_look_like_comments or not cells[0].startswith("# ")):
            raise InputError(
                f"{path}: the table is ragged: row {line} has {len(cells)} cells and others have {width}. Complete "
                "that row, or delete it"
            )


def _sample(text: str, separator: str, strict: bool = True) -> list[Row]:
    return list(islice((row for row in _rows(text, separator, strict) if any(row[1])), SAMPLE_ROWS))


def _usual_width(rows: list[Row]) -> int:
    return mode(len(cells) for _, cells in reversed(rows))  # ties go to the later rows, which are data


def _header_in_comment(path: Path, text: str, separator: str, sample: list[Row], options: ReadOptions) -> list[Row]:
    """The last comment above the data, if it has a name for each column, as NumPy's header does."""
    width = _usual_width(sample)
    data = next((line for line, cells in sample if len(cells) == width and any(map(is_value, filter(None, cells)))), 1)
    above = [row for row in enumerate(islice(_lines(text), data - 1), 1) if _is_comment(row[1], separator)]
    line, comment = above[-1] if above else (0, "")
    marks = ", " if separator == " " else separator  # NumPy writes the header as given, whatever parts the numbers
    rows = [row for mark in marks for _, row in _sample(comment.lstrip("# "), mark, strict=False)]
    if separator == " " and rows and len(rows[-1]) == width - 1 and all(len(row) != width for row in rows):
        numbers = [cells[0] for _, cells in sample]  # the # may head the rows' numbers
        heads_numbers = not abs(value_of(numbers[-1])) <= 1
        if not heads_numbers and counts_up(numbers):  # too few rows to tell an index from data
            if options.header is None and options.index is None:
                raise InputError(
                    f"{path}: row {line} ({comment.strip()[:40]!r}) could be a comment, or a header whose # stands "
                    f"above an index. If it is a header, {options.advice('index', True)}; if it is a comment, "
                    f"{options.advice('index', False)}"
                )
            heads_numbers = bool(options.header if options.index is None else options.index)
        if heads_numbers:
            rows.append(["#", *rows[-1]])
    return [(line, row) for row in rows if len(row) == width][:1]


def _first_row(rows: list[Row], width: int, is_data: bool) -> Row:
    """Skip opening lines of prose: one cell of text, or a line above the header that does not fit the table."""
    for (line, cells), (_, below) in pairwise(rows):
        filled = [cell for cell in cells if cell]
        has_bit = any(kind_of(cell) == "word" or is_tick(cell) or cell in ("0", "1") for cell in filled)
        header_follows = all(map(is_text, below[1:])) and not all(map(is_tick, below[1:] or "?"))
        padded = filled == cells[:1] and width > 1 and not has_bit
        short = len(cells) < width or (len(filled) < width - 1 and not has_bit)
        is_corner = below[0] == "" and all(map(is_text, filled))
        stray = len(filled) == 1 or cells[0].startswith("# ") or is_corner or not any(map(is_value, below))
        prose = padded or (short and header_follows) or (len(cells) != width and stray)
        if not prose or not is_text(filled[0]) or (is_data and len(cells) == width):
            return line, cells
    return rows[-1]


def _below_title(path: Path, text: str, separator: str, rows: list[Row], content: Content) -> Row:
    """The first row, or the second if the first is a title that happens to split into as many cells as the table."""
    (line, title), *below = (row for row in rows if len(row[1]) == len(rows[0][1]))
    if len(below) < 2 or len(title) == 1 or not is_text(title[0]):
        return line, title
    written = list(islice(_lines(text), line - 1, below[0][0]))
    if not _reads_as_prose(written[0], written[-1], separator):
        return line, title
    second, *later = (cells[:SAMPLE_COLUMNS] for _, cells in below)
    if isinstance(verdict := is_header(second, later, content), str):
        raise InputError(
            f"{path}: row {line} ({written[0].strip()[:40]!r}) could be the header, or a title above the header "
            f"{','.join(second)[:40]}. If it is a title, delete it; if it is the header, put each name in double quotes"
        )
    return below[0] if verdict else (line, title)


def _reads_as_prose(line: str, next_line: str, separator: str) -> bool:
    """Whether the line is spaced unlike the table, is in sentence case, or has a year in its last cell alone."""
    if line.startswith('"'):
        return False
    if separator == " ":
        return bool(re.fullmatch(r"[A-Z]\w+[,:]?( [a-z]{2,},?)+\s*|.*([,:] .*| (19|20)\d\d\s*)", line.rstrip()))
    years = [bool(re.search(r"\w (19|20)\d\d\b", cell)) for cell in line.split(separator)]
    return (f"{separator} " in line and f"{separator} " not in next_line) or (years[-1] and not any(years[:-1]))
