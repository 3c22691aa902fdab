"""The labels that agree and disagree with a prediction."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean

_HALF = np.array(0.5)  # NumPy is slow to convert a Python number


def contradiction(predictions: Array) -> Array:
    """The label against each prediction. A half rounds to 0."""
    return (predictions <= _HALF).astype(np.int64)


@lean
def follow_intents(intents: Array, predictions: Array) -> None:
    """Turns each intent into its label: an odd one contradicts the rounded prediction, and an even one confirms it."""
    for row in range(len(intents)):
        intents[row] = (intents[row] ^ (predictions[row] > 0.5)) & 1
