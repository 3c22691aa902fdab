"""The kinds of object that are known to copy faithfully, and how each is taken apart. Any other is `NotCopyable`.

An object of a class written in Python is copied by its attributes, and its own pickling hooks are not called, since a
hook may leave something out. An object of a compiled class is copied only if that class is named here.
"""

import array
import collections
import datetime
import decimal
import functools
import io
import itertools
import operator
import random
import re
import sys
import threading
import time
import types
import weakref
import zoneinfo
from collections.abc import Callable
from typing import Any

from online_games.core.inspection.entropy import Unseeded
from online_games.core.inspection.reachable import filled_slots, is_users, package_of

Reducer = Callable[[Any], Any]  # returns what `__reduce__` would, or NotImplemented to use the object's own

_LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "river", "torch")  # whose compiled classes pickle themselves well
_OWN_PICKLE = {
    *(complex, range, slice, array.array, decimal.Decimal, re.Pattern, random.Random, types.SimpleNamespace),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone),
    *(functools.partial, operator.itemgetter, operator.attrgetter, operator.methodcaller, itertools.count),
    *(types.BuiltinMethodType, types.MethodWrapperType, collections.deque, collections.OrderedDict),
    *(collections.defaultdict, types.EllipsisType, types.NotImplementedType, types.GenericAlias, types.UnionType),
    *(itertools.cycle, itertools.product, itertools.repeat, zip, map, filter, enumerate, io.StringIO, time.struct_time),
    *(type(iter([])), type(iter(())), type(iter(range(0))), type(reversed([])), zoneinfo.ZoneInfo, decimal.Context),
}
_IMMUTABLE = (tuple, frozenset, int, float, str, bytes)
_CONTAINERS = (dict, collections.OrderedDict, collections.defaultdict, list, collections.deque, set)
_HOOKS = {"__getstate__", "__setstate__", "__getnewargs__", "__getnewargs_ex__", "__reduce__", "__reduce_ex__"}
_HEAP_TYPE = 1 << 9


class NotCopyable(Exception):
    """A model holds something that cannot be copied. The message completes "the model holds …"."""


@functools.lru_cache(4096)
def reducer_for(kind: type) -> Reducer:
    if kind in _OWN_PICKLE:
        return _own_pickle
    if kind in _REDUCERS:
        return _REDUCERS[kind]
    base = next(cls for cls in kind.__mro__ if _is_compiled(cls))
    added = {name: cls for cls in kind.__mro__[::-1] if not _is_compiled(cls) for name in vars(cls)}
    hooks = [added[name] for name in added.keys() & _HOOKS]
    if "__del__" in added and is_users(added["__del__"]):
        raise NotCopyable(f"a {kind.__name__}, whose `__del__` could free in a copy what the original still uses")
    if package_of(kind) == "pandas" or (not is_users(kind) and "__reduce__" in added and base is object):
        return _own_pickle
    if base is object and not hooks and "__new__" not in added and "__slots__" not in added:
        return _own_pickle
    if base is object or base in _IMMUTABLE or base in _CONTAINERS:
        return functools.partial(_by_attributes, base)
    if package_of(base) in _LIBRARIES and not any(map(is_users, hooks)):
        return _own_pickle
    raise NotCopyable(f"a {kind.__name__}, which is not known to copy faithfully")


def _is_compiled(cls: type) -> bool:
    return not cls.__flags__ & _HEAP_TYPE or isinstance(vars(cls).get("__new__"), types.BuiltinFunctionType)


def _own_pickle(item: Any) -> Any:
    return NotImplemented


def _by_attributes(base: Any, item: Any) -> Any:
    """Takes an object apart with the methods of its compiled base, such as `dict`, and not with a subclass's."""
    value: tuple[Any, ...] = ()
    contents: tuple[Any, ...] = ()
    if base in _IMMUTABLE:
        value = (frozenset(base.__iter__(item)),) if base is frozenset else base.__getnewargs__(item)
    elif base is not object:
        entries = list(base.items(item) if issubclass(base, dict) else base.__iter__(item))
        contents = entries, *(getattr(item, name) for name in ("default_factory", "maxlen") if hasattr(base, name))
    state = base, contents, list(filled_slots(item)), getattr(item, "__dict__", None)
    return _blank, (base, type(item), *value), state, None, None, _fill


def _blank(base: Any, kind: type, *value: Any) -> Any:
    return base.__new__(kind, *value)


def _fill(item: Any, state: tuple[Any, ...]) -> None:
    base, contents, slots, attributes = state
    if issubclass(base, dict):
        for key, value in contents[0]:
            base.__setitem__(item, key, value)
        if base is collections.defaultdict:
            base.__init__(item, contents[1])
    elif contents:
        base.__init__(item, *contents)
    for cls, name, value in slots:
        vars(cls)[name].__set__(item, value)
    if attributes is not None:
        object.__setattr__(item, "__dict__", attributes)


def _reduced_cell(cell: Any) -> Any:
    """A variable of a closure. Functions that share one go on sharing it."""
    return types.CellType, (), None if cell == types.CellType() else (None, {"cell_contents": cell.cell_contents})


def _reduced_weak_reference(reference: Any) -> Any:
    """Torch's recurrent layers and schedulers refer weakly to tensors and optimizers that the model holds anyway."""
    torch = sys.modules.get("torch")
    if not (torch and isinstance(reference(), torch.Tensor | torch.optim.Optimizer)):
        raise NotCopyable("a weak reference")
    return weakref.ref, (reference(),)


_REDUCERS: dict[type, Reducer] = {
    types.CellType: _reduced_cell,
    types.MethodType: lambda method: (types.MethodType, (method.__func__, method.__self__)),
    weakref.ref: _reduced_weak_reference,
    Unseeded: lambda generator: (Unseeded, ()),  # so that states merge; any draw from it shows the model to be random
    type(threading.Lock()): lambda lock: (threading.Lock, ()),  # no call is under way, so the lock is open
    type(threading.RLock()): lambda lock: (threading.RLock, ()),
}
