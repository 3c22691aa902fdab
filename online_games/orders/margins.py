"""How surely a learner gets a row right, and the greedy rules that choose a row by that alone."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled

_LEAST_CHANCE = 1e-300
_LEAST_MARGIN = 1e-12


@compiled
def margins(leanings: Array, labels: Array) -> Array:
    """The log of the label's probability over that of its strongest rival. It is at most 0 for a row that is wrong.

    A tie goes to the first label. A row that the learner gives no number for gets 0, so that the rules show it and any
    fault comes to light.
    """
    found = np.zeros(len(labels))
    for row in range(len(labels)):
        own, rival = leanings[row, labels[row]], _LEAST_CHANCE
        for label in range(leanings.shape[1]):
            if label != labels[row]:
                rival = max(rival, leanings[row, label])
        if np.isfinite(own + rival):
            found[row] = np.log(max(own, _LEAST_CHANCE)) - np.log(rival)
            if own > 0 and leanings[row].argmax() == labels[row]:
                found[row] = max(found[row], _LEAST_MARGIN)
    return found


# Each rule scores the rows by their margins and by the probabilities of their labels, and the highest is shown. A
# narrow mistake teaches a learner least. The best row's score is not rounded, so a rule picks what a plain loop would.


def label_chances(leanings: Array, labels: Array) -> Array:
    return np.fmin(leanings[np.arange(len(labels)), labels], 1)  # NaN becomes 1


def narrowest_mistake(margins: Array, chances: Array) -> Array:
    """If no row is wrong, the one that it is surest of."""
    return np.where(margins <= 0, chances, chances - 2) if margins.min() <= 0 else chances


def narrowest_mistake_or_doubt(margins: Array, chances: Array) -> Array:
    """If no row is wrong, the one that it is least sure of."""
    return np.where(margins <= 0, chances, -chances)


def least_sure(margins: Array, chances: Array) -> Array:
    return -np.abs(margins)


GREEDY_RULES = (narrowest_mistake, narrowest_mistake_or_doubt, least_sure)
