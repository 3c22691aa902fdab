"""Networks for games in which the learner's draws matter."""

import math
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedNetwork, SharedPolicy, layers, stacked
from online_games.interface.spaces import ADVERSARYS_BLOCKS, CLOCK, Layout

_WIDTH = 128


class _ArmChooser(SharedNetwork):
    """A bandit adversary. From each arm's estimate, its error and the arm's lag, it gives a loss or its logit."""

    def __init__(self, binary: bool) -> None:
        super().__init__(16, 1)
        self._is_binary = binary

    def features(self, observations: Tensor) -> Tensor:
        blocks, left, tick = observations[:, :-CLOCK], observations[:, -2:-1], observations[:, -1:]
        pulls, told, estimates, weights, drawn, losses, gaps = blocks.chunk(ADVERSARYS_BLOCKS, dim=1)
        # In units of √(dT), on which learning rates act. The softmax is then about as Exp3 would weigh the arms.
        behind = (estimates / (1 - estimates).clamp(min=1e-3)).clamp(max=8)
        trust = (-math.sqrt(2 * math.log(gaps.shape[1])) * behind).softmax(dim=1)
        reach = gaps / tick.sqrt()
        errors = behind - reach / math.sqrt(gaps.shape[1])  # by how much the learner overrates each arm's loss
        of_arm = (
            pulls,
            told,
            behind / 2,
            errors - errors.mean(dim=1, keepdim=True),
            2 * estimates,
            2 * weights,
            drawn,
            losses,
            2 * trust,
            behind == 0,
        )
        of_gap = 4 * gaps, torch.exp(-reach), torch.exp(-gaps / tick), (gaps / left.clamp(min=1e-6)).clamp(max=1)
        return stacked(*of_arm, *of_gap, 2 * left - 1, torch.arange(gaps.shape[1]) == 0)

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        if not self._is_binary:
            return 0.5 + 3 * outputs.flatten(1)
        return torch.cat([torch.zeros_like(outputs), 2 * outputs], dim=2).flatten(1)


class ArmPolicy(SharedPolicy):
    """Shares its weights across arms, so one network plays any number of arms and any horizon."""

    def _network(self, layout: Layout, actions: Any) -> SharedNetwork | None:
        fits = (layout.content, layout.role) == ("arms", "adversary")
        return _ArmChooser(isinstance(actions, spaces.MultiDiscrete)) if fits else None


class _Softmax(ActorAndCritic):
    low, latent_dim_vf = -1.0, CLOCK

    def __init__(self, n_inputs: int, n_outputs: int) -> None:
        super().__init__()
        self.body, self.head = layers(n_inputs, _WIDTH, _WIDTH), nn.Linear(_WIDTH, n_outputs)

    def actor(self, observations: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body(observations))
        return logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(dim=1)

    def critic_features(self, observations: Tensor) -> Tensor:
        return observations[:, -CLOCK:]


class SoftmaxPolicy(SharedPolicy):
    """A learner of two dense layers, whose output is its probabilities."""

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        return _Softmax(self.features_dim, actions.shape[0]) if isinstance(actions, spaces.Box) else None
