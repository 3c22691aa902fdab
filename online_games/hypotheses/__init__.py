"""Hypothesis classes, from a spec, a file, an array or a DataFrame."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from online_games.core.errors import InputError, unknown
from online_games.core.specs import call_with_options, split_spec
from online_games.hypotheses.families import FAMILIES
from online_games.hypotheses.finite import INLINE_PREFIX, FiniteClass
from online_games.hypotheses.halfspaces import RealHalfspaces
from online_games.hypotheses.line import RealIntervals, RealThresholds
from online_games.hypotheses.real import RealClass
from online_games.tables import read_bits

HypothesisClass = FiniteClass | RealClass

_REAL_CLASSES: dict[str, Callable[..., RealClass]] = {
    "real-thresholds": RealThresholds,
    "real-intervals": RealIntervals,
    "real-halfspaces": RealHalfspaces,
}


def hypothesis_class(source: Any, ignore: Sequence[str | int] | str = ()) -> HypothesisClass:
    """The class named by a spec such as "intervals:11", or held in a CSV or NPY file, a 2-D array or a DataFrame.

    Rows are hypotheses and columns are points. `ignore` names the columns to leave out.
    """
    if isinstance(source, str) and not is_path(source):
        source = _from_spec(source)
    if isinstance(source, HypothesisClass):
        if ignore:
            raise InputError(f"`ignore` applies to files, arrays and DataFrames, not to {source.name}")
        return source
    table, point_names, hypothesis_names = read_bits(source, ignore)
    name = Path(source).name if isinstance(source, str | os.PathLike) else None
    return FiniteClass(table, name, point_names, hypothesis_names)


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
    return FiniteClass(call_with_options(name, FAMILIES[name], options), family_spec=f"{name}:{options}")
