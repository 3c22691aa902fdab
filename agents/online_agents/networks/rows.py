"""The adversary's network for orders of labelled data."""

import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from online_agents.networks.shared import ActorAndCritic, SharedPolicy, layers
from online_games.interface.games import Array, compiled
from online_games.interface.orders import ROW_ENTRIES, SUMMARY_ENTRIES
from online_games.interface.spaces import CLOCK, Layout

_WIDTH, _CRITIC_WIDTH = 16, 32
_CONTEXT = SUMMARY_ENTRIES + 1  # and the share of the rounds that is left
_NEVER = 1e4  # a handicap that no score makes up


@functools.partial(compiled, fastmath=True)
def best_slots(observations: Array, row: Array, context: Array, bias: Array, head: Array, direct: Array) -> Array:
    """What a RowScorer picks, where each game has weights of its own, given in the order of `actor_weights`."""
    chosen, end = np.zeros(len(observations), np.int64), observations.shape[1] - SUMMARY_ENTRIES - CLOCK
    shift, hidden = np.empty(_WIDTH, np.float32), np.empty(_WIDTH, np.float32)
    for game in range(len(observations)):
        seen, best, columns = observations[game], np.float32(-_NEVER), row[game].T.copy()
        for unit in range(_WIDTH):
            shift[unit] = bias[game, unit]
            for entry in range(_CONTEXT):
                shift[unit] += context[game, unit, entry] * seen[end + entry]
        for at in range(0, end, ROW_ENTRIES):
            if seen[at]:
                score = np.float32(0)
                for unit in range(_WIDTH):
                    hidden[unit] = shift[unit]
                for entry in range(ROW_ENTRIES):
                    value = seen[at + entry]
                    score += direct[game, 0, entry] * value
                    for unit in range(_WIDTH):
                        hidden[unit] += columns[entry, unit] * value
                for unit in range(_WIDTH):
                    score += head[game, 0, unit] * max(hidden[unit], np.float32(0))
                if score > best:
                    best, chosen[game] = score, at // ROW_ENTRIES
    return chosen


def _parts(observations: Tensor) -> tuple[Tensor, Tensor]:
    end = observations.shape[1] - SUMMARY_ENTRIES - CLOCK
    return observations[:, :end].unflatten(1, (-1, ROW_ENTRIES)), observations[:, end:-1]


class RowScorer(ActorAndCritic):
    """One small network scores each row on offer, so neither their number nor their order matters."""

    low, latent_dim_vf = -1.0, _CRITIC_WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.row, self.context = nn.Linear(ROW_ENTRIES, _WIDTH, bias=False), nn.Linear(_CONTEXT, _WIDTH)
        self.head, self.direct = nn.Linear(_WIDTH, 1, bias=False), nn.Linear(ROW_ENTRIES, 1, bias=False)
        self.critic = layers(ROW_ENTRIES + _CONTEXT, _CRITIC_WIDTH)

    def actor_weights(self) -> dict[str, Tensor]:
        return {name: tensor for name, tensor in self.named_parameters() if not name.startswith("critic")}

    def actor(self, observations: Tensor) -> Tensor:
        rows, context = _parts(observations)
        scores: Tensor = self.head((self.row(rows) + self.context(context)[:, None]).relu()) + self.direct(rows)
        return scores[..., 0] + _NEVER * (rows[..., 0] - 1)

    def critic_features(self, observations: Tensor) -> Tensor:
        rows, context = _parts(observations)
        return self.critic(torch.cat([rows.sum(dim=1) / rows[..., :1].sum(dim=1).clamp(min=1), context], dim=1))


class RowPolicy(SharedPolicy):
    """An adversary for orders of any data, with observation="opponent". It never picks an empty slot."""

    def _network(self, layout: Layout, actions: Any) -> ActorAndCritic | None:
        return RowScorer() if layout.content == "reactions" else None
