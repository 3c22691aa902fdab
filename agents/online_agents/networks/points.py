"""Networks for the realizable classification game on a finite class."""

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor

from online_agents.networks.shared import SharedNetwork, SharedPolicy, stacked
from online_games.interface.classification import PAIR_BLOCKS
from online_games.interface.spaces import CLOCK, Layout, Observer

_NEVER = -1e4  # a logit; -inf would make the entropy NaN


def _split_features(shares: Tensor, size_entry: Tensor) -> list[Tensor]:
    """What a share of votes says about the two sides of a split."""
    log_size = 1 / size_entry - 1
    balance = 2 * torch.minimum(shares, 1 - shares)
    sides = [(log_size + torch.log2(share.clamp(min=1e-9))).clamp(min=-1) for share in (1 - shares, shares)]
    smaller = torch.minimum(*sides)
    return [2 * shares - 1, balance, balance > 0, smaller / 4, smaller.clamp(max=1), log_size / 4]


class _PointChooser(SharedNetwork):
    """The classification adversary. Its two outputs for a point are the logits of confirming and contradicting."""

    def __init__(self, pairs: bool, low: float) -> None:
        super().__init__(9 + 3 * (PAIR_BLOCKS // 2) * pairs, 2)
        self.blocks, self.low = 1 + PAIR_BLOCKS * pairs, low

    def features(self, observations: Tensor) -> Tensor:
        shares, *pairs = observations[:, : -CLOCK - 1].chunk(self.blocks, dim=1)
        features = _split_features(shares, observations[:, -CLOCK - 1, None])
        balance = features[1] = features[1].clamp(min=0)  # a padded point counts as a settled one
        most, least = balance.amax(1, keepdim=True), balance.where(balance > 0, 1).amin(1, keepdim=True)
        features += [balance >= most - 1e-6, (balance - least).abs() <= 1e-6, 4 * (balance - most).clamp(min=-0.5)]
        if pairs:
            rarer_is_one = shares < 0.5
            for zeros, ones in zip(pairs[: PAIR_BLOCKS // 2], pairs[PAIR_BLOCKS // 2 :], strict=True):
                weakest = torch.minimum(zeros, ones)
                features += [ones.where(rarer_is_one, zeros) * 2 - 1, zeros.where(rarer_is_one, ones) * 2 - 1, weakest]
        return stacked(*features)

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        """A padded point is never chosen. Its share of -1 makes its first feature -3."""
        return (outputs.masked_fill(features[:, :, :1] < -2, _NEVER) if self.low else outputs).flatten(1)

    def pooled(self, items: Tensor, features: Tensor) -> Tensor:
        """Pools only the points in dispute, so that settled points change nothing however many they are."""
        disputed = features[:, :, 2:3]
        items = items * disputed
        return torch.cat([items.sum(dim=1) / disputed.sum(dim=1).clamp(min=1), items.amax(dim=1)], dim=1)


class _PointLabeller(SharedNetwork):
    """The classification learner. It answers with its output at the point asked."""

    def __init__(self, n_outputs: int, low: float) -> None:
        super().__init__(7, n_outputs)
        self.low = low

    def features(self, observations: Tensor) -> Tensor:
        shares, asked = observations[:, : -CLOCK - 2].chunk(2, dim=1)
        return stacked(asked, *_split_features(shares, observations[:, -CLOCK - 1, None]))

    def actions(self, outputs: Tensor, features: Tensor) -> Tensor:
        return (outputs * features[:, :, :1].clamp(min=0)).sum(dim=1)

    def pooled(self, items: Tensor, features: Tensor) -> Tensor:
        """Padded points, whose first feature is -1, are left out."""
        if not self.low:
            return super().pooled(items, features)
        present = features[:, :, :1] >= 0
        items = items * present
        return torch.cat([items.sum(dim=1) / present.sum(dim=1), items.amax(dim=1)], dim=1)


class PointPolicy(SharedPolicy):
    """Shares its weights across points, so one network plays any finite class. For the realizable game."""

    def _network(self, layout: Layout, actions: Any) -> SharedNetwork | None:
        if layout.content != "votes" or layout.observation not in ("basic", "pairs"):
            return None
        low = Observer.padding if layout.padding else 0.0
        if layout.role == "learner":
            return _PointLabeller(getattr(actions, "n", 1), low)
        return _PointChooser(layout.observation == "pairs", low)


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
            [2 * shares - 1, (shares > 0) & (shares < 1), asked, stacked(*split, lean, lean.sign())], dim=1
        )


class VotePolicy(ActorCriticPolicy):
    """A learner for one class, in the pure realizable game, where optimal play needs no clock."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{**options, "features_extractor_class": _VoteFeatures})
