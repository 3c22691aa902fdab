"""The adversary's network for orders of labelled data."""

from typing import Any

import torch
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedPolicy, layers
from online_games.interface.spaces import CLOCK, ROW_ENTRIES, SUMMARY_ENTRIES, Layout

_WIDTH, _CRITIC_WIDTH = 16, 32
_CONTEXT = SUMMARY_ENTRIES + 1  # and the share of the rounds that is left
# Inputs near 0 and of like spread let a change to any weight matter about as much.
_ROW_CENTRE = torch.tensor([1, *[0.5] * 8, 0, 0.5, 0, 0.5, 0.5, 0.5, *[0] * 6, 0.5])
_CONTEXT_CENTRE, _CONTEXT_GAIN = torch.tensor([0, 0, 0.25, 0.5, 0.5, 0.5, 0.5]), torch.tensor([3, 1, 2, 2, 1, 0.7, 1])
_NEVER = 1e4  # a handicap that no score makes up


def row_scores(observations: Tensor, row: Tensor, context: Tensor, head: Tensor, direct: Tensor) -> Tensor:
    """Each row's logit. The weights are those of `actor_weights`, or a batch of them with one set for each game."""
    rows, summary = _parts(observations)
    summary = _CONTEXT_GAIN.to(row) * (summary - _CONTEXT_CENTRE.to(row))
    summary = torch.nn.functional.pad(summary, (0, 1), value=1)[..., None]
    shift = context @ summary - row @ _ROW_CENTRE.to(row)[:, None]
    hidden = (row @ rows.mT).add_(shift).relu_()
    scores = (head @ summary).mT @ hidden + (direct @ summary).mT @ rows.mT
    return scores[:, 0] + _NEVER * (rows[..., 0] - 1)


def _parts(observations: Tensor) -> tuple[Tensor, Tensor]:
    end = observations.shape[1] - SUMMARY_ENTRIES - CLOCK
    return observations[:, :end].unflatten(1, (-1, ROW_ENTRIES)), observations[:, end:-1]


class RowScorer(ActorAndCritic):
    """One small network scores each row on offer, so neither their number nor their order matters.

    The summary of the learner sets the weights of its last layer, so that each kind of learner can get its own rule.
    """

    low, latent_dim_vf = -1.0, _CRITIC_WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.row, self.context = nn.Linear(ROW_ENTRIES, _WIDTH, bias=False), nn.Linear(_CONTEXT + 1, _WIDTH, bias=False)
        self.head, self.direct = (nn.Linear(_CONTEXT + 1, size, bias=False) for size in (_WIDTH, ROW_ENTRIES))
        self.critic = layers(ROW_ENTRIES + _CONTEXT, _CRITIC_WIDTH)

    def actor_weights(self) -> dict[str, Tensor]:
        return {name: tensor for name, tensor in self.named_parameters() if not name.startswith("critic")}

    def actor(self, observations: Tensor) -> Tensor:
        return row_scores(observations, *self.actor_weights().values())

    def critic_features(self, observations: Tensor) -> Tensor:
        rows, context = _parts(observations)
        return self.critic(torch.cat([rows.sum(dim=1) / rows[..., :1].sum(dim=1).clamp(min=1), context], dim=1))


class RowPolicy(SharedPolicy):
    """An adversary for orders of any data, with observation="opponent". It never picks an empty slot."""

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        return RowScorer() if layout.content == "reactions" else None
