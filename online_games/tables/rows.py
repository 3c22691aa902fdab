"""Rows that may not be data: empty ones, and totals or averages."""

import re
from collections.abc import Collection

import numpy as np

from online_games.tables.cells import kind_of, value_of
from online_games.tables.sheet import Sheet

_SUMMARY = re.compile(
    r"\W*((grand|column|overall|sub)[ -]?)?"
    r"(totals?|sums?|averages?|avg|means?|median|overall|summe|gesamt|mittelwert|moyenne|promedio)\b",
    re.IGNORECASE,
)
# These may be names too, so they count only beside a summary.
_STATISTIC = re.compile(r"(min(imum)?|max(imum)?|std|st\.? ?dev|sd|var(iance)?|count|all)\W*", re.IGNORECASE)
_ROUNDING = 0.005


def may_name_summary(cell: str) -> bool:
    return bool(_SUMMARY.match(cell) or _STATISTIC.fullmatch(cell))


def without_empty_rows(sheet: Sheet, warn: bool = True) -> Sheet:
    empty = sheet.blanks().all(axis=1)
    if sheet.is_array or sheet.row_names or not empty.any():  # a row that has a name is there, and lacks its values
        return sheet
    kept = sheet.with_rows(np.flatnonzero(~empty))
    if warn:
        warn_of_empty_rows(sheet, "left out; fill in missing values, or delete the row")
    return kept


def warn_of_empty_rows(sheet: Sheet, outcome: str) -> None:
    empty = np.flatnonzero(sheet.blanks().all(axis=1))
    if len(empty):
        others = f", like {len(empty) - 1} more," if len(empty) > 1 else ""
        sheet.warn(f"row {sheet.lines[empty[0]]}{others} is empty and {outcome}")


def without_summaries(sheet: Sheet, bits: bool = False, point_names: Collection[str] = ()) -> Sheet:
    """Leave out closing rows such as Total and Average. It comes before `ignore`, which could hide their labels."""
    if sheet.cells.dtype != object and not sheet.row_names:
        return sheet
    known = {name.casefold() for name in point_names}
    labels = ["" if label.casefold() in known else label for label in _labels(sheet)]
    is_summary = {label: bool(_SUMMARY.match(label)) for label in set(labels)}
    end = len(labels)
    while end and (is_summary[labels[end - 1]] or _STATISTIC.fullmatch(labels[end - 1])):
        if bits and _is_hypothesis(sheet, end - 1, is_summary[labels[end - 1]]):
            break
        end -= 1
    if not end:  # such words are this table's names
        return sheet
    if not bits and not any(is_summary[label] for label in labels[end:]):
        end = len(labels)
    doubtful = [row for row in range(end) if is_summary[labels[row]] and (not bits or row == end - 1)]
    if not bits and _STATISTIC.fullmatch(labels[end - 1]):
        doubtful.append(end - 1)
    if doubtful:
        place = f"row {sheet.lines[doubtful[0]]} ({labels[doubtful[0]][:40]!r})"
        sheet.warn(f"{place} is taken for data; if it is a summary, delete it")
    for row in range(end, len(labels)):
        place = f"row {sheet.lines[row]} ({labels[row][:40]!r})"
        sheet.warn(f"{place} is taken for a summary and left out; if it is data, rename it")
    return sheet if end == len(labels) else sheet.with_rows(range(end))


def warn_of_unlabelled_summary(sheet: Sheet) -> None:
    """The last row of losses may be the mean or the sum of the others, whatever it is called."""
    if sheet.is_array or len(sheet.cells) < 3 or sheet.cells.shape[1] < 2:
        return
    losses = np.asarray(sheet.numbers(), float)
    above, last = losses[:-1], losses[-1]
    has_no_name = sheet.row_names is not None and sheet.row_names[-1] == "" != sheet.row_names[0]
    if not has_no_name and (len(above) < 3 or np.ptp(above, axis=0).max() < 10 * _ROUNDING):
        return
    for name, summary in (("average", above.mean(axis=0)), ("total", above.sum(axis=0))):
        if np.abs(last - summary).max() <= _ROUNDING:
            sheet.warn(f"row {sheet.lines[-1]} is the {name} of the rows above it; if it is not a round, delete it")
            return


def _labels(sheet: Sheet) -> list[str]:
    """Each row's first text, in its name or its first two cells."""
    leading = sheet.cells[:, :2].tolist() if sheet.cells.dtype == object else [[]] * len(sheet.cells)
    rows = [[name, *cells] for name, cells in zip(sheet.row_names or [""] * len(leading), leading, strict=True)]
    texts = {cell for cell in {cell for row in rows for cell in row} if not cell[:1].isdigit()}
    texts = {cell for cell in texts if kind_of(cell) == "text"}
    return [next((cell for cell in row if cell in texts), "") for row in rows]


def _is_hypothesis(sheet: Sheet, row: int, named_as_summary: bool) -> bool:
    """Whether the row has a bit wherever the rows above have bits, and is not just their sum."""
    values = np.array([[value_of(str(cell)) for cell in cells] for cells in sheet.cells[: row + 1]])
    is_bit = np.isin(values, (-1, 0, 1))
    binary = is_bit[:row].all(axis=0)
    if not binary.any():  # ticks, which a summary would count
        return not any(kind_of(str(cell)) == "number" for cell in sheet.cells[row, 1:])
    is_sum = named_as_summary and (values[:row, binary].sum(axis=0) == values[row, binary]).all()
    return bool(is_bit[row, binary].all() and not is_sum)
