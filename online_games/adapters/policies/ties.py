"""Finds near ties in a network's `argmax`, where rounding can make the action depend on the size of the batch."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from online_games.core.numeric.arrays import Array

_NEAR = 1e-5  # relative to the size of the outputs
Result = TypeVar("Result")


def with_near_ties(call: Callable[[], Result], size: int) -> tuple[Result, Array]:
    """What the call returns, and the rows of its batch in which one of torch's `argmax` calls was nearly tied."""
    is_near = np.zeros(size, bool)
    if "torch" not in sys.modules:
        return call(), is_near
    with _tie_watch()(is_near):
        return call(), is_near


@functools.cache
def _tie_watch() -> type:
    torch = sys.modules["torch"]

    class TieWatch(torch.overrides.TorchFunctionMode):  # type: ignore[name-defined]
        def __init__(self, is_near: Array) -> None:
            super().__init__()
            self._is_near = is_near

        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            if function in (torch.argmax, torch.Tensor.argmax) and args:
                outputs = args[0]
                if outputs.dim() == 2 and len(outputs) == len(self._is_near) and outputs.shape[1] > 1:
                    best, second = outputs.detach().topk(2, dim=1).values.T
                    self._is_near |= (best - second <= _NEAR * (1 + best.abs())).cpu().numpy()
            return function(*args, **kwargs or {})

    return TieWatch
