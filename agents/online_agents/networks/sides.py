"""A learner's network for any finite class: it scores the two sides of the point asked, and predicts the higher."""

from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedPolicy, layers
from online_games.interface.classification import LEADING_POINTS, LOG_SCALE, SIDE_COUNTS
from online_games.interface.spaces import CLOCK, Layout

_WIDTH = 64
_FEATURES = 4 + 3 * LEADING_POINTS + 4
_SHARPNESS = 4  # logits for each unit of a score
_CERTAIN = 20.0


class _SideScorer(ActorAndCritic):
    """A side's score is log₂(1 + its size) plus a learned correction, so the untrained network is close to Halving.

    Where the observation marks a side as keeping the whole's `halving_bound`, that side is predicted whatever the
    weights. So every mistake lowers that bound, and searches rely on this.
    """

    latent_dim_vf = _WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.body, self.head = layers(_FEATURES, _WIDTH, _WIDTH), nn.Linear(_WIDTH, 1)
        self.critic_body = layers(2 * _FEATURES, _WIDTH)

    def actor(self, observations: Tensor) -> Tensor:
        logs, marked = _sides(observations)
        scores = logs[:, :, 0] + self.head(self.body(_features(logs)))[:, :, 0]
        return torch.where(marked.any(dim=1, keepdim=True), _CERTAIN * marked.to(scores.dtype), _SHARPNESS * scores)

    def critic_features(self, observations: Tensor) -> Tensor:
        return self.critic_body(_features(_sides(observations)[0]).flatten(1))


def _sides(observations: Tensor) -> tuple[Tensor, Tensor]:
    """log₂(1 + count) [batch, 2, counts], and the marks [batch, 2]."""
    sides = observations[:, :-CLOCK].unflatten(1, (2, SIDE_COUNTS + 1))
    return LOG_SCALE * sides[:, :, :-1], sides[:, :, -1] > 0.5


def _features(logs: Tensor) -> Tensor:
    size, disputed, cells = logs[:, :, :1], logs[:, :, 1:2], logs[:, :, 2:]
    splits = 1 + torch.arange(3 * LEADING_POINTS) // LEADING_POINTS
    evenness = (cells - size + splits).clamp(min=-3)  # 0 for a perfect split
    # A tree of depth d needs 2^d hypotheses, so it matters how far a count is past a power of two.
    leading = (torch.cat([size, cells[:, :, ::LEADING_POINTS]], dim=2).exp2() - 1).round().clamp(min=1)
    past_power = torch.frexp(leading).mantissa.log2()
    scale = [size / 2 - 2, size.clamp(max=4) - 3, disputed - 3, (disputed - size) / 2]
    return torch.cat([*scale, 2 * evenness + 1, 2 * past_power], dim=2)


class SidePolicy(SharedPolicy):
    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        return _SideScorer() if layout.content == "sides" and isinstance(actions, spaces.Discrete) else None
