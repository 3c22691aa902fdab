"""Rows that may not be data: empty ones, and totals or averages."""

import re
from collections.abc import Collection

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.tables.cells import is_text, kind_of
from online_games.tables.labels import name_columns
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


def is_summary_name(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell.rstrip(":")))


def without_empty_rows(sheet: Sheet, ticks: bool = False, quiet: bool = False) -> Sheet:
    """With `ticks`, such a row stays in a table of nothing but ticks."""
    empty = np.asarray(sheet.blanks().all(axis=1))
    if sheet.is_array or sheet.row_names or not empty.any():  # a row that has a name is there, and lacks its values
        return sheet
    kept = sheet if ticks and sheet.holds_ticks() else sheet.with_rows(~empty)
    if not quiet:
        others = f", like {empty.sum() - 1} more," if empty.sum() > 1 else ""
        outcome = "taken for a row with no ticks" if kept is sheet else "left out; fill in its values, or delete it"
        sheet.warn(f"row {sheet.lines[empty.argmax()]}{others} is empty and {outcome}")
    return kept


def without_summaries(sheet: Sheet, bits: bool = False, point_names: Collection[str] = ()) -> Sheet:
    """Leave out closing rows such as Total and Average. It comes before `ignore`, which could hide their labels."""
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
    if not bits and not any(map(_SUMMARY.match, labels[end:])):
        end = len(labels)
    doubtful = [row for row in range(end - 1 if bits else 0, end) if _SUMMARY.match(labels[row])]
    if not bits and _STATISTIC.fullmatch(labels[end - 1]):
        doubtful.append(end - 1)
    for row in [*doubtful[:1], *range(end, len(labels))]:
        taken = (
            "data; if it is a summary, delete it" if row < end else "a summary and left out; if it is data, rename it"
        )
        sheet.warn(f"row {sheet.lines[row]} ({labels[row][:40]!r}) is taken for {taken}")
    return sheet.with_rows(slice(end))


def warn_of_unlabelled_summary(sheet: Sheet, losses: Array) -> None:
    """The last row of losses may be the mean or the sum of the others, whatever it is called."""
    if sheet.is_array or len(losses) < 3 or losses.shape[1] < 2:
        return
    above, last = losses[:-1], losses[-1]
    has_no_name = sheet.row_names is not None and sheet.row_names[-1] == "" != sheet.row_names[0]
    if has_no_name or (len(above) >= 3 and np.ptp(above, axis=0).max() >= 10 * _ROUNDING):
        for name, summary in (("average", above.mean(axis=0)), ("total", above.sum(axis=0))):
            if np.abs(last - summary).max() <= _ROUNDING:
                sheet.warn(f"row {sheet.lines[-1]} is the {name} of the rows above it; if it is not a round, delete it")


def _is_hypothesis(sheet: Sheet, row: int, named_as_summary: bool) -> bool:
    """Whether the row has a bit wherever the rows above have bits, and is not just their sum."""
    values = sheet.with_rows(slice(row + 1)).numbers()
    is_bit = (values == 0) | (values == 1) | (values == -1)
    binary = is_bit[:row].all(axis=0)
    if not binary.any():  # ticks, which a summary would count
        return not any(kind_of(str(cell)) == "number" for cell in sheet.cells[row, 1:])
    is_sum = named_as_summary and (values[:row].sum(axis=0) == values[row])[binary].all()
    return bool(is_bit[row, binary].all() and not is_sum)
