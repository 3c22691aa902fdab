"""Specs: `name`, or `name:value,option=value`, which call the function registered under the name."""

import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar

from online_games.core.errors import InputError, unknown

Built = TypeVar("Built")


def split_spec(spec: str) -> tuple[str, str]:
    name, _, options = spec.partition(":")
    return name.strip().lower().replace("_", "-"), options.strip()


def call_with_options(name: str, build: Callable[..., Built], options: str) -> Built:
    signature = inspect.signature(build)
    usage = f"{name}:{','.join(signature.parameters)}" if signature.parameters else name
    values: list[Any] = []
    named: dict[str, Any] = {}
    for option in options.split(",") if options else []:
        key, equals, text = option.rpartition("=")
        key = key.strip().lower().replace("-", "_")
        if not equals:
            values.append(_value(text))
        elif key not in signature.parameters:
            raise unknown(f"option of {name}", key, signature.parameters)
        elif key in named:
            raise InputError(f"{name}: the option {key} is given twice")
        else:
            named[key] = _value(text)
    try:
        signature.bind(*values, **named)
    except TypeError as error:
        raise InputError(f"{name}: {error}; write it as {usage}") from None
    return build(*values, **named)


def number_between(name: str, value: object, low: float, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= min(high, 1e300):
        raise InputError(f"{name} must be a finite number in [{low:g}, {high:g}]; got {value!r}")
    return float(value)


def _value(text: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text.strip().lower()
