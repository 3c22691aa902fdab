"""Compares the data in two models, and notices changes to the variables outside them."""

import contextlib
import copy
import numbers
import operator
import types
from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np

from online_games.core.inspection.randomness import generator_state
from online_games.core.inspection.reachable import (
    CODE,
    PLAIN,
    is_torch,
    is_users,
    package_of,
    parts,
    reachable,
    variables_of,
)

_NOT_DATA = ("io", "_io", "logging", "threading", "tempfile")


def difference(model: Any, other: Any, with_generators: bool = True) -> str | None:
    """The first place in which two models hold different data, as in `.weights[0]`; or None."""
    stack, seen = [("", model, other)], {}
    while stack:
        path, own, other = stack.pop()
        if own is other or isinstance(own, CODE) or package_of(type(own)) in _NOT_DATA:
            continue
        if (data := (_data(own), _data(other))) != (None, None):
            if data[0] != data[1] and (with_generators or generator_state(own) is None):
                return path or "itself"
        elif isinstance(own, dict) and isinstance(other, dict) and "_hooks" in path.rpartition(".")[2]:
            stack.append((path + ".values()", [*own.values()], [*other.values()]))  # torch numbers all hooks in turn
        elif id(own) not in seen:
            seen[id(own)], owns, others = own, dict(parts(own)), dict(parts(other))
            stack += [(path + text, owns.get(text), others.get(text)) for text in owns | others]
    return None


def _data(item: Any) -> object | None:
    """A value that is equal only for equal data, or None for anything but numbers, text, arrays and generators."""
    if is_torch(item):
        item = item.detach().cpu().to_dense().double().numpy()
    if isinstance(item, np.ndarray):
        return (item.shape, item.tobytes()) if item.size and not item.dtype.hasobject else None
    if isinstance(item, set | frozenset):
        return frozenset(repr(entry) for entry in item if isinstance(entry, (*PLAIN, tuple))) or None
    if item is not None and isinstance(item, (*PLAIN, numbers.Number, np.generic, bytearray)):
        return repr(item)
    return generator_state(item)


class OutsideVariables:
    """The class attributes, globals and closures that this code can reach, as they were at one moment."""

    def __init__(self, code: Iterable[Any]) -> None:
        self._kept = [(name, item, _own_entries(item)) for name, item in reachable(code)]

    def changed(self) -> dict[int, str]:
        """The name of each variable that has changed since then, by its id."""
        return {id(item): _name_of_change(name, item, entries) for name, item, entries in self._changed()}

    def restore(self, only: Container[int] | None = None) -> None:
        for _, item, entries in list(self._changed()):
            if only is None or id(item) in only:
                with contextlib.suppress(TypeError, AttributeError, ValueError):  # a part that cannot be written to
                    _put_back(item, entries)

    def _changed(self) -> Iterator[tuple[str, Any, Any]]:
        for name, item, entries in self._kept:
            now = _own_entries(item)
            if isinstance(now, dict | list):
                is_same = len(now) == len(entries) and all(map(operator.is_, _values(now), _values(entries)))
            else:
                is_same = _data(now) == _data(entries)
            if not is_same:
                yield name, item, entries


def _name_of_change(name: str, item: Any, entries: Any) -> str:
    if not isinstance(item, type | types.FunctionType):
        return name
    own = next((key for key, value in variables_of(item).items() if entries.get(key) is not value), "")
    return f"{item.__name__}.{own}" if isinstance(item, type) else own


def _values(entries: Any) -> Iterable[Any]:
    return entries.values() if isinstance(entries, dict) else entries


def _own_entries(item: Any) -> Any:
    """A shallow copy of what can change in this one object."""
    if isinstance(item, type | types.FunctionType):
        return variables_of(item)
    if isinstance(item, dict | list):
        return dict(item) if isinstance(item, dict) else list(item)
    if isinstance(item, np.ndarray | set):
        return copy.copy(item)
    if is_torch(item):
        return item.detach().clone()
    return dict(getattr(item, "__dict__", {})) if is_users(type(item)) else None


def _put_back(item: Any, entries: Any) -> None:
    if isinstance(item, type):
        for name, value in entries.items():
            setattr(item, name, value)
    elif isinstance(item, types.FunctionType):
        cells = dict(zip(item.__code__.co_freevars, item.__closure__ or (), strict=True))
        for name, value in entries.items():
            if name in cells:
                cells[name].cell_contents = value
            else:
                item.__globals__[name] = value
    elif isinstance(item, list | np.ndarray):
        item[... if isinstance(item, np.ndarray) else slice(None)] = entries  # type: ignore[index]
    elif is_torch(item):
        item.data.copy_(entries)
    else:
        holder = item if isinstance(item, dict | set) else vars(item)
        holder.clear()
        holder.update(entries)
