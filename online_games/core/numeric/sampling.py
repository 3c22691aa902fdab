"""Random indices, quickly."""

import numpy as np

from online_games.core.numeric.arrays import Array


def random_indices(n: int, size: int, rng: np.random.Generator) -> Array:
    """As `rng.integers`, which takes several times as long on one game."""
    return (rng.random(size) * n).astype(np.int64)
