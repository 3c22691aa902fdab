"""Copies of arrays and tensors, in which those that share memory go on sharing it."""

import array
import sys
from itertools import pairwise
from typing import Any

import numpy as np

from online_games.adapters.models.kinds import NotCopyable
from online_games.core.inspection.reachable import is_users
from online_games.core.numeric.arrays import Array


class Buffers:
    """The arrays and tensors of one snapshot. A view is copied as a view, and other shared memory is refused."""

    def __init__(self) -> None:
        self.blocks: list[Any] = []  # the arrays and buffers that are copied by value
        self._may_overlap = False
        self._storages: dict[tuple[int, int], Array] = {}

    def reduced_array(self, item: Any) -> Any:
        """NumPy's own pickle is slow for a small array, and gives a view memory that no longer follows its base."""
        base, dtype, is_plain = item.base, item.dtype, type(item) is np.ndarray
        if is_users(type(item)):
            raise NotCopyable(f"a {type(item).__name__}, whose attributes NumPy's pickle would drop")
        if is_plain and type(base) is np.ndarray and not base.dtype.hasobject and base.flags.forc and item.size:
            return np.ndarray, (item.shape, dtype, base, item.ctypes.data - base.ctypes.data, item.strides)
        self.blocks.append(item)
        self._may_overlap |= base is not None
        if is_plain and dtype.isbuiltin == 1 and dtype.kind in "biuf" and item.flags.carray:
            return _array, (item.tobytes(), dtype.char, *item.shape)
        return NotImplemented

    def reduced_tensor(self, tensor: Any) -> Any:
        """Torch's own pickle holds the storage's address, so equal tensors would never give equal snapshots."""
        torch = sys.modules["torch"]
        if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or (tensor.is_leaf and _has_hooks(tensor)):
            raise NotCopyable("a tensor with hooks, or of a class of its own")
        if tensor.layout != torch.strided or not tensor.is_cpu or tensor.is_quantized or not tensor.numel():
            return NotImplemented
        storage = tensor.untyped_storage()
        if (place := (storage.data_ptr(), storage.nbytes())) not in self._storages:
            self._storages[place] = torch.empty(0, dtype=torch.uint8).set_(storage).numpy()
        layout = str(tensor.dtype), tuple(tensor.shape), tensor.stride(), tensor.storage_offset()
        gradient = tensor.requires_grad, tensor.is_leaf, tensor.grad if tensor.is_leaf else None
        arguments = type(tensor), self._storages[place], layout, *gradient
        return _tensor, arguments, (None, vars(tensor)) if vars(tensor) else None

    def require_no_overlap(self) -> None:
        if self._may_overlap:
            spans = sorted(_span(block) for block in self.blocks if np.size(block))
            if any(later[0] < earlier[1] for earlier, later in pairwise(spans)):
                raise NotCopyable("two arrays or buffers that share their memory")


def _span(block: Array | bytearray | array.array) -> tuple[int, int]:
    """The first address that the block uses, and the first after it."""
    block = block if isinstance(block, np.ndarray) else np.frombuffer(block, np.uint8)
    reaches = [stride * (length - 1) for stride, length in zip(block.strides, block.shape, strict=True)]
    first = block.ctypes.data + sum(reach for reach in reaches if reach < 0)
    return first, first + sum(map(abs, reaches)) + block.itemsize


def _has_hooks(tensor: Any) -> bool:
    return bool(tensor._backward_hooks or getattr(tensor, "_post_accumulate_grad_hooks", None))


def _array(memory: bytes, dtype: str, *shape: int) -> Array:
    return np.ndarray(shape, dtype, memory).copy()


def _tensor(kind: type, memory: Array, layout: tuple[Any, ...], requires_grad: bool, is_leaf: bool, grad: Any) -> Any:
    torch, (dtype, *strides) = sys.modules["torch"], layout
    tensor = torch.from_numpy(memory).view(getattr(torch, dtype.removeprefix("torch."))).as_strided(*strides).detach()
    tensor = tensor.requires_grad_(requires_grad) if kind is torch.Tensor else kind(tensor, requires_grad)
    tensor.grad = grad
    if not is_leaf:  # such as the last loss, whose value is faithful but whose graph is lost
        with torch.enable_grad():
            (tensor := tensor.view_as(tensor)).register_hook(_lost_graph)
    return tensor


def _lost_graph(gradient: Any) -> None:
    raise NotCopyable("a tensor whose gradient a later call asks for")
