"""The adversary's network for the observation that shows its opponent."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedPolicy, layers
from online_games.interface.classification import OPPONENT_BLOCKS
from online_games.interface.spaces import CLOCK, Layout

_WIDTH = 64


class MistakeChooser(ActorAndCritic):
    """An MLP reads the whole position but the clock, so it plays the same at any horizon.

    It gives each action a logit, and also weighs four features that every point has. Those weights let it learn a rule
    such as "return to the point with most mistakes" at once for all points.
    """

    low, latent_dim_vf = -1.0, _WIDTH
    handicap: Tensor  # taken from the logits of the actions that force no mistake

    def __init__(self, n_points: int, size: int) -> None:
        super().__init__()
        self._n = n_points
        self.body = layers(size - CLOCK, _WIDTH, _WIDTH)
        self.head = nn.Linear(_WIDTH, 2 * n_points + 4)
        self.register_buffer("handicap", torch.tensor(math.log(2 * n_points) + 2))

    def outputs(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the features for the critic."""
        n = self._n
        predictions, possible, squashed, basic = observations[:, :-CLOCK].tensor_split(
            [n, 2 * n, OPPONENT_BLOCKS * n], 1
        )
        # Undoes the squashing, which gives the counts over 4. A linear learner's weights are linear in those counts.
        counts = squashed / (1 - squashed.abs()).clamp(min=1e-4)
        hidden = self.body(torch.cat([predictions, possible, counts, basic], dim=1))
        confirm, contradict, weights = self.head(hidden).tensor_split([n, 2 * n], dim=1)
        features = torch.stack([counts.abs(), squashed.abs(), basic[:, :n], predictions], dim=1)
        contradict = contradict + (weights[:, :, None] * features).sum(dim=1) + (possible - 1) * self.handicap
        return torch.stack([confirm - self.handicap, contradict], dim=2).flatten(1), hidden

    def actor(self, observations: Tensor) -> Tensor:
        return self.outputs(observations)[0]

    def critic_features(self, observations: Tensor) -> Tensor:
        return self.outputs(observations)[1]


class OpponentPolicy(SharedPolicy):
    """An adversary for one class, with observation="opponent"."""

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        fits = layout.observation == "opponent" and layout.content != "reactions"
        return MistakeChooser(layout.items, self.features_dim) if fits else None
