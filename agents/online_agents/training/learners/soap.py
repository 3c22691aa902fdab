"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each layer's gradient covariances.

Fitting a small network to an equation is badly conditioned, and on that task SOAP fits better than Adam in equal time.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM_DECAY, _SQUARE_DECAY = 0.9, 0.98
_STEPS_PER_BASIS = 20


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        super().__init__(parameters, {"lr": 0.0})  # the caller sets the rate before each step

    def step(self, closure: Any = None) -> Any:
        with torch.no_grad():
            for group in self.param_groups:
                for parameter in group["params"]:
                    direction = _direction(parameter.grad.reshape(len(parameter), -1), self.state[parameter])
                    parameter.sub_(direction.view_as(parameter), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    rows, columns = gradient @ gradient.T, gradient.T @ gradient
    if not state:
        state |= {"step": torch.tensor(0), "rows": torch.zeros_like(rows), "columns": torch.zeros_like(columns)}
        state |= {"momentum": torch.zeros_like(gradient), "squares": torch.zeros_like(gradient)}
    steps = int(state["step"].add_(1))
    state["momentum"].lerp_(gradient, 1 - _MOMENTUM_DECAY)
    state["rows"].lerp_(rows, 1 - _SQUARE_DECAY)
    state["columns"].lerp_(columns, 1 - _SQUARE_DECAY)
    if steps < _STEPS_PER_BASIS // 2 or steps % _STEPS_PER_BASIS == 0:
        state["row_axes"], state["column_axes"] = _axes(state["rows"]), _axes(state["columns"])
    row_axes, column_axes = state["row_axes"], state["column_axes"]
    state["squares"].lerp_((row_axes.T @ gradient @ column_axes) ** 2, 1 - _SQUARE_DECAY)
    spread = (state["squares"] / (1 - _SQUARE_DECAY**steps)).sqrt() + 1e-8
    return row_axes @ (row_axes.T @ state["momentum"] @ column_axes / spread) @ column_axes.T


def _axes(covariance: Tensor) -> Tensor:
    jitter = 1e-12 * torch.eye(len(covariance), dtype=torch.float64)
    return torch.linalg.eigh(covariance.double() + jitter).eigenvectors.to(covariance.dtype)
