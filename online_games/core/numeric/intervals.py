"""The 95% confidence interval of a mean score."""

import numpy as np

from online_games.core.numeric.arrays import Array

_Z = 1.96
_ALIKE = 1e-9  # scores this close to their mean differ only by rounding


def interval(scores: Array, least: float, most: float) -> tuple[float, float]:
    """The interval of one sample. `least` and `most` bound the scores that other games might give."""
    deviations = scores - scores.mean()
    low, high = intervals(len(scores), scores.mean(), deviations @ deviations, abs(deviations).max(), least, most)
    return float(low), float(high)


def intervals(
    count: int, means: Array, squares: Array, farthest: Array, least: Array | float, most: Array | float
) -> tuple[Array, Array]:
    """The intervals of many samples of `count` scores, from each one's sum of squared deviations and its largest.

    Student's interval is too narrow where a score is rare. So, as in Agresti and Coull's, z² more deviations count
    in the sum: each as large as the largest seen, and at least one mistake. If all scores are alike, Clopper and
    Pearson's bound limits the chance of any other. A rare score far beyond those drawn is otherwise missed.
    """
    from scipy.special import stdtrit

    padded = squares + (_Z * np.maximum(farthest, 1)) ** 2
    margins = stdtrit(count - 1, 0.975) * np.sqrt(padded / (count - 1) / count)
    chance = 1 - 0.025 ** (1 / count)
    below, above = (
        np.where(farthest < _ALIKE, chance * room, np.minimum(margins, room))
        for room in (np.maximum(means - least, 0), np.maximum(most - means, 0))
    )
    return means - below, means + above
