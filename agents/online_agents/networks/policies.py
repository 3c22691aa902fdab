"""Stable-Baselines3 policies. Each network acts on the seat's observation alone.

Saved agents name these layers, so a change to a network's features or shape needs a new name in `NETWORKS`.
"""

import itertools
from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from online_games.classification.observations import CLOCK
from online_games.classification.pair_observations import PAIR_BLOCKS
from online_games.core.errors import InputError

_WIDTH = 32


def _layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*(layer for pair in itertools.pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))


def _stacked(*features: Tensor) -> Tensor:
    return torch.stack([feature.float() for feature in torch.broadcast_tensors(*features)], dim=-1)


class _SharedNetwork(nn.Module):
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


def _split_features(shares: Tensor, size_entry: Tensor) -> list[Tensor]:
    """What a share of votes says about the two sides of a split."""
    log_size = 1 / size_entry - 1
    balance = 2 * torch.minimum(shares, 1 - shares)
    sides = [(log_size + torch.log2(share.clamp(min=1e-9))).clamp(min=-1) for share in (1 - shares, shares)]
    smaller = torch.minimum(*sides)
    return [2 * shares - 1, balance, balance > 0, smaller / 4, smaller.clamp(max=1), log_size / 4]


class _PointChooser(_SharedNetwork):
    """The classification adversary. Its two outputs for a point are the logits of confirming and contradicting."""

    def __init__(self, pairs: bool) -> None:
        super().__init__(9 + 3 * (PAIR_BLOCKS // 2) * pairs, 2)
        self.blocks = 1 + PAIR_BLOCKS * pairs

    def features(self, observations: Tensor) -> Tensor:
        shares, *pairs = observations[:, : -CLOCK - 1].chunk(self.blocks, dim=1)
        features = _split_features(shares, observations[:, -CLOCK - 1, None])
        balance = features[1]
        most, least = balance.amax(1, keepdim=True), balance.where(balance > 0, 1).amin(1, keepdim=True)
        features += [balance >= most - 1e-6, (balance - least).abs() <= 1e-6, 4 * (balance - most).clamp(min=-0.5)]
        if pairs:
            rarer_is_one = shares < 0.5
            for zeros, ones in zip(pairs[: PAIR_BLOCKS // 2], pairs[PAIR_BLOCKS // 2 :], strict=True):
                weakest = torch.minimum(zeros, ones)
                features += [ones.where(rarer_is_one, zeros) * 2 - 1, zeros.where(rarer_is_one, ones) * 2 - 1, weakest]
        return _stacked(*features)

    def pooled(self, items: Tensor, features: Tensor) -> Tensor:
        """Over the points in dispute only, so that settled points change nothing however many they are."""
        disputed = features[:, :, 2:3]
        items = items * disputed
        return torch.cat([items.sum(dim=1) / disputed.sum(dim=1).clamp(min=1), items.amax(dim=1)], dim=1)


class _PointLabeller(_SharedNetwork):
    """The classification learner. It answers with its output at the point asked."""

    def __init__(self, n_outputs: int) -> None:
        super().__init__(7, n_outputs)

    def features(self, observations: Tensor) -> Tensor:
        shares, asked = observations[:, : -CLOCK - 2].chunk(2, dim=1)
        return _stacked(asked, *_split_features(shares, observations[:, -CLOCK - 1, None]))

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        return (outputs * features[:, :, :1]).sum(dim=1)


def _gap_features(scaled_gaps: Tensor, clock: Tensor) -> list[Tensor]:
    """Gaps in units of a loss and of √(rounds left), the scale on which they matter. Ranks break ties by index."""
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


class _ExpertWeigher(_SharedNetwork):
    def __init__(self, pure: bool) -> None:
        super().__init__(9, 1)
        self.pure = pure

    def features(self, observations: Tensor) -> Tensor:
        return _stacked(*_gap_features(observations[:, :-CLOCK], observations[:, -CLOCK:]))

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        logits = 4 * outputs[:, :, 0]
        return logits if self.pure else logits.softmax(dim=1)


class _LossChooser(_SharedNetwork):
    def __init__(self, binary: bool) -> None:
        super().__init__(11, 1 + binary)
        self.centre = 0.0 if binary else 0.5
        self.scale = 1 if binary else 3

    def features(self, observations: Tensor) -> Tensor:
        gaps, weights = observations[:, :-CLOCK].chunk(2, dim=1)
        return _stacked(*_gap_features(gaps, observations[:, -CLOCK:]), 2 * weights, weights * weights.shape[1] > 1)

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        return self.centre + self.scale * outputs.flatten(1)


class _SharedPolicy(ActorCriticPolicy):
    def _network(self, size: int, space: Any) -> _SharedNetwork | None:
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


class PointPolicy(_SharedPolicy):
    """Shares its weights across points, so one network plays any finite class. For the realizable game."""

    def _network(self, size: int, space: Any) -> _SharedNetwork | None:
        actions = getattr(space, "n", 1)
        if actions <= 2 and size % 2 == 0 and size > CLOCK + 2:
            return _PointLabeller(actions)
        for pairs in (False, True):
            if 2 * (size - CLOCK - 1) == actions * (1 + PAIR_BLOCKS * pairs):
                return _PointChooser(pairs)
        return None


class ExpertPolicy(_SharedPolicy):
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

    def _network(self, size: int, space: Any) -> _SharedNetwork | None:
        pure = isinstance(space, spaces.Discrete)
        n_experts = space.n if pure else space.shape[0]
        if size == n_experts + CLOCK:
            return _ExpertWeigher(pure)
        return _LossChooser(isinstance(space, spaces.MultiDiscrete)) if size == 2 * n_experts + CLOCK else None


class _VoteFeatures(BaseFeaturesExtractor):
    """The realizable learner's observation, with features of the split asked in place of the clock."""

    def __init__(self, observation_space: spaces.Box) -> None:
        super().__init__(observation_space, 3 * (observation_space.shape[0] - CLOCK - 2) // 2 + 8)

    def forward(self, observations: Tensor) -> Tensor:
        shares, asked = observations[:, : -CLOCK - 2].chunk(2, dim=1)
        share = observations[:, -CLOCK - 2]
        split = _split_features(share, observations[:, -CLOCK - 1])
        lean = torch.logit(share, eps=0.01)
        return torch.cat(
            [2 * shares - 1, (shares > 0) & (shares < 1), asked, _stacked(*split, lean, lean.sign())], dim=1
        )


class VotePolicy(ActorCriticPolicy):
    """A learner for one class, in the pure realizable game, where optimal play needs no clock."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{**options, "features_extractor_class": _VoteFeatures})


NETWORKS: dict[str, type[ActorCriticPolicy]] = {
    "mlp": ActorCriticPolicy,
    "votes": VotePolicy,
    "points": PointPolicy,
    "experts": ExpertPolicy,
}
