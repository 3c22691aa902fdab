"""Whether a column of features holds numbers or text, and its values."""

import math
import re
from collections import Counter
from collections.abc import Sequence, Sized
from contextlib import suppress
from typing import Any

import numpy as np

from online_games.core.numeric.arrays import Array, objects
from online_games.tables.cells import MISSING, THOUSANDS, is_unreadable_value, kind_of, value_of
from online_games.tables.labelled.spelling import BOOLS, DITTO_MARKS, DRESSED_NUMBER, WITH_UNIT, look_alikes, text_of
from online_games.tables.labelled.table import Table
from online_games.tables.labelled.values import NUMBERS, as_text, is_null, numbers_or_text

_PLAIN_DIGITS = re.compile(r"[0-9.eE+-]*")
_FEW_TEXTS = 20  # a feature with more values may be free text, so its letter case is kept
_CODE = re.compile(r"..?|((.)\2)+")  # case may matter in these, as in the grade `b` or the genotype `AaBb`
_SHORT_WORDS = ("no", "ok", "on", "up")
_MOST_MARKS = 3  # up to this many words among measurements, however frequent, are taken to mark missing values
_MOST_SLIPS = 0.1  # a larger share of text among numbers makes a column of categories, such as 2, 3, 4 and `more`


def feature_values(table: Table, column: int) -> Array:
    """float64 with NaN where a value is missing, or else objects: text, and None where it is missing."""
    cells = table.cells[column]
    if cells.dtype != object:
        return _finite(table, column, cells.astype(float))
    if column in table.written_columns and _PLAIN_DIGITS.fullmatch("".join(cells)):
        with suppress(ValueError):  # most columns are plain numbers, which need no look at each cell
            return _finite(table, column, cells.astype(float))
    for kind in () if column in table.written_columns else dict.fromkeys(map(type, cells)):
        if issubclass(kind, Sized) and not issubclass(kind, str | bytes | np.generic):
            row = list(map(type, cells)).index(kind)
            raise table.error_at(row, column, "is not one number or one text. Give each feature a column of its own")
    if column in table.typed_columns:
        values = numbers_or_text(cells)
        return values if values.dtype == object else _finite(table, column, values)
    counts = Counter(cells.tolist())
    if holds_numbers(table, column, counts):
        numbers = {cell: _number(cell) for cell in counts}
        return _finite(table, column, np.fromiter(map(numbers.__getitem__, cells), float, len(cells)))
    if table.is_frame:  # pandas has said what is missing
        return as_text(cells)
    texts = {cell: str(cell) for cell in counts if not _is_missing(cell)}
    if column in table.written_columns:
        texts = written_texts(table, column, Counter({cell: counts[cell] for cell in texts}), are_labels=False)
    return objects(map(texts.get, cells))


def own_values(table: Table, column: int, values: Array) -> Array | None:
    """The column as the user's objects hold it, if `values` has other types and was not read from strings."""
    cells = table.cells[column]
    if cells.dtype != object:
        return None if cells.dtype == np.float64 else cells.copy()
    if column in table.written_columns:
        return None
    if column not in table.typed_columns:
        cells = objects(None if is_null(value) else cell for cell, value in zip(cells, values, strict=True))
    kinds = set(map(type, cells)) - {type(None)}
    is_plain = kinds <= {str} if values.dtype == object else kinds <= {float} or any(issubclass(k, str) for k in kinds)
    suspects = cells if values.dtype == object else cells[np.isnan(values)]  # a NaN of the user's is kept
    return None if is_plain and not any(cell is not None and is_null(cell) for cell in suspects) else cells


def written_texts(table: Table, column: int, counts: Counter[str], are_labels: bool) -> dict[str, str]:
    """What each of a file's cells means. A class or a category that is spelt in several ways takes its commonest."""
    texts, are_few = {cell: text_of(cell) for cell in counts}, len(counts) <= _FEW_TEXTS
    are_bits = all(kind_of(cell) == "word" for cell in counts)
    for group in look_alikes(counts):
        if all(cell.startswith("'") and not cell.endswith("'") for cell in group):
            texts |= {cell: cell[1:] for cell in group}
        elif are_few or (are_labels and len(group[0]) > 1):  # not free text, nor an alphabet in both its cases
            if _CODE.fullmatch(group[0].lower()) and group[0].lower() not in _SHORT_WORDS and not are_bits:
                raise table.error_at(
                    table.cells[column].tolist().index(group[1]),
                    column,
                    f"could be {group[0]!r} in another letter case, or a code of its own. Spell them alike, or to keep "
                    "them apart, put an apostrophe before each",
                )
            texts |= dict.fromkeys(group, texts[max(sorted(group), key=counts.__getitem__)])
    return texts


def holds_numbers(table: Table, column: int, counts: Counter[Any]) -> bool:
    """Whether the column holds numbers. Raises where a few typos, or a format we cannot read, would make it text."""
    for mark in (cell for cell in counts if column in table.written_columns and cell.lower() in DITTO_MARKS):
        advice = "is a ditto mark. Write out what it repeats, or if it is text, put an apostrophe before it"
        raise table.error_at(table.cells[column].tolist().index(mark), column, advice)
    kinds = {cell: _kind(cell) for cell in counts}
    numbers = sum(counts[cell] for cell in counts if kinds[cell] == "number")
    texts = [cell for cell in counts if kinds[cell] == "text"]
    if not texts:
        return numbers > 0 or all(map(_is_missing, counts))
    are_dressed = all(DRESSED_NUMBER.fullmatch(str(c)) or (numbers and is_unreadable_value(str(c))) for c in texts)
    units = {match and match[1] for match in map(WITH_UNIT.fullmatch, map(str, texts))}
    have_one_unit = len(texts) > 10 and len(units) == 1 and None not in units
    figures = [_number(cell) for cell in counts if kinds[cell] == "number"]
    are_marks = len(texts) <= _MOST_MARKS and (len(figures) > 10 or sum(figure % 1 > 0 for figure in figures) > 2)
    if are_dressed or have_one_unit or are_marks or are_slips(sum(counts[cell] for cell in texts), numbers):
        raise table.error_at(
            table.cells[column].tolist().index(texts[0]),
            column,
            "is not a plain number, in a column of numbers. Write a plain number there, or nothing. If the column "
            "holds categories, give it pandas' dtype `category` and pass the DataFrame. To leave it out, "
            + table.how_to_ignore(column),
        )
    return False


def are_slips(others: int, numbers: int) -> bool:
    """Whether the cells that are not numbers are too few to be categories."""
    return others < numbers and (others == 1 or others <= _MOST_SLIPS * (others + numbers))


def require_one_decimal_mark(table: Table, columns: Sequence[int]) -> None:
    """A comma is a decimal mark, unless it, or a point in the same table, could mark thousands."""
    strings = [c for c in columns if table.cells[c].dtype == object and c not in table.typed_columns]

    def marked(mark: str) -> list[tuple[int, str]]:
        cells = ((c, cell) for c in strings for cell in table.cells[c] if isinstance(cell, str) and mark in cell)
        return [(column, cell) for column, cell in cells if kind_of(cell) == "number"]

    if not (commas := marked(",")):
        return
    points = [(column, re.sub(r"\.", ",", cell)) for column, cell in marked(".")]
    for mark, name, found in ((",", "comma", commas), (".", "point", points)):
        if found and all(THOUSANDS.fullmatch(cell) for _, cell in found):
            column, cell = found[0]
            raise table.error_at(
                table.cells[column].tolist().index(cell.replace(",", mark)),
                column,
                f"has a {name} that could mark thousands or decimals. Write the numbers with no mark for thousands, "
                "and with a decimal point",
            )


def _is_missing(cell: Any) -> bool:
    return cell.strip().lower() in MISSING if isinstance(cell, str) else is_null(cell)


def _kind(cell: Any) -> str:
    if not isinstance(cell, str):
        return "missing" if _is_missing(cell) else "number" if isinstance(cell, NUMBERS) else "text"
    if (kind := kind_of(cell := cell.strip())) != "word":
        return kind
    return "number" if cell.lower() in BOOLS else "text"


def _number(cell: Any) -> float:
    return value_of(cell.strip()) if isinstance(cell, str) else math.nan if cell is None else float(cell)


def _finite(table: Table, column: int, values: Array) -> Array:
    if (infinite := np.isinf(values)).any():
        raise table.error_at(int(infinite.argmax()), column, "is not finite. Write a finite number there, or nothing")
    return values
