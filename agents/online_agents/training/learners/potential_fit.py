"""Fits a potential to the minimax equation, on random positions and on those of the hardest sequences found.

The equation is Φ(lags, n) = min over weights p of max over losses ℓ of p·ℓ + Φ(lags + ℓ, n - 1). The regret of any
sequence is Φ at the start plus the sum of its rounds' residuals, so an attack finds the positions that fit worst.
"""

import math
from collections import deque

import numpy as np
import torch
from torch import Tensor

from online_agents.attacks.gradient_ascent import ascend, positions_along, random_starts, regrets_of
from online_agents.attacks.potential_search import guided_beam, hardest_losses, tensor
from online_agents.networks.potential import Potential
from online_agents.training.learners.soap import Soap
from online_games.interface.games import Array

POSITIONS_PER_UPDATE = 192
_LEARNING_RATE, _WARM_UP_UPDATES, _LONGEST_GRADIENT = 3e-3, 30, 5.0
_RESIDUAL_WEIGHT, _REGRET_WEIGHT, _LEVEL_WEIGHT = 10.0, 0.15, 0.02
_TEMPERATURE = 0.002  # of the soft maximum over a round's hardest losses, at the end of training
_LONGEST_HORIZON = 1000  # the network works in units of √(rounds left), so longer games teach it nothing new
_LONGEST_BEAM = 128
_LONGEST_SHORT_GAME = 100
_CELLS_PER_ATTACK = 50_000
_ATTACKS_IN_POOL = 6


class Pool:
    """The hardest sequences that the latest attacks found in a game of one size."""

    def __init__(self, n_experts: int, horizon: int, binary: bool) -> None:
        self.n_experts, self.horizon, self.binary = n_experts, horizon, binary
        self.hardest = np.zeros((horizon, n_experts))
        self._positions: deque[tuple[Tensor, Tensor]] = deque(maxlen=_ATTACKS_IN_POOL)

    def attack(self, potential: Potential, rng: np.random.Generator) -> float:
        """Add a beam's sequences, and those of gradient ascent from them, from the last hardest and from noise.

        Returns the most regret among them.
        """
        count = min(max(_CELLS_PER_ATTACK // self.hardest.size, 1), 6)
        found = [self.hardest[None]]
        if self.horizon <= _LONGEST_BEAM:
            found.append(guided_beam(potential, self.n_experts, self.horizon, width=16, keep=2, rng=rng))
        starts = np.concatenate([*found, random_starts(count, self.horizon, self.n_experts, rng)])
        ascended = ascend(potential.weights, starts, steps=15, rate=0.15, binary=self.binary)[0]
        losses = tensor(np.concatenate([*found[1:], ascended]))
        with torch.no_grad():
            regrets = regrets_of(potential.weights, losses)
        self.hardest = losses[regrets.argmax()].double().numpy()
        gaps, left = positions_along(losses)
        self._positions.append((gaps.sort(dim=1).values, left))
        return float(regrets.max())

    def sample(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Sorted lags and rounds left: half from the pool, once it holds something, and half at random."""
        parts = []
        if self._positions:
            for attack in rng.integers(len(self._positions), size=4):
                gaps, left = self._positions[attack]
                rows = rng.integers(len(gaps), size=POSITIONS_PER_UPDATE // 8)
                parts.append((gaps[rows], left[rows]))
        parts.append(self.random_positions(POSITIONS_PER_UPDATE - sum(len(left) for _, left in parts), rng))
        return torch.cat([gaps for gaps, _ in parts]), torch.cat([left for _, left in parts])

    def random_positions(self, count: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """The lags of random walks, often with some experts set far behind. Half the positions are whole numbers."""

        def uniform() -> Array:
            return rng.random((count, 1))

        n_experts, horizon = self.n_experts, self.horizon
        left = np.floor(np.where(uniform() < 0.5, (horizon + 1) ** uniform(), 1 + horizon * uniform())).clip(1, horizon)
        walked = np.minimum(horizon - left, left * np.exp(6 * uniform() - 3.5))
        totals = 0.55 * np.sqrt(walked) * rng.standard_normal((count, n_experts))
        close = np.where(uniform() < 0.4, n_experts, np.floor(1.6 * ((n_experts + 1) / 1.6) ** uniform()))
        handicap = np.minimum(horizon - left, np.sqrt(left) * (3 * uniform() ** 0.7 + 9 * (uniform() < 0.1)))
        totals += (np.arange(n_experts) >= close) * handicap
        gaps = np.sort(totals - totals.min(axis=1, keepdims=True), axis=1)
        return tensor(np.where(self.binary | (uniform() < 0.5), gaps.round(), gaps)), tensor(left[:, 0])


def pools_for(n_experts: int, horizon: int, binary: bool) -> list[Pool]:
    """A pool for the game, and for games of half its size, a quarter and so on: it shrinks as experts fall behind."""
    horizon = min(horizon, _LONGEST_HORIZON)
    halvings = range(max(int(math.log2(n_experts)), 1))
    return [Pool(n_experts >> times, max(horizon >> times, min(horizon, 10)), binary) for times in halvings]


class PotentialFit:
    def __init__(self, potential: Potential, pools: list[Pool], rng: np.random.Generator) -> None:
        self.potential, self.pools, self._rng = potential, pools, rng
        potential.whiten([pool.random_positions(2000, rng) for pool in pools])
        self.optimizer = Soap(potential.parameters())

    def update(self, number: int, progress: float) -> None:
        """One step, on the pool whose turn it is. `progress` runs from 0 to 1, and sets the schedules."""
        gaps, left = self.pools[number % len(self.pools)].sample(self._rng)
        self.optimizer.zero_grad()
        with torch.enable_grad():
            self._loss(gaps, left, _TEMPERATURE * 4 ** (1 - progress)).backward()
        torch.nn.utils.clip_grad_norm_(self.potential.parameters(), _LONGEST_GRADIENT)
        self.optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((number + 1) / _WARM_UP_UPDATES, 1) * (1 - progress)
        self.optimizer.step()

    def _loss(self, gaps: Tensor, left: Tensor, temperature: float) -> Tensor:
        """Three terms, which shrink the squared residual, move the weights away from the hardest losses, and lower Φ.

        The first term only makes Φ the worst case of the current weights, good or bad. The other two improve them.
        """
        potential, scale = self.potential, left.sqrt()[:, None]  # a round is worth about 1/√n
        weights = potential.weights(gaps, left)
        losses = hardest_losses(potential, gaps, left, weights.detach(), keep=4, passes=1, rng=self._rng)
        charged = scale * (losses @ weights[:, :, None])[:, :, 0]
        values = potential.value(gaps, left)[:, None]
        residuals = charged + scale * (potential.values_after(gaps, left, losses) - values)
        shares, worst = (residuals.detach() / temperature).softmax(dim=1), residuals.detach().amax(dim=1, keepdim=True)
        # The regret term moves the weights away from the hardest losses. In a long game it holds the slope fixed and
        # trains only the correction: through the slope it would also raise Φ, which would then drift upwards.
        # In a short game the correction alone cannot move the weights far enough, so the slope is trained too.
        pushed = charged
        if self.pools[0].horizon > _LONGEST_SHORT_GAME:
            pushed = scale * (losses @ potential.weights(gaps, left, hold_slope=True)[:, :, None])[:, :, 0]
        fit = (shares * (_RESIDUAL_WEIGHT * worst * residuals + _REGRET_WEIGHT * pushed)).sum(dim=1)
        return fit.mean() + _LEVEL_WEIGHT * (values / scale).mean()
