"""A fingerprint of a Python object: of its data, and of the user's own code that it reaches.

Benchmark directories store fingerprints, so any change to what is walked, or to its order, stops those runs resuming.
"""

import contextlib
import dis
import functools
import hashlib
import importlib.util
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import torch

from online_agents.users_code import is_users
from online_games import Game

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_GLOBAL_GENERATORS = (random.random.__self__, np.random.rand.__self__)  # type: ignore[attr-defined]


def parts(whole: Any) -> Iterator[Any]:
    """The object and all that it holds, in an order that is the same in every process.

    Functions, classes and modules are entered if they are the user's, and give only their names if they are installed.
    """
    waiting, seen = [whole], dict[int, tuple[int, Any]]()  # parts are kept, so that no id is used again
    while waiting:
        part = waiting.pop()
        if id(part) in seen:
            yield f"part {seen[id(part)][0]} again"
            continue
        yield part
        if type(part) not in _ATOMS:
            if not isinstance(part, tuple | frozenset | CodeType):  # Python may or may not share equal ones
                seen[id(part)] = len(seen), part
            inside = _inside(part)
            waiting += [*inside, len(inside)]


def fingerprint(whole: Any) -> str:
    """Changes with the object's code or data, but not with comments, the file's place or the process."""
    digest = hashlib.sha256()
    for part in parts(whole):
        text = part if type(part) is bytes else ascii(part if type(part) in _ATOMS else type(part).__name__).encode()
        digest.update(b"%d:%b" % (len(text), text))
    return digest.hexdigest()[:16]


def lasting_repr(part: Any) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(part))


def _inside(part: Any) -> list[Any]:
    if type(part) in (tuple, list):
        return list(part)
    if type(part) is dict:
        return [*part.items()]
    if isinstance(part, set | frozenset):
        return sorted(part, key=lasting_repr)
    if isinstance(part, Game):  # without what its solvers have cached
        return [type(part), part.settings()]
    if isinstance(part, torch.Tensor):
        return [part.tolist() if part.dtype is torch.bfloat16 else part.to_dense().numpy(force=True)]
    if isinstance(part, FunctionType | CodeType | type | ModuleType):
        return _inside_code(part)
    if isinstance(part, MethodType | BuiltinMethodType):
        is_global = any(part.__self__ is generator for generator in _GLOBAL_GENERATORS)
        return [part.__name__] if is_global else [getattr(part, "__func__", part.__name__), part.__self__]
    if isinstance(part, property | functools.cached_property | staticmethod | classmethod):
        return [getattr(part, name, None) for name in ("fget", "func", "__func__")]
    try:
        if callable(part) and hasattr(part, "__wrapped__"):  # a function under a cache or a compiler
            return [part.__wrapped__]
        reduced = part.__reduce_ex__(4)
        return [reduced] if isinstance(reduced, str) else [*reduced[:3], *(list(rest or ()) for rest in reduced[3:5])]
    except Exception:  # it cannot be pickled, and each type refuses in its own way
        return [type(part), getattr(part, "__dict__", None) or lasting_repr(part)]


def _inside_code(part: FunctionType | CodeType | type | ModuleType) -> list[Any]:
    if isinstance(part, CodeType):
        return [part.co_code, part.co_consts, part.co_names]
    if isinstance(part, FunctionType):
        inside: list[Any] = [part.__module__, part.__qualname__]
        for cell in part.__closure__ or ():
            with contextlib.suppress(ValueError):  # not yet assigned
                inside.append(cell.cell_contents)
        if is_users(part.__globals__.get("__name__", ""), part.__globals__.get("__file__")):
            inside += [part.__code__, part.__defaults__, part.__kwdefaults__, vars(part)]
            inside += _named_in(part.__code__, part.__globals__)
        return inside
    module = sys.modules.get(part.__module__) if isinstance(part, type) else part
    names = [part.__module__, part.__qualname__, part.__bases__] if isinstance(part, type) else [part.__name__]
    if module is not None and not is_users(module.__name__, vars(module).get("__file__")):
        return names[:2]
    members = vars(part).items()
    return [*names, *((k, v) for k, v in members if isinstance(v, FunctionType) or not k.startswith(("__", "_abc_")))]


def _named_in(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """The globals that the code reads, and the text of the user's modules that it imports as it runs."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield namespace.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            module = "." * steps[place - 2].argval + step.argval
            for name in (module, *(f"{module}{'.' * bool(step.argval)}{to}" for to in steps[place - 1].argval or ())):
                with contextlib.suppress(ImportError, ValueError):
                    spec = importlib.util.find_spec(name, namespace.get("__package__"))
                    if spec and spec.has_location and spec.origin and is_users(spec.name, spec.origin):
                        yield Path(spec.origin).read_bytes()
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _named_in(constant, namespace)
