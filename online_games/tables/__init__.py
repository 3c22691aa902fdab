"""Users' tables of hypotheses, losses or examples, from CSV, NPY, an array or a DataFrame."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from online_games.core import limits
from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.tables.cells import counts_up, is_spoilt_number, kind_of, value_of
from online_games.tables.sheet import Sheet
from online_games.tables.text import is_default_header, read_text_sheet

Ignore = Sequence[str | int] | str
_INDEX_HEADERS = ("", "index", "id", "unnamed: 0")
_COUNTER_HEADERS = ("round", "row", "step", "time", "#")
_NAME_HEADERS = ("name", "names", "hypothesis")


def read_bits(source: Any, ignore: Ignore = ()) -> tuple[Array, Sequence[str] | None, Sequence[str] | None]:
    """A bool table, with the names of its columns and of its rows where it has them."""
    sheet = _without_row_labels(_read(source, ignore, _names_points))
    return as_bits(sheet), sheet.columns if sheet.has_header else None, sheet.row_names


def read_losses(source: Any, ignore: Ignore = ()) -> tuple[Array, Sheet]:
    """Losses [rounds, experts]."""
    sheet = _without_row_labels(_read(source, ignore, is_default_header))
    losses = np.array(sheet.numbers(), dtype=float, order="C")
    sheet.require(~np.isnan(losses), "is missing or not a number")
    sheet.require((losses >= 0) & (losses <= 1), "is a loss outside [0, 1]")
    return losses, sheet


def read_examples(source: Any, ignore: Ignore, coordinates: int) -> Sheet:
    """A sheet whose columns are a point's coordinates, then its label."""
    sheet = _read(source, ignore, is_default_header)
    if len(sheet.columns) > coordinates + 1:
        sheet = _without_row_labels(sheet, names=False)
    if len(sheet.columns) != coordinates + 1:
        raise InputError(
            f"{sheet.source} has {len(sheet.columns)} columns; it needs {coordinates} for the point, then one for the "
            "label. Leave others out with `ignore` (--ignore)"
        )
    return sheet


def read_features(source: Any) -> tuple[Array, Sheet]:
    """Features [points, p]."""
    sheet = _without_row_labels(_read(source, (), is_default_header))
    if hasattr(source, "columns"):
        sheet = replace(sheet, row_names=sheet.row_names or [str(name) for name in source.index])
    values = np.array(sheet.numbers(), dtype=float)
    sheet.require(np.isfinite(values), "is not a finite number")
    return values, sheet


def as_bits(sheet: Sheet) -> Array:
    numbers = sheet.numbers()
    negative = -1 if numbers.dtype.kind in "if" and (numbers == -1).any() and not (numbers == 0).any() else 0
    sheet.require((numbers == 1) | (numbers == negative), "is not binary (0/1, ±1, true/false or yes/no)")
    return np.asarray(numbers == 1)


def _read(source: Any, ignore: Ignore, numbers_are_names: Callable[[list[str], list[list[str]]], bool]) -> Sheet:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        limits.check_file(path, limits.TABLE_FILE_BYTES)
        sheet = _from_npy(path) if path.suffix.lower() == ".npy" else read_text_sheet(path, numbers_are_names)
    elif hasattr(source, "columns") and hasattr(source, "index"):
        sheet = _from_frame(source)
    else:
        sheet = _from_array("the array", source)
    names = ignore.split(",") if isinstance(ignore, str) and ignore else ignore
    return sheet.without([str(name).strip() for name in names])


def _from_npy(path: Path) -> Sheet:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, OSError) as error:
        raise InputError(f"{path} is not an NPY file of numbers, or is truncated ({error})") from None
    return _from_array(str(path), array)


def _from_array(source: str, values: Any) -> Sheet:
    try:
        cells = np.asarray(values)
    except ValueError:
        raise InputError(f"{source} is ragged: its rows differ in length") from None
    if cells.size == 0:
        raise InputError(f"{source}: the table is empty")
    if cells.ndim != 2:
        raise InputError(f"{source} must be a 2-D table; got {type(values).__name__} of shape {cells.shape}")
    limits.check_table_size(source, *cells.shape)
    if cells.dtype.kind not in "biuf":
        cells = np.frompyfunc(lambda cell: str(cell).strip(), 1, 1)(cells)
    return Sheet(source, cells, [str(column) for column in range(cells.shape[1])], False, range(len(cells)))


def _from_frame(frame: Any) -> Sheet:
    cells = _from_array("the DataFrame", frame.to_numpy()).cells
    names = [str(name) for name in frame.index]
    columns = [str(name).strip() for name in frame.columns]
    return Sheet("the DataFrame", cells, columns, True, range(len(cells)), None if counts_up(names) else names)


def _names_points(first: list[str], later: list[list[str]]) -> bool:
    """In a table of bits, a row of distinct numbers above rows of bits can only be a header."""

    def not_bits(row: list[str]) -> int:
        return sum(kind_of(cell) == "number" and abs(value_of(cell)) not in (0, 1) for cell in row[1:])

    distinct = len(set(first)) == len(first)
    stands_out = bool(later) and distinct and not_bits(first) >= 2 and not any(map(not_bits, later))
    return stands_out or is_default_header(first, later)


def _without_row_labels(sheet: Sheet, names: bool = True) -> Sheet:
    """Take an index off the front of the sheet, and then a column of names."""
    if len(sheet.columns) > 1 and _starts_with_index(sheet):
        sheet = sheet.with_first_column_as_names()
    if names and len(sheet.columns) > 1 and sheet.cells.dtype == object and _starts_with_names(sheet):
        sheet = sheet.with_first_column_as_names()
    return sheet


def _starts_with_names(sheet: Sheet) -> bool:
    """Mostly text, unless it looks like data that we cannot read: WAHR and FALSCH, percentages, #DIV/0!"""
    cells = list(sheet.cells[:, 0])
    kinds = [kind_of(cell) for cell in cells]
    if sheet.columns[0].lower() in _NAME_HEADERS:
        return "text" in kinds
    two_valued = len(set(cells)) <= 2 and len(set(cells)) < len(cells)
    has_data = any(
        abs(value_of(c)) <= 1 if k == "number" else is_spoilt_number(c) for c, k in zip(cells, kinds, strict=True)
    )
    return 2 * kinds.count("text") > len(kinds) and not two_valued and not has_data


def _starts_with_index(sheet: Sheet) -> bool:
    if sheet.has_header and sheet.columns[0].lower() in _INDEX_HEADERS:
        return len(set(sheet.cells[:, 0])) == len(sheet.cells) or sheet.columns[0] == ""
    if sheet.cells.dtype != object or not counts_up(list(sheet.cells[:, 0])):
        return False
    if list(sheet.cells[:, 0]) == ["0", "1"] and not sheet.has_header and sheet.columns[0] == "0":
        raise InputError(
            f"{sheet.source}: the first column reads 0,1, which could be an index or data. Add a header of names, "
            "and call the column `index` if it is one"
        )
    return int(sheet.cells[-1, 0]) > 1 or sheet.columns[0].lower() in _COUNTER_HEADERS
