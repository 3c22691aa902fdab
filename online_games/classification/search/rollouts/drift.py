"""A beam over a target's closest calls, which prefers, with some noise, sequences whose mistakes do not cancel out.

Every mistake teaches a learner something of the target, and a close call teaches least. Among sequences of those, the
one with the longest sum of ±(x, 1) has carried the learner furthest in some other direction, which it must unlearn.
"""

import numpy as np

from online_games.classification.search.rollouts.rollout import Rollout
from online_games.classification.search.rollouts.rules import GREEDY_RULES, WRONG
from online_games.classification.search.rollouts.traits import N_FIXED, Points, Target
from online_games.core.budget import charge
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng, Round
from online_games.search.attempt import Attempt
from online_games.search.beam import Beam, Guide

_MOST_POINTS, _MEAN_EXTRA_POINTS = 64, 8
_WEIGHT_OF_DRIFT = 0.9  # under 1, so that a mistake ranks above none
_WEIGHTS_OF_CLOSENESS = (0, 0.1, 0.4)  # with extra points, 0 would let them crowd out the closest
_NOISE = 0.3  # in the ranking. Without it, beams on one target repeat each other's poor choices
_AS_CLOSE = 0.9
_SPARE_ROUNDS = 64


class DriftGuide(Guide):
    tries, may_stop, heuristic_cost = 1, True, 0.1

    def __init__(self, attempt: Attempt, points: Points, target: Target, best: Rollout, rng: Rng) -> None:
        """It asks the `best` rollout's points and the closest calls, and half the time some of the next closest."""
        closeness = GREEDY_RULES[0].weights[WRONG, :N_FIXED] @ target.traits
        is_used = np.bincount(best.columns()[0], minlength=len(points)) > 0
        is_sure = is_used | (closeness >= _AS_CLOSE * closeness.max())
        extra = rng.geometric(1 / _MEAN_EXTRA_POINTS) if rng.random() < 1 / 2 else 0
        count = min(_MOST_POINTS, is_sure.sum() + extra)
        self._asked = points.numbers[np.lexsort((-closeness, ~is_used))[:count]]
        self._numbers, self._labels, self._rng = points.numbers, target.labels, rng
        self._signed = points.vectors * (2 * target.labels[:, None] - 1)
        self._bonuses = rng.choice(_WEIGHTS_OF_CLOSENESS[bool(extra) :]) * (closeness - closeness.max())
        self._reads_position = attempt.learner.reads_position
        self.length = min(attempt.game.horizon, 2 * len(best.moves) + _SPARE_ROUNDS)

    def instances(self) -> Array:
        return self._asked

    def answers(self, asked: Match) -> Array:
        assert asked.instances is not None
        return self._labels[self._numbers.searchsorted(asked.instances), None]

    def first_notes(self) -> Array:
        """The sum over the mistakes, and then that of the bonuses."""
        return np.zeros((1, self._signed.shape[1] + 1))

    def noted(self, notes: Array, played: Round) -> Array:
        assert played.instances is not None
        charge(notes.size / 50)
        places = self._numbers.searchsorted(played.instances)
        return np.asarray(
            notes + np.column_stack([played.gains[:, None] * self._signed[places], self._bonuses[places]])
        )

    def heuristic(self, match: Match, notes: Array) -> Array:
        drifts = (notes[:, :-1] ** 2).sum(axis=1)
        noise = _NOISE * self._rng.random(len(match))
        return np.asarray(_WEIGHT_OF_DRIFT * (drifts - drifts.min()) / (1e-12 + np.ptp(drifts)) + notes[:, -1] + noise)

    def position_key(self, match: Match) -> Array:
        return match.state.position if self._reads_position else np.zeros((len(match), 1), np.uint8)


def drifted(attempt: Attempt, points: Points, target: Target, best: Rollout, width: int, rng: Rng) -> Rollout:
    found = Beam(attempt.afresh(), DriftGuide(attempt, points, target, best, rng), width).run(None)
    assert found.instances is not None
    places = points.numbers.searchsorted(found.instances[0])
    return Rollout(list(zip(places.tolist(), found.outcomes[0].tolist(), strict=True)), float(found.scores[0]))
