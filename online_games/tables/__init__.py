"""Users' tables of hypotheses, losses, examples or features, from CSV, NPY, an array or a DataFrame."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.tables.cells import counts_up
from online_games.tables.header import first_row_as_header, is_default_header, names_points
from online_games.tables.labels import with_chosen_columns, without_point_labels, without_row_labels
from online_games.tables.options import ReadOptions
from online_games.tables.rows import (
    warn_of_empty_rows,
    warn_of_unlabelled_summary,
    without_empty_rows,
    without_summaries,
)
from online_games.tables.sheet import Sheet
from online_games.tables.sources import is_frame, read_sheet

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_bits(source: Any, options: ReadOptions) -> tuple[Array, Sequence[str] | None, Sequence[str] | None]:
    """A bool table, with the names of its columns and of its rows where it has them."""
    whole = read_sheet(source, options, names_points)
    sheet = without_summaries(without_empty_rows(whole, warn=False), bits=True)
    sheet = without_row_labels(with_chosen_columns(sheet), bits=True)
    has_ticks = sheet.holds_ticks()
    table = ~sheet.blanks() if has_ticks else as_bits(sheet)
    # Where rows have no names, an empty one could be a hypothesis.
    if not sheet.row_names and (empty := whole.blanks().all(axis=1)).any():
        warn_of_empty_rows(whole, "taken for the hypothesis with no ticks" if has_ticks else "left out")
        if has_ticks:
            table = np.insert(table, min(int(empty.argmax()), len(table)), False, axis=0)
    return table, sheet.columns if sheet.has_header else None, sheet.row_names


def read_losses(source: Any, options: ReadOptions) -> tuple[Array, Sheet]:
    """Losses [rounds, experts]."""
    sheet = read_sheet(source, options, is_default_header)
    if sheet.holds_ticks() and not sheet.row_names:
        warn_of_empty_rows(sheet, "taken for a round with no ticks")
    else:
        sheet = without_summaries(without_empty_rows(sheet))
    sheet = without_row_labels(with_chosen_columns(sheet))
    if sheet.holds_ticks():
        return (~sheet.blanks()).astype(float, order="C"), sheet
    losses = np.array(sheet.numbers(), dtype=float, order="C")
    good = (losses >= 0) & (losses <= 1)
    if np.isnan(losses.flat[good.argmin()]):
        sheet.require(good, "is missing or not a number", "Write a loss there as a plain number, or delete the row")
    remedy = (
        "Forecasts must become losses first, such as |forecast − target| / largest possible error, and larger losses "
        "must be divided by their bound; docs/data.md shows how"
    )
    sheet.require(good, "is a loss outside [0, 1]", remedy)
    warn_of_unlabelled_summary(sheet)
    return losses, sheet


def read_examples(source: Any, options: ReadOptions, coordinates: int, point_names: Collection[str]) -> Sheet:
    """A sheet whose columns are a point's coordinates, then its label."""
    sheet = without_empty_rows(read_sheet(source, options, is_default_header))
    sheet = with_chosen_columns(without_summaries(sheet, point_names=point_names))
    if len(sheet.columns) > coordinates + 1:
        sheet = without_row_labels(sheet, names=False)
    if len(sheet.columns) != coordinates + 1:
        raise InputError(
            f"{sheet.source} has {len(sheet.columns)} columns; it needs {coordinates} for the point, then one for the "
            f"label{_advice_on_extra_columns(sheet, coordinates)}"
        )
    _warn_of_thousands(sheet)
    return sheet


def read_features(source: Any, options: ReadOptions, n_points: int) -> tuple[Array, Sheet]:
    """Features [rows, p]. A flat array or a Series is a single feature."""
    if hasattr(source, "to_frame"):
        source = source.to_frame()
    elif getattr(source, "ndim", None) == 1 or (isinstance(source, list | tuple) and all(map(np.isscalar, source))):
        source = np.asarray(source)[:, None]
    elif hasattr(source, "toarray"):
        raise InputError("the features are a sparse matrix; pass its toarray()")
    sheet = without_empty_rows(read_sheet(source, options, lambda first, _: first[0] == "" and len(first) > 1))
    # Features may well read 0, 1, 2, so the count of rows tells whether that is pandas' header.
    may_have_header = not (sheet.has_header or sheet.is_array) and options.header is None
    if may_have_header and len(sheet.cells) == n_points + 1 and counts_up(list(sheet.cells[0])):
        sheet = first_row_as_header(sheet)
        sheet.warn(f"its first row ({','.join(sheet.columns)[:40]}) is taken for a header; name the features instead")
    sheet = without_point_labels(with_chosen_columns(sheet))
    if is_frame(source) and not sheet.row_names:
        sheet = replace(sheet, row_names=[str(source.index[row]) for row in sheet.lines])
    name, count = Counter(sheet.columns).most_common(1)[0]
    if count > 1:
        raise InputError(f"{sheet.source}: {count} features are called {name!r}; give each a name of its own")
    values = np.array(~sheet.blanks() if sheet.holds_ticks() else sheet.numbers(), dtype=float)
    sheet.require(np.isfinite(values), "is not a finite number", "Write every feature as a number")
    _warn_of_thousands(sheet)
    return values, sheet


def read_labels(examples: Sheet) -> Array:
    """bool [rounds], from the last column."""
    sheet = examples.with_columns([len(examples.columns) - 1])
    return (~sheet.blanks() if sheet.holds_ticks() else as_bits(sheet))[:, 0]


def as_bits(sheet: Sheet) -> Array:
    numbers = sheet.numbers()
    negative = -1 if numbers.dtype.kind in "if" and (numbers == -1).any() and not (numbers == 0).any() else 0
    good = (numbers == 1) | (numbers == negative)
    if not good.all() and sheet.cells.dtype == object:  # among ticks, the fault lies with the columns that have none
        ticked = np.array([sheet.with_columns([column]).holds_ticks() for column in range(len(sheet.columns))])
        ticked |= ticked.any() & sheet.blanks().all(axis=0)
        if good.all(axis=0).sum() < ticked.sum() < len(ticked):
            good = np.broadcast_to(ticked, good.shape) | sheet.blanks()
    spellings = "0/1, ±1, true/false, yes/no, or X and blank"
    sheet.require(good, f"is not binary ({spellings})", "Write the whole table in one of those ways")
    return np.asarray(numbers == 1)


def _advice_on_extra_columns(sheet: Sheet, coordinates: int) -> str:
    """Suggest keeping the last column of bits, and the columns just before it."""
    if len(sheet.columns) <= coordinates:
        return ""
    binary = np.flatnonzero(np.isin(sheet.numbers(), (-1, 0, 1)).all(axis=0)).tolist()
    label = max((column for column in binary if column >= coordinates), default=len(sheet.columns) - 1)
    others = [*sheet.options.ignored, *sheet.columns[: label - coordinates], *sheet.columns[label + 1 :]]
    return f". If the label is {sheet.column_name(label)}, {sheet.advice('ignore', others)}"


def _warn_of_thousands(sheet: Sheet) -> None:
    with_comma = [cell for cell in sheet.cells.flat if "," in cell] if sheet.cells.dtype == object else []
    if with_comma and all(map(_THOUSANDS.fullmatch, with_comma)):
        sheet.warn(f"the comma in {with_comma[0]!r} is read as a decimal mark; if it marks thousands, remove it")
