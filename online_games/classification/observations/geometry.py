"""Where the points of a finite class lie: their vectors, and how near each is to being labelled otherwise.

Stored agents read these numbers in the `rivals` observation, so they never change. A search may use them as they are.
"""

import contextlib

import numpy as np

from online_games.core.budget import charge
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array, pack
from online_games.core.numeric.bitsets import sizes
from online_games.core.numeric.compiling import compiled
from online_games.hypotheses import FiniteClass

CLOSENESS = (
    "rivalry",  # how like the target the nearest hypothesis is that labels the point otherwise
    "border",  # how near the point lies to one of the other label
    "narrowness",  # how near the point lies to the plane that best separates the labels
)
_MOST_POINTS, _MOST_FEATURES, _MOST_RIVALS = 2048, 32, 256
_CELLS_PER_UNIT, _PLANE_STEPS = 300, 2000


class Geometry:
    """The vectors of all the points of a class, or of a sample if there are very many."""

    def __init__(self, hypotheses: FiniteClass, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.numbers = np.sort(rng.permutation(hypotheses.n_points)[:_MOST_POINTS])
        self._table, self._packed = hypotheses.table, pack(hypotheses.table)
        features = np.zeros((len(self), 0))
        with contextlib.suppress(InputError):  # too many points for one-hot features
            features = hypotheses.features[self.numbers]
        features = features / max(1, np.abs(features).max(initial=0) / 1e100)  # so that their squares are finite
        if (width := features.shape[1]) > _MOST_FEATURES:  # a random projection keeps angles and distances, roughly
            features = features @ rng.normal(size=(width, _MOST_FEATURES)) / _MOST_FEATURES**0.5
        vectors = np.column_stack([features, np.ones(len(self))])
        self.vectors = np.ascontiguousarray(vectors / np.sqrt((vectors**2).sum(axis=1).mean()))

    def __len__(self) -> int:
        return len(self.numbers)

    def closeness(self, number: int) -> tuple[Array, Array]:
        """[CLOSENESS, points] with hypothesis `number` as the target; and its neighbours, the most like it."""
        cells = 3 * self._packed.size + 6 * len(self._table) + len(self) * (self.vectors.size / 4 + 2 * _MOST_RIVALS)
        charge(200 + (cells + _PLANE_STEPS * self.vectors.size / 10) / _CELLS_PER_UNIT)
        row, count = self._table[number], len(self._table)
        differences = sizes(self._packed ^ self._packed[number]).astype(np.int64)
        keys = differences * count + np.arange(count)  # no two tie, so any sort gives the same neighbours
        most = min(_MOST_RIVALS, count - 1)
        rivals, labels = np.sort(np.partition(keys, most)[: most + 1])[1:] % count, row[self.numbers]
        disputes = self._table[np.ix_(rivals, self.numbers)] != labels
        nearest_rival = np.where(disputes, differences[rivals, None], len(row)).min(axis=0, initial=len(row))
        nearness = (_nearness(each, labels) for each in (nearest_rival, _to_other_label(self.vectors, labels)))
        narrowness = _narrowness(np.ascontiguousarray((self.vectors * (2 * labels[:, None] - 1)).T))
        return np.array([*nearness, narrowness]), rivals


def _nearness(distances: Array, labels: Array) -> Array:
    """1 for the nearest points of each label, and towards 0 for those that are many times as far."""
    distances = distances + 1e-9
    least = np.array([distances[labels == label].min(initial=np.inf) for label in (False, True)])
    return np.asarray(least[labels.astype(np.int64)] / distances)


@compiled
def _narrowness(signed: Array) -> Array:
    """1 on the separating plane's margin, and less further off. `signed` is ±vectors [features, points], by label.

    The plane's normal is the point of their convex hull that is nearest to 0, which Frank-Wolfe steps approach.
    """
    margins, average = np.zeros(signed.shape[1]), np.zeros(signed.shape[1])
    for step in range(_PLANE_STEPS):
        narrowest = margins.argmin()
        for feature in range(len(signed)):
            value = signed[feature, narrowest]
            for point in range(len(margins)):
                margins[point] += value * signed[feature, point]
        if 2 * step >= _PLANE_STEPS:
            average += margins
    gaps = average - average.min()
    return np.asarray(1 / (1 + 4 * gaps / (gaps.mean() + 1e-12)))


@compiled
def _to_other_label(vectors: Array, labels: Array) -> Array:
    least = np.full(len(labels), 1e9)
    for one in np.flatnonzero(labels):
        for other in range(len(labels)):
            if not labels[other]:
                distance = squared_distance(vectors, one, other)
                least[one], least[other] = min(least[one], distance), min(least[other], distance)
    return least


@compiled
def squared_distance(vectors: Array, one: int | np.integer, other: int) -> float:
    total = 0.0
    for column in range(vectors.shape[1]):
        total += (vectors[one, column] - vectors[other, column]) ** 2
    return total
