"""Networks for the experts game."""

from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor

from online_agents.networks.shared import SharedNetwork, SharedPolicy, stacked
from online_games.interface.spaces import CLOCK, Layout


def _gap_features(scaled_gaps: Tensor, clock: Tensor) -> list[Tensor]:
    """Lags in units of a loss and of √(rounds left), the scale on which they matter. Ranks break ties by index."""
    horizon = 1 / clock[:, 1:]
    gaps, left = scaled_gaps * horizon, (clock[:, :1] * horizon).clamp(min=1)
    reach = gaps / left.sqrt()
    ranks = gaps.argsort(dim=1, stable=True).argsort(dim=1)
    return [
        reach.clamp(max=4) / 2,
        torch.exp(-reach),
        torch.exp(-gaps),
        (gaps / left).clamp(max=1),
        2 * clock[:, :1] - 1,
        1 / left,
        ranks == 0,
        ranks % 2,
        ranks / gaps.shape[1],
    ]


class _ExpertWeigher(SharedNetwork):
    def __init__(self, pure: bool) -> None:
        super().__init__(9, 1)
        self.pure = pure

    def features(self, observations: Tensor) -> Tensor:
        return stacked(*_gap_features(observations[:, :-CLOCK], observations[:, -CLOCK:]))

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        logits = 4 * outputs[:, :, 0]
        return logits if self.pure else logits.softmax(dim=1)


class _LossChooser(SharedNetwork):
    def __init__(self, binary: bool) -> None:
        super().__init__(11, 1 + binary)
        self.centre = 0.0 if binary else 0.5
        self.scale = 1 if binary else 3

    def features(self, observations: Tensor) -> Tensor:
        gaps, weights = observations[:, :-CLOCK].chunk(2, dim=1)
        return stacked(*_gap_features(gaps, observations[:, -CLOCK:]), 2 * weights, weights * weights.shape[1] > 1)

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        return self.centre + self.scale * outputs.flatten(1)


class ExpertPolicy(SharedPolicy):
    """Shares its weights across experts, so one network plays any number of experts and any horizon."""

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """For losses in a Box, PPO's entropy bonus becomes a pull of the mean towards the middle of [0, 1].

        Clipping hides a Gaussian's entropy: once its mean is far outside the box, the adversary never explores again.
        """
        values, log_probabilities, entropy = super().evaluate_actions(obs, actions)
        if isinstance(self.mlp_extractor, _LossChooser) and isinstance(self.action_space, spaces.Box):
            normal: Any = self.action_dist.distribution
            entropy = -(((normal.mean - 0.5) / normal.stddev) ** 2).sum(dim=1) / 2
        return values, log_probabilities, entropy

    def _network(self, layout: Layout, actions: Any) -> SharedNetwork | None:
        if (layout.content, layout.observation) != ("gaps", "basic"):
            return None
        if layout.role == "learner":
            return _ExpertWeigher(pure=isinstance(actions, spaces.Discrete))
        return _LossChooser(binary=isinstance(actions, spaces.MultiDiscrete))
