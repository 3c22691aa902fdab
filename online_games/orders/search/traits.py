"""Numbers that describe a row on offer to a rule. None depends on which data set or which model it is."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.orders.geometry import row_ranks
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
    """[rows, 3]: the traits that never change during a game."""
    return np.column_stack([game.data.labels / max(1, game.n_outcomes - 1), row_ranks(game)])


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
