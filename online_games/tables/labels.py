"""Which columns label a table's rows: an index, names, or both."""

import re
from itertools import pairwise

from online_games.core.errors import InputError
from online_games.tables.cells import (
    count_distinct,
    counts_up,
    distinct,
    is_doubtful_name,
    is_text,
    is_tick,
    is_unreadable_value,
    mostly_names,
    value_of,
)
from online_games.tables.sheet import Sheet

_INDEX = re.compile(r"|index|id|unnamed: 0")
_COUNTER = re.compile(r"round|row|step|time|#")
_NAME = re.compile(r"names?|hypothesis")
_POINT = re.compile(rf"{_INDEX.pattern}|name|point")
_LABEL = re.compile(
    rf"{_INDEX.pattern}|{_COUNTER.pattern}|{_NAME.pattern}|(.*[\W_])?"
    r"(name|id|label|t|no\.?|nr\.?|number|obs|date|datetime|timestamp|day|week|month|year"
    r"|period|round|step|trial|epoch|iteration)"
)


def without_index(sheet: Sheet, bits: bool = False) -> Sheet:
    """Takes out a first column that counts up past 1, or is headed `index`, `id` or nothing."""
    if sheet.options.index is not None or sheet.is_array or len(sheet.columns) == 1:
        return sheet
    cells = sheet.column(0)
    if _is_headed(sheet, _INDEX):
        is_index = sheet.columns[0].lower() not in ("index", "id") or distinct(cells)
        doubt = (_could_be_data(cells) or (is_index and _are_ticks(cells))) and not counts_up(cells)
    elif not counts_up(cells):
        rises = len(cells) > 2 and all(value_of(a) < value_of(b) for a, b in pairwise(cells))
        is_index = False
        doubt = (rises or _is_headed(sheet, _NAME)) and _is_headed(sheet, _LABEL) and _could_be_data(cells)
    elif int(cells[-1]) > 1:
        is_index, doubt = True, bool(sheet.header) and not _is_headed(sheet, _LABEL)
    elif list(sheet.cells[:, 0]) == ["0", "1"] and not sheet.header and sheet.has_first_column:
        raise _in_doubt(sheet, "0,1")
    else:
        is_index = _is_headed(sheet, _COUNTER)
        doubt = bits if is_index else not bits and _is_headed(sheet, _LABEL)
    if doubt:
        raise _in_doubt(sheet, cells[-1])
    return sheet.with_names_from(0) if is_index else sheet


def without_names(sheet: Sheet, numbered: bool = True) -> Sheet:
    """Takes out a column of row names. With `numbered`, whole numbers under a header such as `round` count too."""
    if sheet.options.index is False or sheet.is_array or len(sheet.columns) == 1:
        return sheet
    if (first := _names_in(sheet, 0)) is not False:
        if isinstance(first, str):
            raise _in_doubt(sheet, first)
        return sheet.with_names_from(0)
    columns = range(1 if sheet.row_names else len(sheet.columns)) if numbered else ()
    if (column := next((column for column in columns if _holds_numbered_names(sheet, column)), None)) is not None:
        sheet = sheet.with_names_from(column)
    found = name_columns(sheet)  # beside names, a second column of text is more likely data that cannot be read
    if len(found) == 1 and isinstance(doubt := _names_in(sheet, found[0]), str):
        raise _in_doubt(sheet, doubt, found[0])
    return sheet.with_names_from(found[0]) if len(found) == 1 else sheet


def without_point_labels(sheet: Sheet) -> Sheet:
    """Takes out the row names of a table of features, where only its header can show that numbers are names."""
    if sheet.options.index is not None or sheet.is_array or len(sheet.columns) == 1:
        return sheet
    column = next((column for column in range(len(sheet.columns)) if _is_headed(sheet, _POINT, column)), None)
    cells = sheet.column(column or 0)
    has_fractions = column == 0 and any(value_of(cell) % 1 > 0 for cell in cells)
    if has_fractions or (not sheet.header and len(cells) > 2 and counts_up(cells)):
        raise _in_doubt(sheet, cells[0])
    if column == 0 or (column and not sheet.row_names and all(map(str.isdecimal, cells)) and distinct(cells)):
        sheet = sheet.with_names_from(column)
    return without_names(sheet, numbered=False)


def name_columns(sheet: Sheet) -> list[int]:
    """The columns of names, wherever they stand. One cell of text may be a slip, unless its header says otherwise."""
    columns = range(len(sheet.columns)) if sheet.is_text else ()
    likely = (
        c for c in columns if _is_headed(sheet, _LABEL, c) or (len(sheet.cells) > 1 and is_text(sheet.cells[0, c]))
    )
    return [c for c in likely if (found := _names_in(sheet, c)) is True or (found and _are_words(sheet.column(c)))]


def _are_words(cells: list[str]) -> bool:
    return distinct(cells) and 2 * sum(c[:1].isalpha() and not is_unreadable_value(c) for c in cells) > len(cells)


def _is_headed(sheet: Sheet, heading: re.Pattern[str], column: int = 0) -> bool:
    return bool(sheet.header and heading.fullmatch(sheet.header[column].lower()))


def _could_be_data(cells: list[str]) -> bool:
    return any(cells) and all(abs(value_of(cell)) <= 1 for cell in cells if cell not in ("", "nan"))


def _are_ticks(cells: list[str]) -> bool:
    return any(cells) and all(map(is_tick, filter(None, cells)))


def _names_in(sheet: Sheet, column: int) -> bool | str:
    """Whether the column holds names in text. If they could be data too, a cell that shows it."""
    cells = sheet.column(column)
    if _is_headed(sheet, _NAME, column):
        return any(map(is_text, cells))
    among_ticks = _are_ticks(cells) and (column or any(not cell or is_tick(cell) for cell in sheet.cells[0, 1:]))
    if among_ticks or not mostly_names(cells):
        return False
    if _is_headed(sheet, _LABEL, column):
        return True
    may_be_categories = 4 * count_distinct(cells) <= 3 * len(cells)
    return next(filter(is_doubtful_name, cells), cells[0] if may_be_categories else True)


def _holds_numbered_names(sheet: Sheet, column: int) -> bool:
    cells = sheet.column(column) if _is_headed(sheet, _LABEL, column) else [""]
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells) or _could_be_data(cells):
        return False
    return _is_headed(sheet, _NAME, column) or distinct(cells)


def _in_doubt(sheet: Sheet, cell: str, column: int = 0) -> InputError:
    ignoring = sheet.advice("ignore", [*sheet.options.ignored, sheet.columns[column]])
    confirm = sheet.advice("index", True) if sheet.has_first_column and not column else ignoring
    return InputError(
        f"{sheet.source}: {sheet.column_name(column)}, which holds {cell[:40]!r}, could be the rows' names or data. If "
        f"it names the rows, {confirm}; if it is data, {sheet.advice('index', False)}"
    )
