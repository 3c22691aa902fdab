"""Users' tables of hypotheses, losses, examples or features, from CSV, NPY, an array or a DataFrame."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.tables.cells import THOUSANDS, counts_up, is_value, kind_of
from online_games.tables.labelled import LabelledData, formats
from online_games.tables.labelled_header import LABEL_HEADING
from online_games.tables.labels import name_columns, without_index, without_names, without_point_labels
from online_games.tables.options import ReadOptions
from online_games.tables.rows import refuse_unlabelled_summary, without_empty_rows, without_summaries
from online_games.tables.sheet import Sheet
from online_games.tables.sources import is_frame, read_sheet

_TO_DATA = "pass it as --data, or read it with og.labelled_data"


def read_bits(source: Any, options: ReadOptions) -> tuple[Array, Sequence[str] | None, Sequence[str] | None]:
    """A bool table, with the names of its columns and of its rows where it has them."""
    is_file = isinstance(source, str | os.PathLike) and os.path.isfile(source)
    if isinstance(source, LabelledData) or (is_file and formats.reader_for(Path(source))):
        raise InputError(
            f"{source if is_file else source.name} is labelled data, not a class of hypotheses; {_TO_DATA}"
        )
    sheet = read_sheet(source, options, "bits")
    _refuse_label_column(sheet)
    sheet = without_summaries(without_empty_rows(sheet), bits=True)
    sheet = without_names(without_index(sheet.with_chosen_columns(), bits=True))
    try:
        table = as_bits(sheet)
    except InputError as error:
        raise InputError(f"{error}. If the rows are labelled examples and not hypotheses, {_TO_DATA}") from None
    return table, sheet.header, sheet.row_names


def read_losses(source: Any, options: ReadOptions) -> tuple[Array, Sheet]:
    """Losses [rounds, experts]."""
    sheet = without_summaries(without_empty_rows(read_sheet(source, options, "losses")))
    sheet = without_names(without_index(sheet.with_chosen_columns()))
    losses = sheet.numbers()
    good = (losses >= 0) & (losses <= 1)
    if np.isnan(losses.flat[good.argmin()]):
        sheet.require(good, "is missing or not a number", "Write a loss there as a plain number, or delete the row")
    remedy = (
        "Forecasts must become losses first, such as |forecast − target| / largest possible error, and larger losses "
        "must be divided by their bound; docs/data.md shows how"
    )
    sheet.require(good, "is a loss outside [0, 1]", remedy)
    refuse_unlabelled_summary(sheet, losses)
    return losses, sheet


def read_examples(source: Any, options: ReadOptions, coordinates: int, point_names: Collection[str]) -> Sheet:
    """A sheet whose columns are a point's coordinates, then its label."""
    sheet = without_empty_rows(read_sheet(source, options, "examples"))
    sheet = without_summaries(sheet, point_names=point_names).with_chosen_columns()
    if len(sheet.columns) > coordinates + 1:
        sheet = without_index(sheet)
    if len(sheet.columns) == coordinates + 2 and options.index is None:
        points = {name.casefold() for name in point_names}
        found = [c for c in name_columns(sheet) if points.isdisjoint(map(str.casefold, sheet.column(c)))]
        sheet = sheet.with_names_from(found[0]) if len(found) == 1 else sheet
    if len(sheet.columns) != coordinates + 1:
        raise InputError(
            f"{sheet.source} has {len(sheet.columns)} columns; it needs {coordinates} for the point, then one for the "
            f"label{_advice_on_extra_columns(sheet, coordinates)}"
        )
    label_first = sheet.columns[0].lower() == "label" or not any(map(is_value, map(str, sheet.cells[:, -1])))
    if label_first and all(cell in ("", "0", "1", "-1") or kind_of(cell) == "word" for cell in sheet.column(0)):
        sheet = sheet.with_columns([*range(1, coordinates + 1), 0])
    _refuse_thousands(sheet)
    return sheet


def read_features(source: Any, options: ReadOptions, n_points: int) -> tuple[Array, Sheet]:
    """Features [rows, p]. A flat array or a Series is a single feature."""
    if hasattr(source, "to_frame"):
        source = source.to_frame()
    elif getattr(source, "ndim", None) == 1 or (isinstance(source, list | tuple) and all(map(np.isscalar, source))):
        source = np.asarray(source)[:, None]
    elif hasattr(source, "toarray"):
        raise InputError("the features are a sparse matrix; pass its toarray()")
    sheet = without_empty_rows(read_sheet(source, options, "features"))
    # Features may well read 0, 1, 2, so the count of rows tells whether that is pandas' header.
    may_have_header = not (sheet.header or sheet.is_array) and options.header is None
    if may_have_header and len(sheet.cells) == n_points + 1 and counts_up(list(sheet.cells[0])):
        sheet = sheet.with_first_row_as_header()
    sheet = without_point_labels(sheet.with_chosen_columns())
    if is_frame(source) and not sheet.row_names:
        sheet = replace(sheet, row_names=[str(source.index[row]) for row in sheet.lines])
    name, count = Counter(sheet.columns).most_common(1)[0]
    if count > 1:
        raise InputError(f"{sheet.source}: {count} features are called {name!r}; give each a name of its own")
    values = sheet.numbers()
    sheet.require(np.isfinite(values), "is not a finite number", "Write every feature as a number")
    _refuse_thousands(sheet)
    return values, sheet


def as_bits(sheet: Sheet) -> Array:
    """Bits are 0/1, ±1, true/false or yes/no, in any letter case, or else ticks (X or ✓) and blanks throughout."""
    numbers = sheet.numbers() if sheet.is_text else sheet.cells
    negative = -1 if numbers.dtype.kind in "if" and (numbers == -1).any() and not (numbers == 0).any() else 0
    good = (numbers == 1) | (numbers == negative)
    if not good.all() and sheet.is_text:  # among ticks, the fault lies with the columns that have none
        ticked = np.array([sheet.with_columns([column]).holds_ticks() for column in range(len(sheet.columns))])
        ticked |= ticked.any() & sheet.blanks().all(axis=0)
        if good.all(axis=0).sum() < ticked.sum() < len(ticked):
            good = np.broadcast_to(ticked, good.shape) | sheet.blanks()
    spellings = "0/1, ±1, true/false, yes/no, or X and blank"
    sheet.require(good, f"is not binary ({spellings})", "Write the whole table in one of those ways")
    return np.asarray(numbers == 1)


def _refuse_label_column(sheet: Sheet) -> None:
    """Refuses labelled rows of bits, which would pass for a class with the label as a point or as the rows' names."""
    if not sheet.header or sheet.options.header or sheet.options.index is not None:
        return
    ignored = {name.casefold() for name in sheet.options.ignored}
    for column in (-1, 0):
        name = sheet.header[column]
        is_label = LABEL_HEADING.fullmatch(name) and name.casefold() not in ignored
        if is_label and 2 * len(set(sheet.column(column))) <= len(sheet.cells):
            raise InputError(
                f"{sheet.source} looks like labelled data, since it has a column {name!r}; {_TO_DATA}. If its rows are "
                f"hypotheses, {sheet.advice('header', True)}"
            )


def _advice_on_extra_columns(sheet: Sheet, coordinates: int) -> str:
    """Suggest keeping the last column of bits, and the columns just before it."""
    if len(sheet.columns) <= coordinates:
        return ""
    binary = np.flatnonzero(np.isin(sheet.numbers(), (-1, 0, 1)).all(axis=0)).tolist()
    label = max((column for column in binary if column >= coordinates), default=len(sheet.columns) - 1)
    others = [*sheet.options.ignored, *sheet.columns[: label - coordinates], *sheet.columns[label + 1 :]]
    return f". If the label is {sheet.column_name(label)}, {sheet.advice('ignore', others)}"


def _refuse_thousands(sheet: Sheet) -> None:
    first = next((cell for cell in sheet.cells.flat if "," in cell), None) if sheet.is_text else None
    if first and all(THOUSANDS.fullmatch(cell) for cell in sheet.cells.flat if "," in cell):
        raise InputError(
            f"{sheet.source}: the comma in {first!r} could mark thousands or decimals. Write the numbers with no mark "
            "for thousands, and with a decimal point"
        )
