"""A mutable model's state as bytes, which can be compared, shared between threads and turned back into a copy."""

import array
import collections
import enum
import functools
import io
import logging
import math
import pickle
import random
import sys
import threading
import types
from collections.abc import Iterable
from typing import Any

import numpy as np

from online_games.adapters.models.buffers import Buffers
from online_games.adapters.models.kinds import NotCopyable, reducer_for
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.inspection.reachable import PLAIN, is_torch, is_users, parts, reachable, variables_of
from online_games.hypotheses import FiniteClass, RealClass

PASS_A_MAKER = "Pass a class or a function that makes a fresh model, which then needs no copies"
_SINGLETONS = random.random.__self__, np.random.random.__self__, math.nan, math.inf, np.nan, np.inf  # type: ignore[attr-defined]
_SHARED = (type, types.ModuleType, types.MethodDescriptorType, types.WrapperDescriptorType, np.ufunc, enum.Enum)
_SHARED += (logging.Logger, Game, FiniteClass, RealClass)  # type: ignore[assignment]
_PICKLED_AS_THEY_ARE = {type(None), bool, float, str, bytes, tuple, list, dict, set, frozenset}
_LEAST_ADDRESS = 2**24
_lock = threading.RLock()
_is_users_class = functools.lru_cache(4096)(is_users)


class Snapshots:
    """Pickles one user's models, or raises NotCopyable.

    A snapshot holds only kinds that copy faithfully. Whatever the model's code can also reach from outside it, such as
    a class, a sentinel or a table of constants, is not copied: every copy refers to the one object, as the model does.
    """

    def __init__(self, code: Iterable[Any], with_constructors: bool, shared: Iterable[Any] = ()) -> None:
        """What the user's `code` names is outside the models. Constructors count only where a maker runs them again."""
        self._code, self._with_constructors = list(code), with_constructors
        self._shared = list(shared)  # a snapshot refers to each by its place here
        self._numbers = {id(item): number for number, item in enumerate(self._shared)}
        self._templates: dict[tuple[types.CodeType, int], Any] = {}
        self.outside = {id(item): item for item in (*_SINGLETONS, *self._shared)}
        self.look_outside()

    def of(self, model: Any, is_given: bool = False) -> bytes:
        """The snapshot. The user may still refer to parts of a model that `is_given`, but not to any other's."""
        while True:
            known, pickler = len(self.outside), _Pickler(file := io.BytesIO(), self)
            try:
                pickler.dump(model)
                pickler.require_faithful()
                if not is_given:
                    pickler.require_no_stray_marker(model)
            except Exception as error:
                if len(self.outside) == known:
                    raise _not_copyable(error) from None
            if len(self.outside) == known:  # or else the pickler met new code, which may name what it had copied
                return file.getvalue()

    def model(self, snapshot: bytes) -> Any:
        """A new model in the snapshot's state."""
        try:
            return _Unpickler(snapshot, self._shared).load()
        except Exception as error:
            raise _not_copyable(error) from None

    @property
    def held(self) -> list[Any]:
        """The objects from outside the models, other than code, that the snapshots refer to."""
        return [item for item in self._shared if not callable(item) or not _is_shared(item)]

    def look_outside(self, *code: Any) -> None:
        """Adds to `outside` all that this code can reach. By default it looks again at the code met so far."""
        with _lock:
            for _, item in reachable(code or self._code, self._with_constructors):
                markers = (each for each in variables_of(item).values() if _may_be_a_marker(each))
                self.outside |= {id(each): each for each in (item, *markers)}
            self._code += code

    def template(self, function: Any) -> Any:
        """The code and the globals of a function that a model made. Its closure and defaults are parts of the model."""
        if (key := (function.__code__, id(function.__globals__))) not in self._templates:
            cells = tuple(types.CellType() for _ in function.__closure__ or ())
            self._templates[key] = types.FunctionType(function.__code__, function.__globals__, closure=cells)
            self.look_outside(self._templates[key])
        return self._templates[key]

    def number(self, item: Any) -> int:
        with _lock:
            if id(item) not in self._numbers:
                self._numbers[id(item)] = len(self._shared)
                self._shared.append(item)
        return self._numbers[id(item)]

    def __reduce__(self) -> tuple[Any, ...]:
        """A maker's models are made anew in the other process, so none of their snapshots goes there."""
        if self._with_constructors:
            return Snapshots, ((), True)
        for item in self.held:
            is_own = is_users(type(item)) and not _is_shared(item)
            if type(item) is object or (is_own and type(item).__eq__ is object.__eq__):
                raise Refusal(
                    f"the model shares a {type(item).__name__} with its code, and in another process the two "
                    f"would not be one marker. {PASS_A_MAKER}"
                )
        return Snapshots, (self._code, False, self._shared)


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, snapshots: Snapshots) -> None:
        super().__init__(file, protocol=4)
        self._snapshots, self._outside, self._buffers = snapshots, snapshots.outside, Buffers()
        self._large_numbers: list[int] = []
        self._users_objects: list[Any] = []  # each as often as the model refers to it

    def persistent_id(self, item: Any) -> int | None:
        kind: Any = type(item)
        if id(item) in self._outside:
            return self._snapshots.number(item)
        if kind in _PICKLED_AS_THEY_ARE:
            return None
        if kind is int:
            if item > _LEAST_ADDRESS:  # so large a number may be an `id`
                self._large_numbers.append(item)
        elif kind is bytearray or kind is array.array:
            self._buffers.blocks.append(item)
        elif _may_be_shared(kind) and _is_shared(item):
            self._snapshots.look_outside(item)
            return self._snapshots.number(item)
        elif _is_users_class(kind):
            self._users_objects.append(item)
        return None

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, np.ndarray | np.void):  # a record is a view of its array
            return self._buffers.reduced_array(item)
        if is_torch(item):
            return self._buffers.reduced_tensor(item)
        kind: Any = type(item)
        if kind is types.FunctionType:
            own = {name: getattr(item, name) for name in ("__name__", "__defaults__", "__kwdefaults__", "__dict__")}
            return _function, (self._snapshots.template(item), item.__closure__), (None, own)
        return reducer_for(kind)(item)

    def require_faithful(self) -> None:
        """Call after `dump`. A copy's parts have new addresses, so a stored `id`, or `hash` (id / 16), is refused."""
        self._buffers.require_no_overlap()
        if self._large_numbers:
            addresses = self.memo.copy()
            if any(number in addresses or number << 4 in addresses for number in self._large_numbers):
                raise NotCopyable("the `id` or the `hash` of one of its own parts")

    def require_no_stray_marker(self, model: Any) -> None:
        """Refuses a sentinel that the code does not name, such as one from a cache. Its reference count shows it."""
        self.clear_memo()
        (items := self._users_objects).append(object())
        counts = collections.Counter(map(id, items))
        # The list refers to an item as often as the model does. The last item shows how many references we add.
        spare = [sys.getrefcount(item) - 2 * counts[id(item)] for item in items]
        for item, count in zip(items, spare, strict=True):
            if count > spare[-1] + 1 and item is not model and all(isinstance(part, PLAIN) for _, part in parts(item)):
                raise NotCopyable(f"a {type(item).__name__} that also exists outside the model")


class _Unpickler(pickle.Unpickler):
    def __init__(self, snapshot: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(snapshot))
        self._shared = shared

    def persistent_load(self, number: int) -> Any:
        return self._shared[number]


def _function(template: Any, closure: Any) -> Any:
    return types.FunctionType(template.__code__, template.__globals__, closure=closure)


@functools.lru_cache(4096)
def _may_be_shared(kind: type) -> bool:
    return kind in (object, types.BuiltinFunctionType) or issubclass(kind, _SHARED) or hasattr(kind, "__get__")


def _is_shared(item: Any) -> bool:
    """Whether one object serves all copies, as a class, a function of a module or a bare `object()` does."""
    if type(item) is object or isinstance(item, _SHARED):
        return True
    if isinstance(item, types.BuiltinFunctionType):
        return isinstance(item.__self__, type | types.ModuleType | None)
    found = sys.modules.get(getattr(item, "__module__", None) or "")
    for name in str(getattr(item, "__qualname__", "")).split("."):
        found = getattr(found, name, None)
    return getattr(found, "__func__", found) is item


def _may_be_a_marker(value: Any) -> bool:
    return isinstance(value, str | bytes) or (isinstance(value, float) and not math.isfinite(value))


def _not_copyable(error: Exception) -> NotCopyable:
    return error if isinstance(error, NotCopyable) else NotCopyable(f"something that cannot be pickled ({error})")
