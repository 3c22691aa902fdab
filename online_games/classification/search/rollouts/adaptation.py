"""Nested rollout policy adaptation (Rosin 2011), on two levels, with a bonus for each point as the policy.

A rollout draws each point from a softmax over those that the learner gets wrong. The inner level moves the bonuses
towards its best rollout after each one. The outer level does so after each run of the inner, and starts the next run.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from online_games.classification.search.rollouts.rules import WRONG, Rule
from online_games.classification.search.rollouts.sparring import Rollout, Sparring
from online_games.core.budget import charge
from online_games.core.numeric.arrays import Array

HEAT = 0.35  # of the softmax
_RATE, _INNER_ROLLOUTS = 0.5, 30
_NUMBERS_PER_UNIT, _MOST_CELLS = 50, 2**18


class _Choices(NamedTuple):
    """The mistakes of a rollout, each beside the others that were on offer."""

    chosen: Array  # [mistakes]
    worths: Array  # [mistakes, points], with -inf for a point that the learner would have got right


def _choices_in(played: Rollout, game: Sparring, n_points: int) -> _Choices:
    """Plays it again, and this time asks about every point in every round."""
    chosen, worths = [], []
    for point, label in played.moves[: _MOST_CELLS // n_points]:
        if game.is_over:
            break
        if (is_wrong := game.look())[point]:
            chosen.append(point)
            worths.append(np.where(is_wrong, game.weigh()[WRONG], -np.inf))
        game.show(point, label)
    return _Choices(np.array(chosen, np.int64), np.reshape(worths, (-1, n_points)))


class _Level(NamedTuple):
    bonuses: Array
    score: float = -np.inf
    choices: _Choices | None = None  # those of its best rollout

    def adapted(self) -> "_Level":
        """One step up the log-likelihood of the choices."""
        assert self.choices is not None
        chosen, worths = self.choices
        charge(50 + worths.size / _NUMBERS_PER_UNIT)
        logits = (worths + self.bonuses) / HEAT
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        expected = (chances / chances.sum(axis=1, keepdims=True)).sum(axis=0)
        slope = np.bincount(chosen, minlength=len(expected)) - expected
        return self._replace(bonuses=self.bonuses + _RATE * HEAT * slope)


class Adaptation(NamedTuple):
    base: Rule
    outer: _Level
    inner: _Level
    rollouts: int = 0

    @classmethod
    def of(cls, rule: Rule, n_points: int) -> "Adaptation":
        level = _Level(np.zeros(n_points))
        return cls(rule.without_looks(), level, level)

    @property
    def rule(self) -> Rule:
        """That of the next rollout."""
        return self.base._replace(bonuses=self.inner.bonuses)

    def after(self, played: Rollout, new_game: Callable[[Rule], Sparring]) -> "Adaptation":
        outer, inner, rollouts = self.outer, self.inner, self.rollouts + 1
        if played.score > inner.score:
            inner = _Level(inner.bonuses, played.score, _choices_in(played, new_game(self.base), len(inner.bonuses)))
        if rollouts % _INNER_ROLLOUTS:
            return Adaptation(self.base, outer, inner.adapted(), rollouts)
        outer = (inner._replace(bonuses=outer.bonuses) if inner.score >= outer.score else outer).adapted()
        return Adaptation(self.base, outer, _Level(outer.bonuses), rollouts)
