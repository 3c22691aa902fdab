"""Rows that may not be data: empty ones, and totals or averages."""

import re
from collections.abc import Callable, Collection, Iterable

import numpy as np

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.tables.cells import is_text, is_tick, kind_of, value_of
from online_games.tables.labels import name_columns
from online_games.tables.sheet import Sheet

_SUMMARY = re.compile(
    r"\W*((grand|column|overall|sub)[ -]?)?"
    r"(totals?|sums?|averages?|avg|means?|median|overall|summe|gesamt|mittelwert|moyenne|promedio)\b",
    re.IGNORECASE,
)
# These words may be rows' names too, so they count only beside a summary.
_STATISTIC = re.compile(r"(min(imum)?|max(imum)?|std|st\.? ?dev|sd|var(iance)?|count|all)\W*", re.IGNORECASE)
_MEANINGS: dict[str, Callable[[Array], float]] = {
    "total|sum|gesamt|overall": np.sum,
    "average|avg|mean|mittelwert|moyenne|promedio|overall": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
}
_ROUNDING = 0.005


def may_name_summary(cell: str) -> bool:
    return bool(_SUMMARY.match(cell) or _STATISTIC.fullmatch(cell))


def is_summary_name(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell.rstrip(":")))


def without_empty_rows(sheet: Sheet) -> Sheet:
    """Leaves out rows of bare separators. Among unnamed rows of ticks one could hold zeros, and is refused."""
    empty = np.asarray(sheet.blanks().all(axis=1))
    if sheet.is_array or sheet.row_names or not empty.any():  # a row that has a name is there, and lacks its values
        return sheet
    if sheet.holds_ticks():
        raise InputError(
            f"{sheet.source}: row {sheet.lines[empty.argmax()]} is empty, so it could be a spacer or a row with no "
            "ticks. Delete it, or give each row a name, or write the table with 0 and 1"
        )
    return sheet.with_rows(~empty)


def sums_up(name: str, columns: Iterable[Array], row: int, end: int) -> bool:
    """Whether this row has, in half of its numbers or more, what its name says of the rows before `end`."""
    statistics = [of for words, of in _MEANINGS.items() if re.search(words, name, re.IGNORECASE)]
    matches = []
    for cells in columns:
        numbers = np.array([1 if is_tick(cell) else value_of(cell) for cell in map(str, cells)])
        if len(above := numbers[:end][~np.isnan(numbers[:end])]) and not np.isnan(numbers[row]):
            matches.append(any(np.isclose([of(above) for of in statistics], numbers[row], 1e-3, _ROUNDING)))
    return 0 < len(matches) <= 2 * matches.count(True)


def summary_in_doubt(source: str, line: int, name: str) -> InputError:
    return InputError(
        f"{source}: row {line} ({name[:40]!r}) could be a summary or data. If it is a summary, delete it; if it is "
        "data, rename it"
    )


def without_summaries(sheet: Sheet, bits: bool = False, point_names: Collection[str] = ()) -> Sheet:
    """Leave out closing rows such as Total, if their numbers agree. Call it before `ignore`, which can hide names."""
    named = [column for column in name_columns(sheet) if sheet.columns[column] not in sheet.options.ignored]
    places = [*sheet.cells.T[:2], *(sheet.cells[:, column] for column in named)] if sheet.is_text else []
    labels = [next(filter(is_text, row), "") for row in zip(*filter(None, [sheet.row_names]), *places, strict=True)]
    if known := {name.casefold() for name in point_names}:
        labels = ["" if label.casefold() in known else label for label in labels]
    end = len(labels)
    while end and may_name_summary(labels[end - 1]):
        if bits and _is_hypothesis(sheet, end - 1, bool(_SUMMARY.match(labels[end - 1]))):
            break
        end -= 1
    if not end:  # such words are this table's names
        return sheet
    summaries = [row for row in range(end if bits else 0, len(labels)) if _SUMMARY.match(labels[row])]
    for row in summaries:
        if row < end or not sums_up(labels[row], sheet.cells.T, row, end):
            raise summary_in_doubt(sheet.source, sheet.lines[row], labels[row])
    if end < len(labels) and not summaries and sums_up(labels[-1], sheet.cells.T, -1, end):
        raise summary_in_doubt(sheet.source, sheet.lines[-1], labels[-1])
    return sheet.with_rows(slice(end)) if summaries else sheet


def refuse_unlabelled_summary(sheet: Sheet, losses: Array) -> None:
    """Refuses a last row of losses that is the mean or the sum of the others, unless it has a number or a date."""
    above, last, names = losses[:-1], losses[-1], sheet.row_names or [""]
    if sheet.is_array or len(above) < 2 or len(last) < 2 or re.search(r"\d", names[-1]) or np.isin(last, (0, 1)).all():
        return
    if names[-1] == "" != names[0] or (len(above) >= 3 and np.ptp(above, axis=0).max() >= 10 * _ROUNDING):
        for name, summary in (("average", above.mean(axis=0)), ("total", above.sum(axis=0))):
            if np.abs(last - summary).max() <= _ROUNDING:
                raise InputError(
                    f"{sheet.source}: row {sheet.lines[-1]} is the {name} of the rows above it. If it is no round, "
                    "delete it; if it is one, number the rows in a first column headed `round`"
                )


def _is_hypothesis(sheet: Sheet, row: int, named_as_summary: bool) -> bool:
    """Whether the row has a bit wherever the rows above have bits, and is not just their sum."""
    values = sheet.with_rows(slice(row + 1)).numbers()
    is_bit = (values == 0) | (values == 1) | (values == -1)
    binary = is_bit[:row].all(axis=0)
    if not binary.any():  # ticks, which a summary would count
        return not any(kind_of(str(cell)) == "number" for cell in sheet.cells[row, 1:])
    is_sum = named_as_summary and (values[:row].sum(axis=0) == values[row])[binary].all()
    return bool(is_bit[row, binary].all() and not is_sum)
