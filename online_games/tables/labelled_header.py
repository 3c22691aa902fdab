"""Whether the first row of labelled data is a header. Its columns may hold text, so text alone shows nothing."""

import re
from collections.abc import Sequence

from online_games.tables.cells import MISSING, counts_up, distinct, kind_of

LABEL_HEADING = re.compile(r"labels?|class|target", re.IGNORECASE)
_SAMPLE_ROWS = 200


def heads_labelled_rows(first: Sequence[str], columns: Sequence[Sequence[str]]) -> bool | str:
    """Whether `first` is a header for the `columns` below it, or else the reason for doubt."""
    names: list[str] = []  # text above numbers
    numbers: list[str] = []  # numbers above numbers
    new: list[str] = []  # above categories, and not one of them
    recurs = 0
    for cell, below in zip(first, columns, strict=True):
        if cell.lower() in MISSING:
            continue
        sample = [other for other in below[:_SAMPLE_ROWS] if kind_of(other) != "missing"]
        above_numbers = 2 * sum(map(_is_figure, sample)) >= len(sample) > 0
        if _is_figure(cell) and above_numbers:
            numbers.append(cell)
        elif cell in below:
            recurs += 1
        elif (above_numbers and kind_of(cell) != "missing") or LABEL_HEADING.fullmatch(cell):
            names.append(cell)
        elif sample and 3 * len(set(sample)) <= 2 * len(sample):
            new.append(cell)
    counted = len(numbers) > 1 and counts_up(numbers) and distinct(first)
    if names and not numbers and recurs > len(names) + len(new):
        return f"mixes names ({names[0]!r}) with values of later rows, so it could be a header"
    if names:
        mixed = numbers and not counted and not (numbers == ["0"] and "0" not in columns[first.index("0")])
        return f"mixes names ({names[0]!r}) with values ({numbers[0]!r}), so it could be a header" if mixed else True
    if counted and numbers[0] == "0":  # as pandas numbers the columns
        unlike_data = any(cell not in below for cell, below in zip(first, columns, strict=True))
        if not recurs and (first[0] == "" or len(numbers) > 3 or (unlike_data and new)):
            return True
        return False if recurs else f"reads {','.join(first)[:40]}, which could be a header of numbers"
    if counted and len(numbers) == len(first) > 2 and first[-1] not in columns[-1]:
        return f"reads {','.join(first)[:40]}, which could be a header of numbers"
    if numbers or recurs:
        doubt = new and (not recurs if numbers else len(new) > len(first) / 2) and distinct(first)
        return f"holds {new[0]!r}, which no later row does, so it could be a header" if doubt else False
    return bool(new and distinct(first)) or "holds only text, like the rows below, so it could be a header"


def _is_figure(cell: str) -> bool:
    """A number, or digits without letters, such as a date or a percentage."""
    return kind_of(cell) == "number" or (any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell)))
