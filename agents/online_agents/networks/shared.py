"""What the networks that share their weights across points, experts or examples have in common."""

import itertools
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from online_games import InputError
from online_games.interface.spaces import Layout, layout_of

_WIDTH = 32


def layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*(layer for pair in itertools.pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))


def stacked(*features: Tensor) -> Tensor:
    dtype = next(each.dtype for each in features if each.is_floating_point())  # the observations', whatever the default
    return torch.stack([feature.to(dtype) for feature in torch.broadcast_tensors(*features)], dim=-1)


def checked(observations: Tensor, low: float = 0) -> Tensor:
    """Refuses normalised observations, by their range: VecNormalize leaves the space alone. The last entry is 1/T."""
    least, most = observations.aminmax()
    if least < low - 1e-4 or most > 1 + 1e-4 or observations[:, -1].min() <= 0:
        raise InputError(
            "this policy reads the env's own observations, which lie in [0, 1], and these do not; "
            'use VecNormalize(env, norm_obs=False), or "MlpPolicy"'
        )
    return observations


def _is_rescaled(actions: spaces.Space[Any]) -> bool:
    if not isinstance(actions, spaces.Box) or not np.isfinite(actions.high).any():
        return False
    return bool((actions.low != -1).any() or (actions.high != 1).any())


class ActorAndCritic(nn.Module):
    """What Stable-Baselines3 calls the MLP extractor. Its actor gives the action's logits or mean."""

    low = 0.0  # the least entry of an observation
    latent_dim_vf: int
    latent_dim_pi = 1  # unused, since no layer follows the actor
    head: nn.Linear  # the actor's last layer, which starts near zero

    def actor(self, observations: Tensor) -> Tensor:
        raise NotImplementedError

    def critic_features(self, observations: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.actor(checked(observations, self.low))

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.critic_features(checked(observations, self.low))


class SharedNetwork(ActorAndCritic):
    """Runs one small network on every item (a point or an expert), beside a summary of all of them."""

    latent_dim_vf = 2 * _WIDTH

    def __init__(self, n_features: int, n_outputs: int) -> None:
        super().__init__()
        self.embed = layers(n_features, _WIDTH)
        self.own, self.summary = nn.Linear(_WIDTH, _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH, bias=False)
        self.head = nn.Linear(_WIDTH, n_outputs)
        self.critic_embed, self.critic = layers(n_features, _WIDTH), layers(2 * _WIDTH, 2 * _WIDTH)

    def features(self, observations: Tensor) -> Tensor:
        """[batch, items, features]"""
        raise NotImplementedError

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        return outputs.flatten(1)

    def pooled(self, items: Tensor, features: Tensor) -> Tensor:
        return torch.cat([items.mean(dim=1), items.amax(dim=1)], dim=1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(checked(observations, self.low))
        return self._actor(features), self._critic(features)

    def actor(self, observations: Tensor) -> Tensor:
        return self._actor(self.features(observations))

    def critic_features(self, observations: Tensor) -> Tensor:
        return self._critic(self.features(observations))

    def _actor(self, features: Tensor) -> Tensor:
        items = self.embed(features)
        summary = self.summary(self.pooled(items, features))[:, None]
        return self.actions(self.head(torch.relu(self.own(items) + summary)), features)

    def _critic(self, features: Tensor) -> Tensor:
        return self.critic(self.pooled(self.critic_embed(features), features))


class SharedPolicy(ActorCriticPolicy):
    reads_raw_observations = True  # so the policy can be played without its model

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        """The network for this seat, or None if there is none."""
        raise NotImplementedError

    def _layout(self) -> Layout | None:
        return layout_of(self.observation_space)

    def _build_mlp_extractor(self) -> None:
        name, layout = type(self).__name__, self._layout()
        if self.use_sde:
            raise InputError(f'{name} has no last hidden layer for gSDE to perturb; drop use_sde, or use "MlpPolicy"')
        if layout is None or (self.features_dim,) != self.observation_space.shape:
            raise InputError(
                f"{name} reads the env's own observations, and these are not marked as such; remove any frame stack, "
                'observation wrapper or features extractor, or use "MlpPolicy". To load an older file, pass '
                'custom_objects={"observation_space": env.observation_space}'
            )
        network: Any = None if _is_rescaled(self.action_space) else self._network(layout, self.action_space)
        if network is None:
            raise InputError(f'{name} does not fit {layout} with actions in {self.action_space}; use "MlpPolicy"')
        self.mlp_extractor = network

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()
        head: Any = self.mlp_extractor.head
        nn.init.orthogonal_(head.weight, gain=0.01)
        self.float()  # float32 like the observations, whatever torch's default
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]
