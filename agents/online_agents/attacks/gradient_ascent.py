"""Gradient ascent on a whole sequence of losses, against a torch learner of the experts game."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from online_games.interface.games import Array

Weigher = Callable[[Tensor, Tensor], Tensor]  # lags [batch, experts] and rounds left [batch] to weights


def positions_along(losses: Tensor) -> tuple[Tensor, Tensor]:
    """The lags [sequences × T, experts] and the rounds left before each round of `losses` [sequences, T, experts]."""
    totals = (losses.cumsum(dim=1) - losses).flatten(0, 1)
    left = torch.arange(losses.shape[1], 0, -1, dtype=torch.float32).repeat(len(losses))
    return totals - totals.amin(dim=1, keepdim=True), left


def regrets_of(weigh: Weigher, losses: Tensor) -> Tensor:
    """Each sequence's regret. The lags depend on the losses alone, so all rounds go through the network at once."""
    weights = weigh(*positions_along(losses)).view_as(losses)
    return (weights * losses).sum(dim=(1, 2)) - losses.sum(dim=1).amin(dim=1)


def random_starts(count: int, horizon: int, n_experts: int, rng: np.random.Generator) -> Array:
    """Sequences of losses to ascend from: every other one is 0/1, and the rest are uniform."""
    starts = rng.random((count, horizon, n_experts))
    starts[::2] = starts[::2].round()
    return starts


@torch.inference_mode(False)
@torch.enable_grad()
def ascend(weigh: Weigher, starts: Array, steps: int, rate: float, binary: bool = False) -> tuple[Array, Array]:
    """The hardest losses [sequences, T, experts] that Adam meets from each start, and their regrets in float32.

    With `binary`, the rounded losses are played, and their gradient moves the unrounded ones.
    """
    free = torch.tensor(starts, dtype=torch.float32, requires_grad=True)
    optimizer = torch.optim.Adam([free], rate, maximize=True)
    hardest, most = free.detach().clone(), torch.full((len(free),), -torch.inf, dtype=torch.float32)
    for _ in range(steps):
        losses = (free.round() if binary else free).detach().requires_grad_()
        regrets = regrets_of(weigh, losses)
        # Asking for this gradient alone leaves those of the learner's own parameters untouched.
        free.grad = torch.autograd.grad(regrets.sum(), losses)[0].nan_to_num(0, 0, 0)
        with torch.no_grad():
            better = regrets > most
            hardest[better], most[better] = losses[better], regrets[better]
            optimizer.step()
            free.clamp_(0, 1)
    return hardest.double().numpy(), most.double().numpy()
