"""Numbers that describe a row on offer to a rule. None depends on which data set or which model it is."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.orders.rules import OrderGame

TRAITS = (
    "1",
    "how sure the learner is, beside how sure it is of the other rows",
    "the square of that",
    "how sure it is",
    "its class's share of the rows left",
    "its class's share of the rows shown, less that",
    "the share of its class that the learner gets wrong",
    "whether its class was shown last",
    "its class's number",
    "its length",
    "how much nearer it lies to its own class's mean than to another's",
    "the share of the game that has been played",
)


def fixed_traits(game: OrderGame) -> Array:
    """[rows, 3]: those that never change."""
    rows, labels, classes = game.scaled, game.data.labels, np.arange(game.n_outcomes)
    means = [rows[labels == label].mean(axis=0) if (labels == label).any() else np.inf for label in classes]
    distances = np.column_stack([np.linalg.norm(rows - mean, axis=1) for mean in means])
    is_own = labels[:, None] == classes
    nearness = np.where(is_own, np.inf, distances).min(axis=1) - distances[is_own]
    return np.column_stack([labels / max(1, classes[-1]), _ranks(np.linalg.norm(rows, axis=1)), _ranks(nearness)])


def _ranks(values: Array) -> Array:
    """From 0 to 1."""
    return np.asarray(np.searchsorted(np.sort(values), values) / len(values))


@compiled
def traits(margins: Array, labels: Array, fixed: Array, left: Array, shown: Array, last: int) -> Array:
    """[rows, TRAITS]. `left` and `shown` count the rows of each class, and `last` is the label shown last."""
    looked, wrong, n_left, n_shown = np.zeros(len(left)), np.zeros(len(left)), left.sum(), shown.sum()
    for row in range(len(labels)):
        looked[labels[row]] += 1
        wrong[labels[row]] += margins[row] <= 0
    typical, found = np.median(np.abs(margins)) + 1e-12, np.empty((len(labels), len(TRAITS)))
    for row in range(len(labels)):
        label, size = labels[row], abs(margins[row])
        sureness, share = size / (size + typical), left[label] / n_left
        found[row, :4] = 1.0, sureness, sureness**2, size / (size + 2)
        found[row, 4:8] = share, (shown[label] + share) / (n_shown + 1) - share, wrong[label] / looked[label], 0.0
        found[row, 7] = label == last
        found[row, 8:11] = fixed[row]
        found[row, 11] = n_shown / (n_shown + n_left)
    return found
