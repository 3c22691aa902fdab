"""Successive halving of an episode's first move.

The first example often decides which hypotheses stay possible. Left alone, a policy settles on the opening that it
happened to learn first, before it can play any of them well.
"""

import numpy as np

from online_games.interface.games import Array, Rng

_WARM_UP, _BATCHES_PER_CUT = 6, 4
_DECAY = 0.7  # for each batch, of the weight of old scores


class OpeningRace:
    """Plays the openings equally often, and drops the half with the lowest recent scores until one is left."""

    def __init__(self, openings: Array) -> None:
        self.ranking, self.batches = openings.copy(), 0
        self.n_left = len(openings)
        self._totals, self._games = np.zeros((2, openings.max() + 1))

    @property
    def leader(self) -> int:
        return int(self.ranking[0])

    @property
    def is_decided(self) -> bool:
        return self.n_left == 1

    def draw(self, size: int, rng: Rng) -> Array:
        return np.resize(rng.permutation(self.ranking[: self.n_left]), size)

    def report(self, openings: Array, scores: Array) -> None:
        self._totals = _DECAY * self._totals + np.bincount(openings, scores, len(self._totals))
        self._games = _DECAY * self._games + np.bincount(openings, minlength=len(self._games))
        means, left = self._totals / np.maximum(self._games, 1e-300), self.ranking[: self.n_left]
        left[:] = left[np.argsort(-means[left], kind="stable")]
        self.batches += 1
        if self.batches > _WARM_UP and (self.batches - _WARM_UP) % _BATCHES_PER_CUT == 0:
            self.n_left = (self.n_left + 1) // 2
