"""The adversary's network against a learner with memory. Its weights are shared across points."""

from typing import Any

import torch
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedNetwork, SharedPolicy, layers, stacked
from online_games.interface.classification import RIVAL_BLOCKS
from online_games.interface.spaces import Layout

_FEATURES, _POSSIBLE = RIVAL_BLOCKS + 5, 1
_CODE_BITS, _WIDTH, _PRIME = 24, 96, 2**31 - 1
_HANDICAP, _NEVER = 6.0, 1e4  # taken from the logit of an action that forces no mistake, or repeats another
_GAIN = 4.0  # multiplies the outputs, so that a few steps of training can make a choice sharp


class TraitScorer(SharedNetwork):
    """A rule that scores each point by its traits. It reads neither the round nor the point's number."""

    low = -1.0

    def __init__(self, n_points: int) -> None:
        super().__init__(_FEATURES, 2)
        self._n = n_points

    def features(self, observations: Tensor) -> Tensor:
        blocks = observations[:, : (RIVAL_BLOCKS + 1) * self._n].unflatten(1, (-1, self._n)).unbind(1)
        predictions, possible, mistakes, rivalry, border, narrowness, length, balance, overlap, *use, shares = blocks
        labels = (predictions > 0.5) != (possible > 0)  # the label that is a mistake, if one is allowed
        signs, survivors = 2 * labels - 1, shares.where(labels, 1 - shares)
        signed = signs * mistakes, signs * balance, signs * overlap, signs * length
        closeness = rivalry, border, narrowness
        sureness = (2 * predictions - 1).abs()
        return stacked(signs, possible, *signed, *closeness, length, overlap, *use, sureness, survivors, survivors == 1)

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        is_right = features[..., _POSSIBLE] == 0
        handicaps = stacked(torch.full_like(outputs[..., 0], _HANDICAP) + _NEVER * is_right, _HANDICAP * is_right)
        return (_GAIN * outputs - handicaps).flatten(1)


class RuleWithExceptions(TraitScorer):
    """The network of stored `rivals` agents: a rule, plus exceptions that look up one sequence by round and point.

    The exceptions apply only in classes with as many points as the one they were fitted on. Training never fits them.
    """

    fitted_points: Tensor

    def __init__(self, n_points: int) -> None:
        super().__init__(n_points)
        self.exceptions = nn.Sequential(layers(_FEATURES + _CODE_BITS, _WIDTH), nn.Linear(_WIDTH, 2))
        self.register_buffer("fitted_points", torch.tensor(0))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return ActorAndCritic.forward(self, observations)

    def actor(self, observations: Tensor) -> Tensor:
        features = self.features(observations)
        if self.fitted_points != self._n:
            return self._actor(features)
        coded = torch.cat([features, self._codes(observations).to(features.dtype)], dim=2)
        return self._actor(features) + _GAIN * self.exceptions(coded).flatten(1)

    def _codes(self, observations: Tensor) -> Tensor:
        """[batch, points, bits] of ±1: a hash in whole numbers, which every machine works out alike."""
        left, tick = observations[:, -2:].double().unbind(1)
        hashes = (((1 - left) / tick).round().long()[:, None] * self._n + torch.arange(self._n)) % _PRIME
        for _ in range(3):
            hashes = ((hashes * 48271 + 11) % _PRIME) ** 2 % _PRIME
        return 2 * ((hashes[..., None] >> torch.arange(_CODE_BITS)) & 1) - 1


def without_exceptions(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights with any exceptions switched off, so that a run that goes on from them learns only a rule."""
    return {key: 0 * tensor if key.endswith(".fitted_points") else tensor for key, tensor in tensors.items()}


class TraitPolicy(SharedPolicy):
    """An adversary for any finite class, with observation="rivals"."""

    scorer = TraitScorer

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        return self.scorer(layout.items) if layout.observation == "rivals" else None


class RivalPolicy(TraitPolicy):
    scorer = RuleWithExceptions
