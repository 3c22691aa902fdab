"""Labelled data from Python objects: a DataFrame, an array, `(X, y)`, or a stream of (dict, label) pairs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array, objects
from online_games.tables.labelled.table import Container, Table, check_size
from online_games.tables.options import ReadOptions


def is_example(item: Any) -> bool:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    return is_pair and isinstance(item[0], Mapping) and not isinstance(item[1], Mapping)


def from_frame(frame: Any, options: ReadOptions, source: str = "the DataFrame") -> Table:
    check_size(source, *frame.shape)
    names = [str(name) for name in frame.columns]
    series = [frame.iloc[:, c] if hasattr(frame, "iloc") else frame[name] for c, name in enumerate(names)]
    cells = [_cells(values) for values in series]
    typed = {c for c, values in enumerate(series) if "categor" in str(values.dtype).lower() or _are_codes(cells[c])}
    if options.index and _has_own_index(frame, source):
        options = replace(options, index=None)
    table = Table(source, names, cells, range(len(frame)), options, typed_columns=typed, keys=list(frame.columns))
    is_sparse = all(str(values.dtype).startswith("Sparse") for values in series)
    return replace(table, is_frame=True, container="csr_matrix" if is_sparse else "array")


def _are_codes(cells: Array) -> bool:
    """Digits that a frame keeps as strings, as it does a postcode, are text by the user's choice."""
    return cells.dtype == object and all(cell is None or (isinstance(cell, str) and cell.isdecimal()) for cell in cells)


def _has_own_index(frame: Any, source: str) -> bool:
    """Whether `index=True` speaks of the frame's index, and not of its first column."""
    if not hasattr(frame, "iloc") or (frame.index.name is None and list(frame.index) == list(range(len(frame)))):
        return False
    if frame.index.name is None and frame.index.dtype.kind in "iu":  # as a shuffle or a filter leaves it
        raise InputError(
            f"{source}: index=True could mean its index or its first column. The index is never a feature, so drop "
            "that option, and to leave out the column, pass ignore=[0]"
        )
    return True


def from_array(source: str, values: Any, options: ReadOptions) -> Table:
    container: Container = "array"
    if hasattr(values, "toarray"):
        container = "csr_array" if type(values).__name__.endswith("_array") else "csr_matrix"
        check_size(source, values.shape[0], values.shape[-1])
        values = values.toarray()
    elif isinstance(values, list | tuple) and values and hasattr(values[0], "__len__"):
        check_size(source, len(values), len(values[0]))
    try:  # as objects, since NumPy would turn the numbers of a list that holds some text into text too
        cells = np.asarray(values, object if isinstance(values, list | tuple) else None)
    except ValueError:
        cells = np.empty(1)
    if cells.ndim != 2 and cells.size:
        raise InputError(f"{source} must be a 2-D table, with a row for each example and rows of one length")
    cells = cells if cells.ndim == 2 else np.empty((0, 0))
    check_size(source, *cells.shape)
    if np.ma.is_masked(values):
        cells = np.where(values.mask, np.array(None), cells.astype(object))
    names = [str(name) for name in (cells[0] if options.header and len(cells) else range(cells.shape[1]))]
    rows = range(bool(options.header), len(cells))
    columns = [_cells(column) for column in cells[rows.start :].T]
    return Table(source, names, columns, rows, options, bool(options.header), container=container)


def from_pair(features: Any, labels: Any, options: ReadOptions) -> Table:
    source = "(X, y)"
    if hasattr(features, "to_frame"):
        features = features.to_frame()
    if hasattr(features, "columns"):
        table = from_frame(features, options, source)
    elif isinstance(features, list | tuple) and features and isinstance(features[0], Mapping):
        table = _from_dicts(source, features, options)
    else:
        table = from_array("X", features, replace(options, header=None))
        table = replace(table, source=source, names=[f"x{name}" for name in table.names], has_header=True)
    if hasattr(labels, "iloc") and labels.shape[1:] == (1,):
        labels = labels.iloc[:, 0]
    cells = _cells(labels)
    if cells.shape not in ((len(table.lines),), (len(table.lines), 1)):
        raise InputError(f"y must hold one label for each of X's {len(table.lines):,} rows; its shape is {cells.shape}")
    if hasattr(features, "iloc") and hasattr(labels, "iloc"):
        rows, label_rows = list(features.index), list(labels.index)
        if rows != label_rows and set(rows) == set(label_rows):
            raise InputError(
                "X and y have the same index in different orders. To match them by index pass y.loc[X.index], and to "
                "match them by position pass y.to_numpy()"
            )
    return _with_labels(table, cells.ravel(), getattr(labels, "name", None))


def from_stream(stream: Iterable[Any], options: ReadOptions) -> Table:
    """River's datasets tell their task and their length, so a wrong one is refused before it is read or downloaded."""
    source = type(stream).__name__ if hasattr(stream, "n_samples") else "the stream"
    if "regression" in str(getattr(stream, "task", "")).lower():
        raise InputError(f"{source} is a dataset for regression, and labelled data needs classes")
    if (length := getattr(stream, "n_samples", 0)) is None:
        raise InputError(f"{source} has no end; pass a part of it, such as its take(1000)")
    check_size(source, length, 0)
    labels: list[Any] = []

    def dicts() -> Iterable[Any]:
        for item in stream:
            if not is_example(item):
                raise InputError(f"{source}: item {len(labels)} is not a pair of a dict and one label: {item!r:.60}")
            labels.append(item[1])
            yield item[0]

    return _with_labels(_from_dicts(source, dicts(), options), objects(labels), None)


def _from_dicts(source: str, rows: Iterable[Any], options: ReadOptions) -> Table:
    """A table with a column for each key. A key that a row lacks is a missing value there."""
    keys: dict[Any, Any] = {}
    kept: list[dict[Any, Any]] = []
    for row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f"{source}: row {len(kept)} is not a dict, as the first one is")
        kept.append(dict(row))  # a stream may hand out one dict again and again
        keys.update(row)
        check_size(source, len(kept), len(keys))
    cells = [objects(row.get(key) for row in kept) for key in keys]
    table = Table(source, list(map(str, keys)), cells, range(len(kept)), options, typed_columns=range(len(keys)))
    places = {key: place for place, key in enumerate(keys)}
    row_columns = [[places[key] for key in row] for row in kept]
    has_none = any(value is None for row in kept for value in row.values())
    is_regular = not has_none and all(columns == [*range(len(keys))] for columns in row_columns)
    return replace(table, keys=list(keys), row_columns=None if is_regular else row_columns)


def _with_labels(table: Table, labels: Array, name: Any) -> Table:
    name = "label" if name is None else str(name)
    while name in table.names:
        name += "_"
    return replace(table, names=[*table.names, name], cells=[*table.cells, labels], label=len(table.names))


def _cells(values: Any) -> Array:
    """Plain numbers, or else objects with None for what pandas or a mask calls missing."""
    cells = np.asarray(values, object if isinstance(values, list | tuple) else None)
    missing = np.asarray(values.isna() if hasattr(values, "isna") else np.ma.getmask(values))
    is_nan_in_floats = hasattr(values, "isna") and isinstance(getattr(values, "dtype", None), np.dtype)
    if cells.dtype.kind in "biuf" and (is_nan_in_floats or not missing.any()):
        return cells
    if hasattr(values, "to_list"):  # NumPy would turn a Series' whole numbers into floats, and change its dates
        cells = objects(values.to_list())
    cells = np.where(missing, np.array(None), (cells.astype(str) if cells.dtype.kind in "Mm" else cells).astype(object))
    return np.frompyfunc(_decoded, 1, 1)(cells) if any(isinstance(cell, bytes) for cell in cells.flat) else cells


def _decoded(cell: Any) -> Any:
    """SciPy's reader of ARFF gives text as bytes, and `?` where it is missing."""
    return (None if cell == b"?" else cell.decode(errors="backslashreplace")) if isinstance(cell, bytes) else cell
