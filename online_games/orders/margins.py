"""How surely a learner gets a row right, and the greedy rules that choose a row by that alone."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled

_LEAST_CHANCE = 1e-300
_PAST_ANY_MARGIN = 1500.0


@compiled
def margins(leanings: Array, labels: Array) -> Array:
    """The log of the label's probability over that of its strongest rival. It is at most 0 for a row that is wrong.

    A row that the learner gives no number for gets 0, so that the rules show it and any fault comes to light.
    """
    found = np.zeros(len(labels))
    for row in range(len(labels)):
        own, rival = leanings[row, labels[row]], _LEAST_CHANCE
        for label in range(leanings.shape[1]):
            if label != labels[row]:
                rival = max(rival, leanings[row, label])
        if np.isfinite(own + rival):
            found[row] = np.log(max(own, _LEAST_CHANCE)) - np.log(rival)
    return found


# Each rule scores the rows, and the highest is shown. A narrow mistake teaches a learner least.


def narrowest_mistake(margins: Array) -> Array:
    """If no row is wrong, the one that it is surest of."""
    return np.where(margins <= 0, margins, margins - _PAST_ANY_MARGIN)


def narrowest_mistake_or_doubt(margins: Array) -> Array:
    """If no row is wrong, the one that it is least sure of."""
    return np.where(margins <= 0, margins, -margins - _PAST_ANY_MARGIN)


def least_sure(margins: Array) -> Array:
    return -np.abs(margins)


GREEDY_RULES = (narrowest_mistake, narrowest_mistake_or_doubt, least_sure)
