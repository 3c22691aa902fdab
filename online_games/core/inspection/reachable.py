"""What a user's object holds, and which variables its code can reach."""

import collections
import contextlib
import dis
import functools
import sys
import types
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "pandas", "torch", "sklearn", "river", "gymnasium"}
_LIBRARIES |= {"stable_baselines3", "sb3_contrib", "transformers", "numba", "joblib", "pytest", "_pytest"}
_OUR_PACKAGES = ("online_games", "online_agents")
_MOST_ITEMS, _MOST_PARTS = 20_000, 1000
PLAIN = (type(None), bool, int, float, complex, str, bytes)
CODE = (type, types.ModuleType, types.MethodType)
Named = tuple[str, Any]


def package_of(code: Any) -> str:
    """The top-level package of a class, a function or a module."""
    name = code.__name__ if isinstance(code, types.ModuleType) else getattr(code, "__module__", None)
    return str(name).partition(".")[0]


def is_ours(code: Any) -> bool:
    return package_of(code) in _OUR_PACKAGES


def is_users(code: Any) -> bool:
    return package_of(code) not in _LIBRARIES and not is_ours(code)


def is_torch(item: Any, class_name: str = "Tensor") -> bool:
    """Torch is never imported here, and a model that uses it has imported it."""
    return isinstance(item, getattr(sys.modules.get("torch"), class_name, ()))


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
    elif isinstance(item, types.FunctionType):
        yield from ((f".{name}", value) for name, value in _closure_of(item).items())
    yield from ((f".{name}", value) for name, value in list(getattr(item, "__dict__", {}).items()))
    yield from ((f".{name}", value) for _, name, value in filled_slots(item))


def filled_slots(item: Any) -> Iterator[tuple[type, str, Any]]:
    """The class, the name and the value of each of the object's `__slots__` that has a value."""
    for cls in type(item).__mro__:
        for name, slot in vars(cls).items() if "__slots__" in vars(cls) else ():
            if isinstance(slot, types.MemberDescriptorType):
                with contextlib.suppress(AttributeError):
                    yield cls, name, slot.__get__(item)


def held_by(model: Any) -> Iterator[Named]:
    """The model and all the objects in it, each with the attribute that holds it and a `[]` for each level below."""
    stack, seen = [("", model)], {}
    while stack:
        place, item = stack.pop()
        if not isinstance(item, (*PLAIN, *CODE)) and id(item) not in seen:
            seen[id(item)] = item
            yield place, item
            stack += [(text if text[0] == "." else place + "[]", part) for text, part in parts(item)]


def reachable(roots: Iterable[Any], with_constructors: bool = True) -> Iterator[Named]:
    """These objects, all that they hold, and the class attributes, globals and closures that the user's code names."""
    queue: collections.deque[Named] = collections.deque((type(root).__name__, root) for root in roots)
    seen: dict[int, Any] = {}  # each item is kept alive, so that no id is used twice
    while queue and len(seen) < _MOST_ITEMS:
        name, item = queue.popleft()
        if not isinstance(item, PLAIN) and id(item) not in seen and (with_constructors or ".__init__" not in name):
            seen[id(item)] = item
            yield name, item
            queue.extend(_neighbours(name, item))


def variables_of(code: Any) -> dict[str, Any]:
    """The attributes of a user's class, or the globals and closure of a user's function."""
    if not isinstance(code, type | types.FunctionType) or not is_users(code):
        return {}
    if isinstance(code, type):
        return {name: value for name, value in vars(code).items() if name[:2] != "__" or callable(value)}
    names = _global_names(code.__code__)
    return {name: code.__globals__[name] for name in names if name in code.__globals__} | _closure_of(code)


def _closure_of(function: types.FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != types.CellType()}


def _neighbours(name: str, item: Any) -> Iterator[Named]:
    if isinstance(item, type):
        yield from ((f"{item.__name__}.{own}", value) for own, value in variables_of(item).items())
        yield from ((base.__name__, base) for base in item.__bases__)
    elif isinstance(item, types.FunctionType):
        yield from variables_of(item).items()
        yield from _module_variables(item)
        yield from ((name, cell) for cell in item.__closure__ or ())
        yield f"the defaults of {item.__name__}", (item.__defaults__, item.__kwdefaults__)
        yield item.__name__, vars(item)
    elif isinstance(item, functools.partial):
        yield name, (item.func, item.args, item.keywords)
    elif isinstance(item, types.MethodType | types.BuiltinMethodType | staticmethod | classmethod | property):
        yield from ((name, getattr(item, part, None)) for part in ("__self__", "__func__", "fget"))
    elif is_ours(type(item)):
        yield name, getattr(item, "users_code", None)
    elif not isinstance(item, types.ModuleType) and package_of(type(item)) != "logging":
        yield type(item).__name__, type(item)
        members = item if isinstance(item, dict | set | frozenset) else ()
        yield from ((name, member) for member in islice(members, _MOST_PARTS))
        yield from ((name + text, part) for text, part in islice(parts(item), _MOST_PARTS))


def _module_variables(function: types.FunctionType) -> Iterator[Named]:
    """The variables of other modules that a user's function names, as in `config.RATE`, or that it imports."""
    if not is_users(function):
        return
    names = dict.fromkeys(name for code in _codes(function.__code__) for name in code.co_names)
    imported = [(name, sys.modules[name]) for name in names if name in sys.modules and is_users(sys.modules[name])]
    found = [*variables_of(function).items(), *imported]
    seen = set()
    for own, module in found:  # which grows
        if isinstance(module, types.ModuleType) and module not in seen:
            seen.add(module)
            yield from (variables := [(f"{own}.{name}", vars(module).get(name)) for name in names])
            found += variables if is_users(module) else ()


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


@functools.lru_cache(4096)
def _global_names(code: types.CodeType) -> list[str]:
    """The globals that the code names. Attributes are left out: `self.w` does not reach a global `w`."""
    steps = (step for each in _codes(code) for step in dis.get_instructions(each))
    return list(dict.fromkeys(step.argval for step in steps if step.opname.endswith(("_GLOBAL", "LOAD_NAME"))))
