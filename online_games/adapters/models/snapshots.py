"""A mutable model's state as bytes, which can be compared, shared between threads and turned back into a copy."""

import functools
import io
import pickle
import random
import sys
import threading
import types
from typing import Any

import cloudpickle
import numpy as np

from online_games.core.errors import Refusal
from online_games.core.inspection.randomness import is_idle
from online_games.core.inspection.reachable import is_users
from online_games.core.numeric.arrays import Array

_lock = threading.Lock()
_PICKLING_HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
_GLOBAL_GENERATORS = {id(random.random.__self__), id(np.random.random.__self__)}  # type: ignore[attr-defined]
_SHARED_KINDS = (type, types.ModuleType, types.FunctionType)
PASS_A_MAKER = "Pass a class or a function that makes a fresh model, which then needs no copies"


class LossyCopy(Exception):
    """Its argument says what the copy lacks."""


class _NoDraws(random.Random):
    """Stands in a copy for a generator that the model had never drawn from."""

    def __init__(self) -> None:
        self.gauss_next = None

    def random(self) -> float:
        raise LossyCopy("a generator")

    def getrandbits(self, k: int) -> int:
        raise LossyCopy("a generator")

    def __reduce__(self) -> tuple[Any, ...]:
        return _NoDraws, ()


class Snapshots:
    """Pickles models. As in `copy.deepcopy`, classes, modules and plain functions are shared and not copied.

    That is much faster than pickling them, and works for those that cannot be imported by name.
    """

    def __init__(self, shared: list[Any] | None = None) -> None:
        self._shared = shared or []
        self._numbers = {id(item): number for number, item in enumerate(self._shared)}
        self.has_met_hooks = False  # whether a user's class has chosen for itself what a pickle keeps

    def of(self, model: Any, without_generators: bool = False) -> bytes:
        """With `without_generators`, a model that has drawn from one raises LossyCopy, as does a copy that draws."""
        file = io.BytesIO()
        try:
            _Pickler(file, self, without_generators).dump(model)
        except LossyCopy:
            raise
        except Exception as error:
            raise Refusal(
                f"a model is copied by pickling it, and {type(model).__name__} cannot be: {error}. {PASS_A_MAKER}"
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
        return _unpickled, (cloudpickle.dumps(self._shared),), {"has_met_hooks": self.has_met_hooks}


def _unpickled(shared: bytes) -> Snapshots:
    return Snapshots(pickle.loads(shared))


def _shared_item(number: int) -> Any:
    """Marks a shared item in a snapshot. The unpickler looks the number up in its place."""
    raise pickle.UnpicklingError("a snapshot can be read only by the Snapshots that made it")


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, snapshots: Snapshots, without_generators: bool) -> None:
        super().__init__(file, protocol=4)
        self._snapshots, self._without_generators = snapshots, without_generators
        self._storages: dict[int, Array] = {}

    def reducer_override(self, item: Any) -> Any:
        kind: Any = type(item)
        if item is _shared_item:
            return NotImplemented
        if kind is np.ndarray:
            return _reduced_array(item)
        if kind is types.FunctionType and item.__closure__:  # it may hold a part of the model
            return super().reducer_override(item)
        if isinstance(item, _SHARED_KINDS) or id(item) in _GLOBAL_GENERATORS:
            return _shared_item, (self._snapshots.number(item),)
        if self._without_generators and kind is random.Random:
            if not is_idle(item):
                raise LossyCopy("a generator")
            return _NoDraws, ()
        if (torch := sys.modules.get("torch")) and kind in (torch.Tensor, torch.nn.Parameter):
            return self._reduced_tensor(torch, item)
        has_hooks, has_finalizer = _own_methods(kind)
        if has_finalizer and not has_hooks:
            raise TypeError(f"{kind.__name__} has a `__del__`, so a copy could free what the original still uses")
        self._snapshots.has_met_hooks |= has_hooks
        return NotImplemented

    def _reduced_tensor(self, torch: Any, tensor: Any) -> Any:
        """By value. Torch's own pickle holds an address, so that no two tensors would be one state."""
        if tensor.layout != torch.strided or not tensor.is_cpu or tensor.is_quantized or not tensor.numel():
            return NotImplemented
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in self._storages:
            self._storages[storage.data_ptr()] = torch.empty(0, dtype=torch.uint8).set_(storage).numpy()
        layout = str(tensor.dtype), tuple(tensor.shape), tensor.stride(), tensor.storage_offset()
        grad = tensor.grad if tensor.is_leaf else None
        memory = self._storages[storage.data_ptr()]
        return (
            _tensor,
            (type(tensor), memory, layout, tensor.requires_grad, grad),
            vars(tensor) or None,
            None,
            None,
            _set_vars,
        )


@functools.lru_cache(1024)
def _own_methods(kind: type) -> tuple[bool, bool]:
    """Whether a user's class says how it is pickled, and whether it says how it is deleted."""
    names = {name for cls in kind.__mro__ if is_users(cls) for name in vars(cls)}
    return not names.isdisjoint(_PICKLING_HOOKS), "__del__" in names


def _reduced_array(array: Array) -> Any:
    """NumPy's own pickle is slow for a small array, and gives a view memory that would no longer follow its base."""
    base, dtype = array.base, array.dtype
    if base is None and dtype.isbuiltin == 1 and dtype.kind in "biuf" and array.flags.carray:
        return _array, (array.tobytes(), dtype.char, *array.shape)
    if type(base) is not np.ndarray or base.dtype.hasobject or not base.flags.forc or not array.size:
        return NotImplemented
    return np.ndarray, (array.shape, array.dtype, base, array.ctypes.data - base.ctypes.data, array.strides)


def _array(memory: bytes, dtype: str, *shape: int) -> Array:
    return np.ndarray(shape, dtype, memory).copy()


def _tensor(kind: type, memory: Array, layout: tuple[Any, ...], requires_grad: bool, grad: Any) -> Any:
    torch, (dtype, *strides) = sys.modules["torch"], layout
    tensor = torch.from_numpy(memory).view(getattr(torch, dtype.removeprefix("torch."))).as_strided(*strides).detach()
    tensor = tensor.requires_grad_(requires_grad) if kind is torch.Tensor else kind(tensor, requires_grad)
    tensor.grad = grad
    return tensor


def _set_vars(item: Any, attributes: dict[str, Any]) -> None:
    vars(item).update(attributes)


class _Unpickler(pickle.Unpickler):
    def __init__(self, snapshot: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(snapshot))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared_item.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)
