"""The 95% confidence interval of a mean score."""

import math

from online_games.core.numeric.arrays import Array

_Z = 1.96


def interval(scores: Array, least: float, most: float) -> tuple[float, float]:
    """A 95% confidence interval for the mean.

    It is Student's, with z² added to the sum of squares as in Agresti and Coull's, since Student's alone is too narrow
    where mistakes are rare. If all scores are equal, it bounds the chance of any other, as Clopper and Pearson's does.
    """
    from scipy.special import stdtrit

    count, mean = len(scores), float(scores.mean())
    if scores.min() == scores.max():
        chance = 1 - 0.025 ** (1 / count)
        return mean - chance * (mean - least), mean + chance * (most - mean)
    squares = float(((scores - mean) ** 2).sum()) + _Z**2
    margin = float(stdtrit(count - 1, 0.975)) * math.sqrt(squares / (count - 1) / count)
    return max(least, mean - margin), min(most, mean + margin)
