"""A mutable model's state as bytes, which can be compared, shared between threads and turned back into a copy."""

import io
import pickle
import threading
import types
from typing import Any

import cloudpickle

from online_games.core.errors import InputError

_lock = threading.Lock()


class Snapshots:
    """Pickles models. As in `copy.deepcopy`, classes, modules and plain functions are shared and not copied.

    That is much faster than pickling them, and works for those that cannot be imported by name.
    """

    def __init__(self, shared: list[Any] | None = None) -> None:
        self._shared = shared or []
        self._numbers = {id(item): number for number, item in enumerate(self._shared)}

    def of(self, model: Any) -> bytes:
        file = io.BytesIO()
        try:
            _Pickler(file, self).dump(model)
        except (pickle.PickleError, TypeError) as error:
            raise InputError(
                f"a model is copied by pickling it, and {type(model).__name__} cannot be: {error}. Give it a "
                "`__getstate__` that leaves out files, locks and generators"
            ) from None
        return file.getvalue()

    def model(self, snapshot: bytes) -> Any:
        """A new copy."""
        return _Unpickler(snapshot, self._shared).load()

    def number(self, item: Any) -> int:
        if id(item) not in self._numbers:
            with _lock:
                if id(item) not in self._numbers:
                    self._shared.append(item)
                    self._numbers[id(item)] = len(self._shared) - 1
        return self._numbers[id(item)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (cloudpickle.dumps(self._shared),)


def _unpickled(shared: bytes) -> Snapshots:
    return Snapshots(pickle.loads(shared))


def _shared_item(number: int) -> Any:
    """Marks a shared item in a snapshot. The unpickler looks the number up in its place."""
    raise pickle.UnpicklingError("a snapshot can be read only by the Snapshots that made it")


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, snapshots: Snapshots) -> None:
        super().__init__(file, protocol=4)
        self._snapshots = snapshots

    def reducer_override(self, item: Any) -> Any:
        if item is _shared_item:
            return NotImplemented
        if isinstance(item, types.FunctionType) and item.__closure__:  # it may hold a part of the model
            return super().reducer_override(item)
        if isinstance(item, type | types.ModuleType | types.FunctionType):
            return _shared_item, (self._snapshots.number(item),)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, snapshot: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(snapshot))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared_item.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)
