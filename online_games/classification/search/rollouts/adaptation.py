"""Nested rollout policy adaptation (Rosin 2011), on two levels, with a bonus for each point as the policy.

A rollout draws each point from a softmax over those that the learner gets wrong. The inner level moves the bonuses
towards its best rollout after each one. The outer level does so after each run of the inner, and starts the next run.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from online_games.classification.search.rollouts.play import Choices, Rollout
from online_games.classification.search.rollouts.rules import Rule
from online_games.core.budget.work import charge
from online_games.core.numeric.arrays import Array

_HEAT, _RATE, _INNER_ROLLOUTS = 0.35, 0.5, 30
_NUMBERS_PER_UNIT = 50


class _Level(NamedTuple):
    bonuses: Array
    score: float = -np.inf
    choices: Choices | None = None  # those of its best rollout

    def adapted(self) -> "_Level":
        """One step up the log-likelihood of the choices."""
        assert self.choices is not None
        chosen, worths = self.choices
        charge(50 + worths.size / _NUMBERS_PER_UNIT)
        logits = (worths + self.bonuses) / _HEAT
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        expected = (chances / chances.sum(axis=1, keepdims=True)).sum(axis=0)
        slope = np.bincount(chosen, minlength=len(expected)) - expected
        return self._replace(bonuses=self.bonuses + _RATE * _HEAT * slope)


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
        return self.base._replace(bonuses=self.inner.bonuses, heat=_HEAT)

    def after(self, played: Rollout, choices_of: Callable[[Rule, Rollout], Choices]) -> "Adaptation":
        outer, inner, rollouts = self.outer, self.inner, self.rollouts + 1
        if played.score > inner.score:
            inner = _Level(inner.bonuses, played.score, choices_of(self.base, played))
        if rollouts % _INNER_ROLLOUTS:
            return Adaptation(self.base, outer, inner.adapted(), rollouts)
        outer = (inner._replace(bonuses=outer.bonuses) if inner.score >= outer.score else outer).adapted()
        return Adaptation(self.base, outer, _Level(outer.bonuses), rollouts)
