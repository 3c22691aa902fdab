"""Labelled data: rows of features, each with a class."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from online_games.core.errors import InputError, unknown
from online_games.tables.cells import counts_up, kind_of
from online_games.tables.files import has_suffix
from online_games.tables.labelled import delimited, formats, generated, objects
from online_games.tables.labelled.columns import Column
from online_games.tables.labelled.data import LabelledData
from online_games.tables.labelled.features import feature_values, own_values, require_one_decimal_mark
from online_games.tables.labelled.table import Table, check_size
from online_games.tables.labelled.targets import label_values
from online_games.tables.labelled.values import as_text
from online_games.tables.options import Ignore, ReadOptions
from online_games.tables.sources import read_sheet

__all__ = ["LabelledData", "labelled_data"]


def labelled_data(
    source: Any,
    label: str | int = -1,
    *,
    ignore: Ignore = (),
    header: bool | None = None,
    index: bool | None = None,
    encoding: str | None = None,
) -> LabelledData:
    """Labelled rows from a file (CSV, NPY, LIBSVM or ARFF), a DataFrame, an array, `(X, y)` or a stream.

    A stream yields pairs of a dict and a label, as a River dataset does. The spec
    "blobs:rows,features=4,classes=2,seed=0" generates overlapping Gaussian classes.

    `label` is the label column's name, in any letter case, or its position: 0 is the first column and -1 the last.
    `ignore` gives the columns to leave out, in the same way.

    `header` and `index` say whether the first row and the first column hold names; by default the table's look
    decides. `encoding` is that of a text file, and is UTF-8 by default.

    In a file, an empty cell, `?`, `NA` and the like are missing values. Numbers are floats, `true` and `false` are 1
    and 0, and whole labels are ints. `Yes` and `yes` are one class, unless each has an apostrophe before it. Dates,
    a stream's strings, a frame's categories and strings of digits, and ARFF's nominal attributes are text. What a
    LIBSVM row or a sparse matrix lacks is zero. A cell that could be read in two ways is an error that names it.
    """
    options = ReadOptions(ignore, header, index, encoding)
    if isinstance(label, bool) or not isinstance(label, str | Integral):
        raise InputError(f"`label` is a column's name or position; got {type(label).__name__}. Pass labels as (X, y)")
    if generated.is_spec(source):
        source = generated.from_spec(source)
    if isinstance(source, LabelledData):
        for option in [*options.given(), *([] if str(label) in ("-1", source.label_name) else ["label"])]:
            raise InputError(f"`{option}` applies when data is read, and {source.name} has been read already")
        return source
    table = _read(source, label, options)
    check_size(table.source, len(table.lines), len(table.names))
    target = _label_column(table, label)
    ignored = ignore if isinstance(ignore, list | tuple | range | np.ndarray) else options.ignored
    unused = {_find(table, name, "column to ignore") for name in ignored} | set(table.unused)
    if target in unused:
        raise InputError(f"{table.source}: {table.describe(target)} is the label, and is ignored too; set `label`")
    if target != 0 and (_has_index(table) if table.options.index is None else table.options.index):
        unused.add(0)
    features = [column for column in range(len(table.names)) if column != target and column not in unused]
    if not features:
        raise InputError(f"{table.source} has no column of features beside the label, {table.describe(target)}")
    table = delimited.without_summary(table, target)
    require_one_decimal_mark(table, features)
    names = {column: (table.has_header and table.names[column]) or f"x{n}" for n, column in enumerate(features)}
    names[target] = (table.has_header and table.names[target]) or "label"
    name, count = Counter(names.values()).most_common(1)[0]
    if count > 1:
        raise InputError(f"{table.source}: {count} columns are called {name!r}; give each a name of its own")
    labels = label_values(table, target)
    columns = []
    for column, heading in enumerate(table.names):
        name, written = names.get(column, heading), table.written(column)
        if column == target:
            columns.append(Column(name, "label", labels, written))
        elif column in unused:
            columns.append(Column(name, "unused", as_text(table.cells[column]), written))
        else:
            columns.append(_feature(table, column, name))
    places = {column: place for place, column in enumerate(features)}
    row_features = table.row_columns and [[places[c] for c in row if c in places] for row in table.row_columns]
    name = Path(source).name if isinstance(source, str | os.PathLike) else table.source
    return LabelledData(name, columns, table.has_header or not table.written_columns, table.container, row_features)


def _feature(table: Table, column: int, name: str) -> Column:
    values, absent = feature_values(table, column), None if table.absent is None else table.absent[column]
    key = table.keys[column] if table.keys and table.keys[column] != name else None
    return Column(name, "feature", values, table.written(column), absent, own_values(table, column, values), key)


def _read(source: Any, label: str | int, options: ReadOptions) -> Table:
    if isinstance(source, str | os.PathLike):
        if has_suffix(path := Path(source), ".npy"):
            return objects.from_array(str(path), read_sheet(path, ReadOptions(), "labelled").cells, options)
        if read := formats.reader_for(path):
            return read(path, options)
        formats.refuse_other_formats(path)
        if options.header is None and isinstance(label, str) and kind_of(label) != "number":
            options = replace(options, header=True)  # only a header can name the label
        return delimited.read(path, options)
    if hasattr(source, "columns"):
        return objects.from_frame(source, options)
    if isinstance(source, tuple) and len(source) == 2 and not objects.is_example(source[0]):
        return objects.from_pair(*source, options)
    is_list = isinstance(source, list | tuple)
    if isinstance(source, np.ndarray) or (is_list and not any(map(objects.is_example, source[:1]))):
        return objects.from_array("the array", source, options)
    if isinstance(source, Mapping) or hasattr(source, "toarray") or not isinstance(source, Iterable):
        raise InputError(
            "labelled data is a file, a DataFrame, an array, (X, y), or pairs of a dict and a label; got "
            f"{type(source).__name__}"
        )
    return objects.from_stream(source, options)


def _label_column(table: Table, label: str | int) -> int:
    if table.label is None:
        return _find(table, label, "label column")
    if str(label) != "-1" and _find(table, label, "label column") != table.label:
        raise InputError(f"`label` does not apply to {table.source}, whose labels are set apart from its features")
    return table.label


def _find(table: Table, key: str | int, what: str) -> int:
    """The column of that name, or else of that name in another letter case, or else at that position."""
    wanted = str(key).strip()
    if isinstance(key, Integral):
        is_own_name = key in table.keys or table.absent is not None
        if is_own_name and key != -1 and wanted in table.names and table.names.index(wanted) != key:
            raise InputError(
                f"{table.source}: the {what}, {key}, is the name of one column and could be the position of another. "
                f"Give the column's name as a string, such as {wanted!r}"
            )
    else:
        found = [column for column, name in enumerate(table.names) if name.strip() == wanted] or [
            column for column, name in enumerate(table.names) if name.strip().casefold() == wanted.casefold()
        ]
        if len(found) > 1:
            raise InputError(f"{table.source}: {len(found)} columns are called {key!r}; give the {what} by position")
        if found:
            return found[0]
    if not wanted.removeprefix("-").isdecimal():
        raise InputError(f"{table.source}: {unknown(what, key, table.names)}")
    if not -len(table.names) <= int(wanted) < len(table.names):
        raise InputError(f"{table.source} has {len(table.names)} columns, counted from 0, so no {what} is at {key}")
    return int(wanted) % len(table.names)


def _has_index(table: Table) -> bool:
    """Whether the first column only names the rows: it is distinct, is headed as an index, and is no part of X."""
    if table.label is not None:
        return False
    if not table.has_header:
        cells = table.cells[0]
        if table.written_columns and len(cells) > 9 and counts_up(cells.tolist()):
            raise InputError(
                f"{table.source}: the first column counts the rows, so it could be an index or a feature. If it is an "
                f"index, {table.options.advice('index', True)}; if not, {table.options.advice('index', False)}"
            )
        return False
    is_headed = table.names[0].casefold() in ("", "unnamed: 0", "index", "id")
    return is_headed and len(set(as_text(table.cells[0]))) == len(table.lines)
