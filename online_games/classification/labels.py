"""The labels that agree and disagree with a prediction."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean


@lean
def rounded(prediction: float) -> int:
    """A half rounds to 0."""
    return int(prediction > 0.5)


def contradiction(predictions: Array) -> Array:
    """The label against each prediction."""
    labels = np.empty(len(predictions), np.int64)
    _contradict(predictions, labels)
    return labels


@lean
def _contradict(predictions: Array, labels: Array) -> None:
    for row in range(len(predictions)):
        labels[row] = 1 - rounded(predictions[row])


def by_sign(signs: Array, tie: int) -> Array:
    """The prediction 1 for each positive sign, 0 for each negative one, and `tie` for each 0."""
    predictions = np.empty(len(signs))
    _follow_signs(signs, tie, predictions)
    return predictions


@lean
def _follow_signs(signs: Array, tie: int, predictions: Array) -> None:
    for row in range(len(signs)):
        predictions[row] = signs[row] + tie > 0


@lean
def follow_intents(intents: Array, predictions: Array) -> None:
    """Turns each intent into its label: an odd one contradicts the rounded prediction, and an even one confirms it."""
    for row in range(len(intents)):
        intents[row] = (intents[row] ^ rounded(predictions[row])) & 1
