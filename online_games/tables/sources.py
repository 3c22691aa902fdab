"""A sheet from a text file, an NPY file, an array or a DataFrame."""

import io
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.tables.cells import counts_up, value_of
from online_games.tables.files import bytes_of, has_suffix, text_of_file
from online_games.tables.header import Content
from online_games.tables.options import ReadOptions
from online_games.tables.sheet import Sheet
from online_games.tables.text import read_text_sheet

# pandas.read_csv turns a first row of 1,0,1,0.5,0.5 into the names 1, 0, 1.1, 0.5 and 0.5.1.
_VALUE_AS_NAME = re.compile(r"(-?[01](\.\d+)?|true|false|yes|no)(\.\d+)?", re.IGNORECASE)


def read_sheet(source: Any, options: ReadOptions, content: Content) -> Sheet:
    """The header, and every cell below it, whatever it holds."""
    if is_frame(source):
        return _from_frame(source, options, content).without_padding()
    if isinstance(source, str | os.PathLike):
        if not has_suffix(path := Path(source), ".npy"):
            return read_text_sheet(path, text_of_file(path, options), options, content)
        sheet = _from_array(str(path), _npy_array(path), options)
    else:
        sheet = _from_array("the array", source, options)
    return sheet.with_first_row_as_header() if options.header else sheet


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "index")


def _npy_array(path: Path) -> Array:
    file = io.BytesIO(bytes_of(path))
    # NumPy parses the header as Python source, so a damaged one can raise an error of any type.
    with suppress(Exception), np.errstate(over="raise"):
        array = np.lib.format.read_array(file, allow_pickle=False)
        if not file.read(1):
            return array
    raise InputError(f"{path} is not an NPY file of one array of numbers, or is damaged; save it again with numpy.save")


def _from_array(source: str, values: Any, options: ReadOptions) -> Sheet:
    try:
        cells = np.asarray(values)
    except ValueError:
        raise InputError(f"{source} is ragged: its rows differ in length") from None
    if cells.size == 0:
        raise InputError(f"{source}: the table is empty")
    if cells.ndim != 2:
        advice = ". Write one row as [values]" if cells.ndim == 1 else ""
        raise InputError(f"{source} must be a 2-D table; got {type(values).__name__} of shape {cells.shape}{advice}")
    limits.check_table_size(source, *cells.shape)
    if np.ma.is_masked(values):
        cells = np.where(values.mask, "nan", cells.astype(str))
    if cells.dtype.kind not in "biuf":
        cells = np.frompyfunc(lambda cell: str(cell).strip(), 1, 1)(cells)
    return Sheet(source, cells, np.arange(len(cells)), options, is_array=cells.dtype != object)


def _from_frame(frame: Any, options: ReadOptions, content: Content) -> Sheet:
    """The sheet that the frame's CSV file would give."""
    sheet = replace(_from_array("the DataFrame", frame.to_numpy(), options), is_array=False)
    if sheet.is_text:
        sheet.cells[frame.isna().to_numpy()] = ""
    if options.header is not False:
        sheet = replace(sheet, header=[str(name).strip() for name in frame.columns])
    are_values = all(isinstance(name, str) and _VALUE_AS_NAME.fullmatch(name) for name in frame.columns)
    may_be_lost = content != "features"  # a lost row of features shows when they are matched with the points
    if may_be_lost and options.header is None and are_values and not counts_up(sheet.columns):
        raise InputError(
            f"the DataFrame's column names ({','.join(sheet.columns)[:40]}) look like data. If they are, read the file "
            f"with pandas' header=None; if not, {sheet.advice('header', True)}"
        )
    names = [str(name) for name in frame.index]
    if not counts_up(names):
        sheet = replace(sheet, row_names=names, has_first_column=False)
        if may_be_lost and options.index is None and len(names) > 2 and all(0 <= value_of(n) <= 1 for n in names):
            raise InputError(
                f"the DataFrame's index {frame.index.name or names[0]!r} looks like data. If it is, call "
                f"reset_index(); if not, {sheet.advice('index', True)}"
            )
    return sheet
