"""What the networks that share their weights across points or experts have in common."""

import itertools
from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from online_games.core.errors import InputError

_WIDTH = 32


def _layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*(layer for pair in itertools.pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))


def stacked(*features: Tensor) -> Tensor:
    return torch.stack([feature.float() for feature in torch.broadcast_tensors(*features)], dim=-1)


class SharedNetwork(nn.Module):
    """Runs one small network on every item (a point or an expert), beside a summary of all of them."""

    latent_dim_vf = 2 * _WIDTH
    latent_dim_pi = 1  # unused: the actor's output is already the action's logits or mean

    def __init__(self, n_features: int, n_outputs: int) -> None:
        super().__init__()
        self.embed = _layers(n_features, _WIDTH)
        self.own, self.summary = nn.Linear(_WIDTH, _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH, bias=False)
        self.head = nn.Linear(_WIDTH, n_outputs)
        self.critic_embed, self.critic = _layers(n_features, _WIDTH), _layers(2 * _WIDTH, 2 * _WIDTH)

    def features(self, observations: Tensor) -> Tensor:
        """[batch, items, features]"""
        raise NotImplementedError

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        return outputs.flatten(1)

    def pooled(self, items: Tensor, features: Tensor) -> Tensor:
        return torch.cat([items.mean(dim=1), items.amax(dim=1)], dim=1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(observations)
        return self._actor(features), self._critic(features)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self._actor(self.features(observations))

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self._critic(self.features(observations))

    def _actor(self, features: Tensor) -> Tensor:
        items = self.embed(features)
        summary = self.summary(self.pooled(items, features))[:, None]
        return self.actions(self.head(torch.relu(self.own(items) + summary)), features)

    def _critic(self, features: Tensor) -> Tensor:
        return self.critic(self.pooled(self.critic_embed(features), features))


class SharedPolicy(ActorCriticPolicy):
    def _network(self, size: int, space: Any) -> SharedNetwork | None:
        raise NotImplementedError

    def _build_mlp_extractor(self) -> None:
        network: Any = self._network(self.features_dim, self.action_space)
        if network is None:
            raise InputError(f"{type(self).__name__} does not fit {self.observation_space} and {self.action_space}")
        self.mlp_extractor = network

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()
        head: Any = self.mlp_extractor.head
        nn.init.orthogonal_(head.weight, gain=0.01)
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]
