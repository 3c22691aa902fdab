"""Where each row lies among all the rows. Stored agents read these numbers, so they never change."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.orders.rules import OrderGame


def row_ranks(game: OrderGame) -> Array:
    """[rows, 2]: each row's rank by length, and by how much nearer it lies to its class's mean than to another's."""
    rows, labels, classes = game.scaled, game.data.labels, np.arange(game.n_outcomes)
    means = [rows[labels == label].mean(axis=0) if (labels == label).any() else np.inf for label in classes]
    distances = np.column_stack([np.linalg.norm(rows - mean, axis=1) for mean in means])
    is_own = labels[:, None] == classes
    nearness = np.where(is_own, np.inf, distances).min(axis=1) - distances[is_own]
    return np.column_stack([_ranks(np.linalg.norm(rows, axis=1)), _ranks(nearness)])


def _ranks(values: Array) -> Array:
    """Each value's rank, scaled to run from 0 to 1."""
    return np.asarray(np.searchsorted(np.sort(values), values) / len(values))
