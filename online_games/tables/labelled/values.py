"""The values of a user's Python objects: as plain numbers or text, and as JSON that keeps their types."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from online_games.core.errors import require_extra
from online_games.core.numeric.arrays import Array, objects

NUMBERS = Real | Decimal | np.bool_
_READERS: dict[type, Callable[[str], Any]] = {
    float: float,
    Decimal: Decimal,
    Fraction: Fraction,
    datetime.datetime: datetime.datetime.fromisoformat,
    datetime.date: datetime.date.fromisoformat,
    datetime.time: datetime.time.fromisoformat,
}
_PANDAS_TYPES = {"Timestamp": "Timestamp", "NaTType": "Timestamp", "Timedelta": "Timedelta"}


def is_null(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)  # pandas' NA has no truth value


def as_text(cells: Array) -> Array:
    return objects(None if is_null(cell) else str(cell) for cell in cells.tolist())


def numbers_or_text(cells: Array) -> Array:
    """float64 with NaN where a value is missing, or else text with None there."""
    if cells.dtype != object or set(map(type, cells)) <= {float, int, bool, type(None)}:
        return cells.astype(float)
    if all(isinstance(cell, NUMBERS) or is_null(cell) for cell in set(cells.tolist())):
        return np.fromiter((math.nan if is_null(cell) else float(cell) for cell in cells), float, len(cells))
    return as_text(cells)


def to_json(value: Any) -> Any:
    """What JSON lacks is tagged with its type. A value of an unknown type stays as it is, so saving it is refused."""
    kind = type(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biufMm":
        return {"numpy": [value.dtype.name, to_json(value.item())]}
    if kind is tuple:
        return {"tuple": list(map(to_json, value))}
    if kind is datetime.timedelta:
        return {"timedelta": [value.days, value.seconds, value.microseconds]}
    if kind in _READERS and not (kind is float and math.isfinite(value)):
        return {kind.__name__: str(value)}
    return {_PANDAS_TYPES[kind.__name__]: str(value)} if kind.__name__ in _PANDAS_TYPES else value


def from_json(stored: Any) -> Any:
    if isinstance(stored, list):
        raise ValueError("a list is not a value")
    if not isinstance(stored, dict):
        return stored
    ((tag, content),) = stored.items()
    if tag == "numpy":
        return typed_array([from_json(content[1])], content[0], "biufMm")[0]
    if tag == "tuple":
        return tuple(map(from_json, content))
    if tag == "timedelta":
        return datetime.timedelta(*content)
    if tag in _PANDAS_TYPES.values():
        require_extra("pandas", "pandas")
        import pandas

        return getattr(pandas, tag)(content)
    return {kind.__name__: read for kind, read in _READERS.items()}[tag](content)


def typed_array(values: list[Any], dtype: str, kinds: str) -> Array:
    if np.dtype(dtype).kind not in kinds:
        raise ValueError(f"values cannot have the dtype {dtype!r}")
    return np.fromiter(values, dtype)
