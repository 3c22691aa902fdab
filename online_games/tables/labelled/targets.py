"""The labels in a column, and whether they are classes."""

import math
from collections import Counter
from decimal import Decimal
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array, objects
from online_games.tables.cells import MISSING, kind_of, normalised
from online_games.tables.labelled.features import are_slips, holds_numbers, written_texts
from online_games.tables.labelled.spelling import BOOLS
from online_games.tables.labelled.table import MOST_CLASSES, Table

_FEW_CLASSES = 20


def label_values(table: Table, column: int) -> Array:
    """Python objects: all text, all numbers or all bools."""
    cells = table.cells[column].tolist()
    if table.is_arff:
        labels = list(map(_declared_labels({cell for cell in cells if cell is not None}).get, cells))
    elif column in table.written_columns:
        labels = list(map(_read_labels(table, column, Counter(cells)).__getitem__, cells))
    else:
        labels = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    for row, label in enumerate(labels):
        if label is None or (isinstance(label, str | float) and (label == "" or label != label)):
            raise table.error_at(row, column, f"is a missing label. Fill it in or delete the row{_advice(table)}")
        if not isinstance(label, str | int | float) or label in (math.inf, -math.inf):
            raise table.error_at(row, column, f"is not a label: a text, a finite number or a bool{_advice(table)}")
        if _kind(label) != _kind(labels[0]):
            raise table.error_at(row, column, f"is {_kind(label)}, and the first label is {_kind(labels[0])}")
    if fault := _why_not_classes(set(labels), len(labels)):
        raise InputError(f"{table.source}: the label, {table.describe(column)}, {fault}{_advice(table)}")
    return objects(labels)


def _read_labels(table: Table, column: int, counts: Counter[str]) -> dict[str, Any]:
    """What each of a file's cells means. Those that are missing give None."""
    cells = [cell for cell in counts if cell.lower() not in MISSING]
    labels: dict[str, Any] = dict.fromkeys(counts)
    if len(numbers := _bools_or_numbers(cells)) == len(cells):
        return labels | numbers
    if holds_numbers(table, column, counts):  # raises for a typo among numbers
        filled = sum(counts[cell] for cell in numbers)
        may_be_class = any(cell.lower() in ("-", "none") for cell in cells)
        if not may_be_class or are_slips(counts.total() - filled, filled):
            return labels | numbers
    return labels | written_texts(table, column, Counter({cell: counts[cell] for cell in cells}), are_labels=True)


def _declared_labels(cells: set[Any]) -> dict[Any, Any]:
    """Classes that an ARFF file declares stay apart, so they are text if two would be one number, as 1.1 and 1.10."""
    values = _bools_or_numbers(list(map(str, cells)))
    return {cell: values[str(cell)] if len(set(values.values())) == len(cells) else cell for cell in cells}


def _bools_or_numbers(cells: list[str]) -> dict[str, Any]:
    if all(cell.lower() in BOOLS for cell in cells):
        return {cell: BOOLS[cell.lower()] for cell in cells}
    return {cell: _number(cell) for cell in cells if kind_of(cell) == "number"}


def _number(cell: str) -> int | float:
    number = float(plain := normalised(cell))
    return int(Decimal(plain)) if number.is_integer() else number


def _kind(label: Any) -> str:
    return "text" if isinstance(label, str) else "a bool" if isinstance(label, bool) else "a number"


def _why_not_classes(classes: set[Any], rows: int) -> str | None:
    count, example = len(classes), min(classes)
    if count == 1:
        return f"holds only {example!r}, and there must be two classes or more"
    values = f"has {count:,} different values in {rows:,} rows"
    are_rare = (count > 4 and count == rows) or (count > 10 and 2 * count > rows)
    if not isinstance(example, str):
        if any(label % 1 for label in classes):
            is_measured = count > 10 or (count > 2 and 2 * count > rows)
        else:  # many classes are numbered almost consecutively
            is_measured = count > _FEW_CLASSES and max(classes) - example > 1.2 * count
        if is_measured or are_rare:
            return f"{values}, so it looks like a regression target or an id. If they are classes, give them names"
    if are_rare:
        return f"{values}, so it looks like an id or free text, not like classes"
    return f"{values}, past the limit of {MOST_CLASSES:,} classes" if count > MOST_CLASSES else None


def _advice(table: Table) -> str:
    if table.label is not None:
        return ""
    return ". If the label is another column, give its name or position as `label` (--label)"
