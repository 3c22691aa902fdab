"""The order in which to try points on a learner whose calls are few."""

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.numeric.arrays import Array, unpack
from online_games.core.rounds import Rng, State


def points_in_order(game: FiniteGame, state: State, number: int, rng: Rng) -> Array:
    """The points, sorted stably: the most evenly split first in pass 0, and the least evenly in pass 1.

    A point in dispute costs one call, since either label is a mistake. A point that all hypotheses agree on may cost a
    call for nothing, but a mistake there rules out no hypothesis, so some of the later, random passes try those first.
    """
    rows = game.hypotheses.table[unpack(game.positions.alive(state.position), len(game.hypotheses))[0]]
    ones = rows.sum(axis=0)
    minorities = np.minimum(ones, len(rows) - ones)
    if number < 2:
        return np.argsort(np.where(minorities, minorities if number else -minorities, len(rows)), kind="stable")
    return np.argsort(rng.random(len(ones)) + (number % 3 - 1) * (minorities == 0))
