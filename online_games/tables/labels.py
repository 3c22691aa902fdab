"""Whether a table starts with columns that label its rows: an index, names, or both."""

import re
from itertools import pairwise

from online_games.core.errors import InputError
from online_games.tables.cells import (
    counts_up,
    is_spoilt_number,
    is_tick,
    is_unreadable_value,
    kind_of,
    may_be_number,
    value_of,
)
from online_games.tables.sheet import Sheet

_INDEX_HEADERS = ("", "index", "id", "unnamed: 0")
_COUNTER_HEADERS = ("round", "row", "step", "time", "#")
_NAME_HEADERS = ("name", "names", "hypothesis")
_LABEL_WORDS = {"name", "id", "label", "t", "date", "datetime", "timestamp", "day", "week", "month", "year", "period"}
_LABEL_WORDS |= {"round", "step", "trial", "epoch", "iteration"}


def with_chosen_columns(sheet: Sheet) -> Sheet:
    """Follow `ignore` and `index`. Both speak of the table as the user sees it, so neither shifts the other."""
    sheet = sheet.without_ignored()
    return sheet.with_first_column_as_names() if sheet.options.index and sheet.has_first_column else sheet


def without_row_labels(sheet: Sheet, names: bool = True, bits: bool = False) -> Sheet:
    """Take an index off the front of the sheet, and then a column of names."""
    if sheet.options.index is False or sheet.is_array:
        return sheet
    if len(sheet.columns) > 1 and not sheet.options.index and _starts_with_index(sheet, bits):
        sheet = sheet.with_first_column_as_names()
    if names and len(sheet.columns) > 1 and (_starts_with_numbered_names(sheet) or _starts_with_names(sheet)):
        sheet = sheet.with_first_column_as_names()
    return sheet


def without_point_labels(sheet: Sheet) -> Sheet:
    """The same for a table of features, where any column of numbers could be data: only its header says otherwise."""
    if sheet.options.index is not None or sheet.is_array:
        return sheet
    if len(sheet.columns) > 1 and _heading(sheet) in (*_INDEX_HEADERS, "name", "point"):
        cells = _first_column(sheet)
        if any(kind_of(cell) == "number" and value_of(cell) % 1 for cell in cells):
            _warn_left_out(sheet, cells[0])
        sheet = sheet.with_first_column_as_names()
    if len(sheet.columns) > 1 and _starts_with_names(sheet):
        return sheet.with_first_column_as_names()
    if len(sheet.columns) > 1 and not sheet.has_header and len(sheet.cells) > 2 and counts_up(_first_column(sheet)):
        _warn_taken_in(sheet)
    return sheet


def _first_column(sheet: Sheet) -> list[str]:
    """Whole numbers are written alike, since a DataFrame of floats turns 3 into 3.0."""
    return [str(cell).removesuffix(".0") for cell in sheet.cells[:, 0]]


def _heading(sheet: Sheet) -> str | None:
    return sheet.columns[0].lower() if sheet.has_header else None


def _is_headed_as_labels(sheet: Sheet) -> bool:
    heading = _heading(sheet)
    if heading is None:
        return False
    last_word = re.split(r"[\W_]+", heading)[-1]
    return heading in (*_INDEX_HEADERS, *_COUNTER_HEADERS, *_NAME_HEADERS) or last_word in _LABEL_WORDS


def _could_be_data(cells: list[str]) -> bool:
    values = [cell for cell in cells if cell not in ("", "nan")]
    return bool(values) and all(abs(value_of(cell)) <= 1 for cell in values)


def _starts_with_index(sheet: Sheet, bits: bool) -> bool:
    cells, heading = _first_column(sheet), _heading(sheet)
    distinct = len(set(cells)) == len(cells)
    if heading in _INDEX_HEADERS:
        is_index = distinct or heading in ("", "unnamed: 0")
        has_ticks = any(cells) and all(map(is_tick, filter(None, cells)))
        if is_index and (has_ticks or _could_be_data(cells)) and not counts_up(cells):
            _warn_left_out(sheet, cells[0])
        elif not is_index and _could_be_data(cells):
            _warn_taken_in(sheet)
        return is_index
    if not counts_up(cells):
        rises = len(cells) > 2 and all(value_of(a) < value_of(b) for a, b in pairwise(cells))
        if (rises or heading in _NAME_HEADERS) and _is_headed_as_labels(sheet) and _could_be_data(cells):
            _warn_taken_in(sheet)
        return False
    if int(cells[-1]) > 1:
        if sheet.has_header and not _is_headed_as_labels(sheet):
            _warn_left_out(sheet, cells[-1])
        return True
    if cells == ["0", "1"] and list(sheet.cells[:, 0]) == cells and not sheet.has_header and sheet.has_first_column:
        raise InputError(
            f"{sheet.source}: the first column reads 0,1, which could be an index or data. If it is an index, "
            f"{sheet.advice('index', True)}; if it is data, {sheet.advice('index', False)}"
        )
    if heading in _COUNTER_HEADERS and bits:
        _warn_left_out(sheet, cells[-1])
    elif heading not in _COUNTER_HEADERS and not bits and _is_headed_as_labels(sheet):
        _warn_taken_in(sheet)
    return heading in _COUNTER_HEADERS


def _starts_with_numbered_names(sheet: Sheet) -> bool:
    """Whole numbers that cannot be data, under a header such as `name`, `round` or `date`."""
    if not _is_headed_as_labels(sheet):
        return False
    cells = _first_column(sheet)
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells) or _could_be_data(cells):
        return False
    if _heading(sheet) in _NAME_HEADERS:
        return True
    if len(set(cells)) < len(cells):
        return False
    gaps = [row for row in range(1, len(cells)) if int(cells[row]) != int(cells[row - 1]) + 1]
    if gaps and sheet.options.index is None:
        sheet.warn(
            f"{sheet.column_name(0)} goes from {cells[gaps[0] - 1]} to {cells[gaps[0]]} at row {sheet.lines[gaps[0]]}. "
            f"The rows are read as they stand; if none is missing, {_to_confirm(sheet)}"
        )
    return True


def _starts_with_names(sheet: Sheet) -> bool:
    """Mostly text, unless it looks like data that we cannot read: WAHR and FALSCH, percentages, #DIV/0!"""
    if sheet.cells.dtype != object:
        return False
    cells = list(sheet.cells[:, 0])
    kinds = [kind_of(cell) for cell in cells]
    if _heading(sheet) in _NAME_HEADERS:
        return "text" in kinds
    two_valued = len(set(cells)) <= 2 and len(set(cells)) < len(cells)
    has_data = any(
        abs(value_of(c)) <= 1 if k == "number" else is_spoilt_number(c) for c, k in zip(cells, kinds, strict=True)
    )
    ticked = all(map(is_tick, filter(None, cells))) and any(not c or is_tick(c) for c in sheet.cells[0, 1:])
    if 2 * kinds.count("text") <= len(kinds) or two_valued or has_data or ticked:
        return False
    if not _is_headed_as_labels(sheet):
        doubtful = [cell for cell in cells if _is_doubtful_name(cell)]
        if doubtful or 4 * len(set(cells)) <= 3 * len(cells):  # names that repeat this much may be categories
            _warn_left_out(sheet, (doubtful or cells)[0])
    return True


def _is_doubtful_name(cell: str) -> bool:
    if len(cell) == 1 and cell.isalpha():
        return False
    return kind_of(cell) != "text" or is_unreadable_value(cell) or may_be_number(cell)


def _to_confirm(sheet: Sheet) -> str:
    if sheet.has_first_column:
        return sheet.advice("index", True)
    return sheet.advice("ignore", [*sheet.options.ignored, sheet.columns[0]])


def _warn_left_out(sheet: Sheet, cell: str) -> None:
    sheet.warn(
        f"{sheet.column_name(0)}, which holds {cell[:40]!r}, is taken for the rows' names. If that is right, "
        f"{_to_confirm(sheet)}; if it is data, {sheet.advice('index', False)}"
    )


def _warn_taken_in(sheet: Sheet) -> None:
    sheet.warn(
        f"{sheet.column_name(0)} is taken for data. If that is right, {sheet.advice('index', False)}; if it names the "
        f"rows, {_to_confirm(sheet)}"
    )
