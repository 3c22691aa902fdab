"""Attacks on a potential network that use its own estimate of the regret to come."""

import numpy as np
import torch
from torch import Tensor

from online_agents.networks.potential import Potential
from online_games.interface.games import Array

_MOST_EXPERTS_TO_ENUMERATE = 5
_FLIPPED_RANKS = 16
_CHOICES_PER_POSITION = 8


def tensor(array: Array) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32)


@torch.no_grad()
def hardest_losses(
    potential: Potential, gaps: Tensor, left: Tensor, weights: Tensor, keep: int, passes: int, rng: np.random.Generator
) -> Tensor:
    """[batch, at most `keep`, experts]: 0/1 losses with the most regret in this round plus potential after it.

    Each row of `gaps` must be sorted. With few experts every choice is tried. Otherwise a set of likely choices is,
    and then each of `passes` flips one loss of the best so far.
    """

    def worth(losses: Tensor) -> Tensor:
        return (losses @ weights[:, :, None])[:, :, 0] + potential.values_after(gaps, left, losses)

    rows, n_experts = torch.arange(len(gaps)), gaps.shape[1]
    losses = tensor(_likely_losses(n_experts, rng)).expand(len(gaps), -1, -1)
    worths = worth(losses)
    for _ in range(passes if n_experts > _MOST_EXPERTS_TO_ENUMERATE else 0):
        flipped = (losses[rows, worths.argmax(dim=1)][:, None] - tensor(_flips(n_experts, rng))).abs()
        losses, worths = torch.cat([losses, flipped], dim=1), torch.cat([worths, worth(flipped)], dim=1)
    return losses[rows[:, None], worths.topk(min(keep, worths.shape[1]), dim=1).indices]


def _likely_losses(n_experts: int, rng: np.random.Generator) -> Array:
    """0/1 losses [choices, ranks] that split the weight evenly, as hard ones do: combs, prefixes, halves of pairs."""
    ranks = np.arange(n_experts)
    if n_experts <= _MOST_EXPERTS_TO_ENUMERATE:
        return (np.arange(2**n_experts)[:, None] >> ranks) & 1
    halves = rng.integers(2, size=(8, n_experts))[:, ranks // 2] ^ (ranks % 2)
    halves[:, :4] = (np.arange(8)[:, None] >> ranks[:4]) & 1  # every split of the four leaders
    prefixes = ranks < np.floor(n_experts ** ((np.arange(6) + rng.random(6)) / 6))[:, None]
    losses = np.vstack([halves, prefixes, ranks % 2, (ranks + 1) // 2 % 2])
    return np.vstack([losses, 1 - losses])


def _flips(n_experts: int, rng: np.random.Generator) -> Array:
    """Which loss to flip, as one-hot rows: each leading expert's, and those of as many others at random."""
    leaders = min(n_experts, _FLIPPED_RANKS // 2)
    ranks = np.append(np.arange(leaders), leaders + rng.permutation(n_experts - leaders)[:leaders])
    return ranks[:, None] == np.arange(n_experts)


@torch.no_grad()
def guided_beam(
    potential: Potential, n_experts: int, horizon: int, width: int, keep: int, rng: np.random.Generator
) -> Array:
    """The hardest 0/1 sequences [at most `keep`, T, experts] of a beam that ranks by regret so far plus potential."""
    gaps, regrets = tensor(np.zeros((1, n_experts))), tensor(np.zeros(1))
    fingerprint = rng.random(n_experts)
    history = []
    for rounds_left in range(horizon, 0, -1):
        left = torch.full_like(regrets, rounds_left)
        ranked, order = gaps.sort(dim=1)
        weights = potential.weights(ranked, left)
        losses = hardest_losses(potential, ranked, left, weights, _CHOICES_PER_POSITION, 2, rng)
        charged = regrets[:, None] + (losses @ weights[:, :, None])[:, :, 0]
        heuristic = (charged + potential.values_after(ranked, left, losses)).flatten()
        parents = torch.arange(len(gaps)).repeat_interleave(losses.shape[1])
        losses = losses.flatten(0, 1).gather(1, order.argsort(dim=1)[parents])
        totals = gaps[parents] + losses
        least = totals.amin(dim=1)
        gaps, regrets = totals - least[:, None], charged.flatten() - least
        # Experts are interchangeable, so only the best way to each sorted position is kept.
        best_first = heuristic.argsort(descending=True).numpy()
        keys = (np.sort(gaps.numpy()[best_first], axis=1) @ fingerprint).round(8)
        kept = best_first[np.sort(np.unique(keys, return_index=True)[1])[:width]]
        history.append((parents.numpy()[kept], losses.numpy()[kept].astype(bool)))
        gaps, regrets = gaps[kept], regrets[kept]
    rows, rounds = np.arange(min(keep, len(gaps))), []
    for earlier, played in reversed(history):
        rounds.append(played[rows])
        rows = earlier[rows]
    return np.stack(rounds[::-1], axis=1).astype(float)
