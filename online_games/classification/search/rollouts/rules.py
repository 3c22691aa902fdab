"""Rules that choose the next point by a weighted sum of its traits: the greedy ones, and random changes to any.

The greedy rules rank close calls first, because they teach least about the target. These are the points near the plane
that best separates the target's labels, and those on which a very similar hypothesis disagrees.
"""

from typing import NamedTuple

import numpy as np

from online_games.classification.search.rollouts.traits import TRAITS
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng

WRONG, RIGHT = 0, 1
_PATIENCES = (0, 4, 16, 64, 256)
_STEP, _POINT_STEP, _MEAN_CHANGES = 0.7, 0.8, 2
_POINT_SHARE, _HABIT_SHARE, _SHOWN_SHARE = 0.4, 0.06, 0.8


class Rule(NamedTuple):
    """It ranks the points, and shows the first that the learner gets wrong, or else the best one that it gets right.

    That takes few questions. A rule that `looks` asks about every point, and may then prefer a right one.
    """

    weights: Array  # [wrong or right, TRAITS]
    patience: int  # the right rounds in a row after which it gives up
    looks: bool = False
    bonuses: Array | float = 0.0  # [wrong or right, points], which suit one target only

    def is_costlier_than(self, other: "Rule") -> bool:
        return self.patience > other.patience or self.looks > other.looks


def _greedy(patience: int, wrong: dict[str, float], right: dict[str, float] | None = None) -> Rule:
    weights = np.zeros((2, len(TRAITS)))
    weights[WRONG, TRAITS.index("constant")] = 10
    for row, given in enumerate((wrong, {"times shown in vain": -1, **(wrong if right is None else right)})):
        weights[row, list(map(TRAITS.index, given))] = list(given.values())
    return Rule(weights, patience, "sureness" in wrong)


_CLOSE_CALLS = {"rivalry": 2, "narrowness": 6, "border": 0.1}
GREEDY_RULES: tuple[Rule, ...] = (
    _greedy(16, {**_CLOSE_CALLS, "times shown": 0.2}),
    _greedy(16, {**_CLOSE_CALLS, "balance": 1}),
    _greedy(16, {**_CLOSE_CALLS, "balance": -1}),
    _greedy(16, {**_CLOSE_CALLS, "distance from the last": -1}),
    _greedy(16, {**_CLOSE_CALLS, "times shown": -0.2}),
    _greedy(16, {"rivalry": 3, "border": 0.1, "times shown": 0.2}),
    _greedy(16, {"border": 3, "balance": 1}),
    # These repeat one point, or one label, until the learner leans too far towards it.
    _greedy(64, {**_CLOSE_CALLS, "times shown": 0.2}, {"rivalry": 3, "recency": 1, "times shown in vain": 0}),
    _greedy(64, {**_CLOSE_CALLS, "times shown": 0.2}, {"rivalry": 3, "has the last label": 9}),
    _greedy(16, {"rivalry": 1, "sureness": -3}),
    _greedy(64, {"rivalry": 1, "sureness": -3}, {"sureness": 3, "times shown in vain": 0}),
    _greedy(64, {"rivalry": 1, "sureness": 3}, {"sureness": -3, "times shown in vain": 0}),
)


def changed(rule: Rule, shown: Array, n_points: int, rng: Rng) -> Rule:
    """A rule that differs a little. A change of bonus falls mostly on the points that were `shown`."""
    chance, count = rng.random(), rng.geometric(1 / _MEAN_CHANGES)
    if chance < _HABIT_SHARE:
        if rng.random() < 1 / 4:
            return rule._replace(looks=not rule.looks)
        place = _PATIENCES.index(rule.patience) + rng.choice([-1, 1])
        return rule._replace(patience=_PATIENCES[min(abs(place), len(_PATIENCES) - 1)])
    sizes = rng.lognormal() * rng.normal(size=count)
    if chance < _HABIT_SHARE + _POINT_SHARE:
        pool = np.unique(shown) if len(shown) and rng.random() < _SHOWN_SHARE else np.arange(n_points)
        bonuses = rule.bonuses + np.zeros((2, n_points))
        bonuses[:, rng.choice(pool, count)] += _POINT_STEP * sizes
        return rule._replace(bonuses=bonuses)
    weights = rule.weights.copy()
    rows = rng.integers(2 if rule.patience else 1, size=count)
    columns = rng.integers(len(TRAITS), size=count) if rule.looks else rng.integers(1, len(TRAITS) - 1, size=count)
    weights[rows, columns] += _STEP * sizes
    return rule._replace(weights=weights)
