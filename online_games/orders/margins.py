"""How surely a learner gets a row right, and the greedy rules that choose a row by that alone."""

import math

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled

_LEAST_CHANCE, _LEAST_MARGIN = 1e-300, 1e-12
_WIDEST_MARGIN = -math.log(_LEAST_CHANCE)


@compiled
def margins(leanings: Array, labels: Array) -> Array:
    """The log of the label's probability over that of the likeliest other. It is at most 0 for a row that is wrong.

    A row that the learner gives no number for gets 0, so that the rules show it and any fault comes to light.
    """
    found = np.zeros(len(labels))
    for row in range(len(labels)):
        own, other = leanings[row, labels[row]], _LEAST_CHANCE
        for label in range(leanings.shape[1]):
            if label != labels[row]:
                other = max(other, leanings[row, label])
        if np.isfinite(own + other):
            found[row] = np.log(max(own, _LEAST_CHANCE) / other)
            if _is_right(leanings, row, labels[row]):
                found[row] = max(found[row], _LEAST_MARGIN)
    return found


@compiled
def margins_of_logits(logits: Array, labels: Array) -> Array:
    """`margins` from log-probabilities [games, rows, classes], known up to a constant for each row."""
    found = np.empty(logits.shape[:2])
    for game in range(len(found)):
        for row in range(len(labels)):
            own, other, strongest = labels[row], -np.inf, 0
            for label in range(logits.shape[2]):
                if label != own and logits[game, row, label] > other:
                    other, strongest = logits[game, row, label], label
            margin = min(max(logits[game, row, own] - other, -_WIDEST_MARGIN), _WIDEST_MARGIN)
            found[game, row] = _LEAST_MARGIN if margin == 0 and own < strongest else margin
            if other == logits[game, row, own] == -np.inf:  # no answer
                found[game, row] = 0
    return found


@compiled
def _is_right(leanings: Array, row: int, own: int) -> bool:
    """Whether `own` is the likeliest label. A tie goes to the first."""
    for label in range(leanings.shape[1]):
        if leanings[row, label] > leanings[row, own] or (label < own and leanings[row, label] == leanings[row, own]):
            return False
    return bool(leanings[row, own] > 0)


# Each rule scores the rows, and the first of the highest is shown. A narrow mistake teaches a learner least.


@compiled
def narrowest_mistake(leanings: Array, labels: Array) -> Array:
    """Prefers the narrowest mistake, or else the surest row. Nothing is rounded, so a plain loop picks the same."""
    worths = narrowest_mistake_or_doubt(leanings, labels)
    if worths.max() < 0:
        worths *= -1
    return worths


@compiled
def narrowest_mistake_or_doubt(leanings: Array, labels: Array) -> Array:
    """Prefers the narrowest mistake, or else the row that the learner is least sure of."""
    worths = np.empty(len(labels))
    for row in range(len(labels)):
        chance = leanings[row, labels[row]]
        worths[row] = 1 if np.isnan(chance) else -chance if _is_right(leanings, row, labels[row]) else chance
    return worths


def least_sure(leanings: Array, labels: Array) -> Array:
    return -np.abs(margins(leanings, labels))


GREEDY_RULES = (narrowest_mistake, narrowest_mistake_or_doubt, least_sure)
