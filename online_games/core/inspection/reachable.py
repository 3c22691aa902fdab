"""What a user's object holds, and which variables its code can reach."""

import collections
import functools
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "pandas", "torch", "sklearn", "river", "gymnasium"}
_LIBRARIES |= {"stable_baselines3", "sb3_contrib", "transformers", "numba", "pytest", "_pytest"}
_OUR_PACKAGES = ("online_games", "online_agents")
_MOST_ITEMS, _MOST_PARTS = 20_000, 1000
PLAIN = (type(None), bool, int, float, complex, str, bytes)
Named = tuple[str, Any]


def package_of(code: Any) -> str:
    """Of a class, a function or a module."""
    name = code.__name__ if isinstance(code, types.ModuleType) else getattr(code, "__module__", None)
    return str(name).partition(".")[0]


def is_users(code: Any) -> bool:
    return package_of(code) not in _LIBRARIES and package_of(code) not in _OUR_PACKAGES


def is_mapping(item: Any) -> bool:
    """River keeps its weights in a compiled type that is no `Mapping`."""
    return isinstance(item, dict) or type(item).__name__ == "VectorDict"


def parts(item: Any) -> Iterator[Named]:
    """The entries and attributes of an object, each with the text that would follow its name in Python."""
    if is_mapping(item):
        for place, (key, value) in enumerate(list(item.items())):
            yield f"[{key!r}]" if isinstance(key, (*PLAIN, tuple)) else f"[<key {place}>]", value
    elif isinstance(item, list | tuple | collections.deque):
        yield from ((f"[{place}]", value) for place, value in enumerate(list(item)))
    yield from ((f".{name}", value) for name, value in list(getattr(item, "__dict__", {}).items()))
    for cls in type(item).__mro__:
        if "__slots__" in vars(cls):
            slots = (name for name, slot in vars(cls).items() if isinstance(slot, types.MemberDescriptorType))
            yield from ((f".{name}", getattr(item, name)) for name in slots if hasattr(item, name))


def reachable(roots: Iterable[Any]) -> Iterator[Named]:
    """These objects, all that they hold, and the class attributes, globals and closures that the user's code names."""
    queue: collections.deque[Named] = collections.deque((type(root).__name__, root) for root in roots)
    seen: dict[int, Any] = {}  # it holds each item, so that no id is used twice
    while queue and len(seen) < _MOST_ITEMS:
        name, item = queue.popleft()
        if not isinstance(item, PLAIN) and id(item) not in seen:
            seen[id(item)] = item
            yield name, item
            queue.extend(_neighbours(name, item))


def variables_of(code: Any) -> dict[str, Any]:
    """The attributes of a user's class, or the globals and closure of a user's function."""
    if not isinstance(code, type | types.FunctionType) or not is_users(code):
        return {}
    if isinstance(code, type):
        return {
            name: value
            for name, value in vars(code).items()
            if name == "__init__" or name == "__call__" or name[:2] != "__"
        }
    found = {name: code.__globals__[name] for name in _names(code.__code__) if name in code.__globals__}
    for name, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
        if cell != types.CellType():
            found[name] = cell.cell_contents
    return found


def _neighbours(name: str, item: Any) -> Iterator[Named]:
    if isinstance(item, type):
        yield from ((f"{item.__name__}.{own}", value) for own, value in variables_of(item).items())
        yield from ((base.__name__, base) for base in item.__bases__)
    elif isinstance(item, types.FunctionType):
        for own, value in variables_of(item).items():
            yield own, value
            if isinstance(value, types.ModuleType) and is_users(value):
                yield from ((f"{own}.{used}", vars(value).get(used)) for used in _names(item.__code__))
        yield f"the defaults of {item.__name__}", (item.__defaults__, item.__kwdefaults__)
        yield item.__name__, vars(item)
    elif isinstance(item, functools.partial):
        yield name, (item.func, item.args, item.keywords)
    elif isinstance(item, types.MethodType | types.BuiltinMethodType | staticmethod | classmethod | property):
        yield from ((name, getattr(item, part, None)) for part in ("__self__", "__func__", "fget"))
    elif package_of(type(item)) in _OUR_PACKAGES:
        yield name, getattr(item, "users_code", None)
    elif not isinstance(item, types.ModuleType) and package_of(type(item)) != "logging":
        yield type(item).__name__, type(item)
        yield from ((name + text, part) for (text, part), _ in zip(parts(item), range(_MOST_PARTS), strict=False))


def _names(code: types.CodeType) -> list[str]:
    inner = (_names(part) for part in code.co_consts if isinstance(part, types.CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]
