"""Hypothesis classes, from a spec, a file, an array or a DataFrame."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from online_games.core.errors import InputError, unknown
from online_games.core.io.specs import call_with_options, split_spec
from online_games.hypotheses.families import FAMILIES
from online_games.hypotheses.features import Features, rows_of_points
from online_games.hypotheses.finite import INLINE_PREFIX, FiniteClass
from online_games.hypotheses.halfspaces import RealHalfspaces
from online_games.hypotheses.line import RealIntervals, RealThresholds
from online_games.hypotheses.real import RealClass
from online_games.tables import read_bits, read_features
from online_games.tables.cells import counts_up
from online_games.tables.options import Ignore, ReadOptions

HypothesisClass = FiniteClass | RealClass

_REAL_CLASSES: dict[str, Callable[..., RealClass]] = {
    "real-thresholds": RealThresholds,
    "real-intervals": RealIntervals,
    "real-halfspaces": RealHalfspaces,
}


def hypothesis_class(
    source: Any,
    ignore: Ignore = (),
    *,
    features: Any = None,
    header: bool | None = None,
    index: bool | None = None,
    encoding: str | None = None,
) -> HypothesisClass:
    """The class named by a spec such as "intervals:11", or held in a CSV or NPY file, a 2-D array or a DataFrame.

    Rows are hypotheses and columns are points. `ignore` names the columns to leave out.

    `features` is an array, a DataFrame or a file with a row of numbers for each point. Its rows are matched with the
    points by name where both have names, and otherwise by position. A labelled data set is a class of one row:
    `hypothesis_class([y], features=X)`.

    `header` and `index` say whether the first row and the first column hold names; by default the table's look
    decides. `encoding` is that of the text files, and is UTF-8 by default. Where the class is a spec or is built
    already, these three and `ignore` describe the features.
    """
    options = ReadOptions(ignore, header, index, encoding)
    if isinstance(source, str) and not is_path(source):
        source = _from_spec(source)
    if isinstance(source, HypothesisClass):
        if features is None:
            for option in options.given():
                raise InputError(f"`{option}` applies to files, arrays and DataFrames, not to {source.name}")
            return source
        if isinstance(source, RealClass):
            raise InputError(f"`features` applies to finite classes; a point of {source.name} is its own features")
        return _with_features(source, features, options, source.point_names, numbered=True)
    table, point_names, hypothesis_names = read_bits(source, options)
    name = Path(source).name if isinstance(source, str | os.PathLike) else None
    hypotheses = FiniteClass(table, name, point_names, hypothesis_names)
    if features is None:
        return hypotheses
    options = ReadOptions(encoding=encoding, set_in="nowhere")
    return _with_features(hypotheses, features, options, point_names or _labels(source))


def _with_features(
    hypotheses: FiniteClass,
    source: Any,
    options: ReadOptions,
    point_names: Sequence[str] | None,
    numbered: bool = False,
) -> FiniteClass:
    values, sheet = read_features(source, options, hypotheses.n_points)
    rows = sheet.row_names
    # Spelling out every point's number takes much memory, and only rows numbered in another way need it.
    if numbered and rows and "0" in rows and not (counts_up(rows) and len(rows) == hypotheses.n_points):
        point_names = point_names or [str(point) for point in range(hypotheses.n_points)]
    if rows and point_names:
        values = values[rows_of_points(sheet.source, rows, point_names)]
    if len(values) == hypotheses.n_points + 1 and not sheet.header:
        raise InputError(
            f"{sheet.source} has {len(values):,} rows of features for {hypotheses.n_points:,} points. If the first row "
            f"is a header, {sheet.advice('header', True)}"
        )
    return hypotheses.with_features(Features(values, sheet.header))


def _labels(rows: Any) -> list[str] | None:
    """The index that a list of Series shares, as in `[y]`."""
    series = [row for row in rows if hasattr(row, "to_frame")] if isinstance(rows, list | tuple) else []
    indexes = {tuple(str(label).strip() for label in row.index) for row in series}
    if len(indexes) > 1:
        raise InputError("the Series differ in their index; make them the rows of one DataFrame")
    return list(indexes.pop()) if indexes else None


def is_path(text: str) -> bool:
    if text.startswith(INLINE_PREFIX) or (":" in text and split_spec(text)[0] in FAMILIES | _REAL_CLASSES):
        return False
    return os.path.isfile(text) or any(mark in text.partition(":")[0] for mark in "./\\") or text[1:3] == ":\\"


def _from_spec(spec: str) -> HypothesisClass:
    if spec.startswith(INLINE_PREFIX):
        return FiniteClass.from_inline_spec(spec)
    name, options = split_spec(spec)
    if name in _REAL_CLASSES:
        return call_with_options(name, _REAL_CLASSES[name], options)
    if name not in FAMILIES:
        raise unknown("hypothesis class or file", name, [*FAMILIES, *_REAL_CLASSES])
    return FiniteClass.from_family_spec(spec)
