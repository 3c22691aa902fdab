"""Numbers that describe a point to a rule. None depends on which class or which model it is.

On a class of more than 2,048 points, the rules choose among a sample of that many.
"""

from typing import NamedTuple

import numpy as np

from online_games.classification.observations.geometry import CLOSENESS, Geometry, squared_distance
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled

TRAITS = (
    # These are fixed by the target.
    "constant",
    "label",
    *CLOSENESS,
    "length",
    "length if positive",
    # These change in play.
    "balance",  # how far the sum of ±(x, 1) over the mistakes so far points to its label
    "times shown",
    "has the last label",
    "distance from the last",
    "recency",
    "times shown in vain",  # since the last mistake
    "sureness",  # the learner's, if the rule looks at every point
)
N_FIXED = TRAITS.index("balance")


class Target(NamedTuple):
    number: int  # its row of the table
    labels: Array  # [points]
    traits: Array  # [N_FIXED, points]
    rivals: Array  # its neighbours: the hypotheses most like it, the nearest first


class Points(Geometry):
    """The points that the rules choose among."""

    def target(self, number: int) -> Target:
        labels, (closeness, rivals) = self._table[number, self.numbers], self.closeness(number)
        lengths = (self.vectors**2).sum(axis=1)
        lengths /= lengths.max()
        traits = np.array([np.ones(len(self)), labels, *closeness, lengths, lengths * labels])
        return Target(number, labels.astype(np.int64), traits, rivals)


def traits_at_start(target: Target) -> Array:
    """[TRAITS, points]. `note_round` keeps them up to date."""
    return np.vstack([target.traits, np.zeros((len(TRAITS) - N_FIXED, len(target.labels)))])


@compiled
def note_round(traits: Array, vectors: Array, labels: Array, shown: int, was_wrong: bool) -> None:
    """Each trait is squashed, so that one weight suits a whole game; the update undoes that first."""
    balance, times, same, distance, recency, in_vain = N_FIXED + np.arange(6)
    for point in range(len(labels)):
        traits[same, point] = labels[point] == labels[shown]
        traits[distance, point] = squared_distance(vectors, point, shown)
        traits[recency, point] /= 1 + traits[recency, point] / 4
        if was_wrong:
            product = 0.0
            for column in range(vectors.shape[1]):
                product += vectors[point, column] * vectors[shown, column]
            total = traits[balance, point] / (1 - abs(traits[balance, point]))
            total += product if labels[point] == labels[shown] else -product
            traits[balance, point], traits[in_vain, point] = total / (1 + abs(total)), 0
    traits[times, shown] = np.log(np.exp(traits[times, shown]) + 1)
    traits[recency, shown] = 1
    traits[in_vain, shown] += not was_wrong
