"""Random indices, quickly."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean


@lean
def _scale(uniform: Array, n: int, indices: Array) -> None:
    for row in range(len(uniform)):
        indices[row] = uniform[row] * n


def random_indices(n: int, size: int, rng: np.random.Generator) -> Array:
    """As `rng.integers`, which takes several times as long on one game."""
    indices = np.empty(size, np.int64)
    _scale(rng.random(size), n, indices)
    return indices
