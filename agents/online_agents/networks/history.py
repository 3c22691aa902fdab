"""Networks in which the point asked attends to the examples so far."""

from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedPolicy, layers
from online_games.interface.classification import MARKS
from online_games.interface.spaces import CLOCK, Layout

_WIDTH, _HEADS = 32, 8


class _Attention(nn.Module):
    """Describes each example relative to the point asked. Each head averages over the examples and one blank."""

    def __init__(self, n_features: int, mistakes_only: bool) -> None:
        super().__init__()
        self.n_features, self.mistakes_only = n_features, mistakes_only
        self.embed = layers(4 * n_features + 3, _WIDTH, _WIDTH)
        self.scores, self.values = nn.Linear(_WIDTH, _HEADS), nn.Linear(_WIDTH, 2 * _WIDTH)
        self.embed_asked = layers(n_features + 2, _WIDTH)
        self.combine = layers(3 * _WIDTH, 2 * _WIDTH, 2 * _WIDTH)

    def forward(self, observations: Tensor) -> Tensor:
        slots, asked, clock = observations.tensor_split([-CLOCK - self.n_features, -CLOCK], dim=1)
        slots = slots.unflatten(1, (-1, self.n_features + MARKS))
        shown = slots[:, :, -2 if self.mistakes_only else -1] > 0.5
        in_use = shown.any(dim=0)  # the others would get no weight, and are most of a long horizon's slots
        slots, shown = slots[:, in_use], shown[:, in_use]
        points, labels, erred = slots[:, :, :-MARKS], 2 * slots[:, :, -3:-2] - 1, slots[:, :, -2:-1]
        offsets = points - asked[:, None]
        same_point = (offsets == 0).all(dim=2, keepdim=True)
        relations = [4 * points - 2, 4 * offsets, offsets.sign(), offsets.sign() * labels, same_point * labels]
        examples = self.embed(torch.cat([*relations, labels, erred], dim=2))
        scores = self.scores(examples).masked_fill(~shown[:, :, None], -torch.inf)
        weights = nn.functional.pad(scores, (0, 0, 0, 1)).softmax(dim=1)[:, :-1]
        attended = (weights[..., None] * self.values(examples).unflatten(2, (_HEADS, -1))).sum(dim=1)
        question = torch.cat([4 * asked - 2, torch.zeros_like(clock) if self.mistakes_only else clock], dim=1)
        return self.combine(torch.cat([attended.flatten(1), self.embed_asked(question)], dim=1))


class _HistoryReader(ActorAndCritic):
    latent_dim_vf = 2 * _WIDTH

    def __init__(self, n_features: int, n_outputs: int, mistakes_only: bool) -> None:
        super().__init__()
        self.body, self.head = _Attention(n_features, mistakes_only), nn.Linear(2 * _WIDTH, n_outputs)
        self.critic_body = _Attention(n_features, mistakes_only)

    def actor(self, observations: Tensor) -> Tensor:
        return self.head(self.body(observations))

    def critic_features(self, observations: Tensor) -> Tensor:
        return self.critic_body(observations)


class HistoryPolicy(SharedPolicy):
    """A small attention network for the learner's `observation="history"`.

    It is an ordinary Stable-Baselines3 policy: `PPO(HistoryPolicy, env, gamma=1)`. Its weights fit any horizon and any
    class whose points have the same number of features.
    """

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        if layout.content != "examples":
            return None
        return _HistoryReader(layout.items, getattr(actions, "n", 1), mistakes_only=False)


class MistakeHistoryPolicy(SharedPolicy):
    """A conservative learner: it attends only to the examples on which it erred, and ignores the clock."""

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        if layout.content != "examples" or not isinstance(actions, spaces.Discrete):
            return None
        return _HistoryReader(layout.items, 2, mistakes_only=True)
