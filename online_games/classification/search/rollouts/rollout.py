"""A rollout is a game against a twin of the learner, in which a rule chooses each point and the target labels it.

The rule shows the first point in its ranking that the twin gets wrong. If none is wrong it shows a few that are right,
since some models learn from those, and then a wrong label if the noise allows one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.classification.search.rollouts.rules import RIGHT, WRONG, Rule
from online_games.classification.search.rollouts.traits import Points, Target, note_round, traits_at_start
from online_games.core.errors import BudgetExceeded, OutOfWork, Refusal
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.probes import probe_of
from online_games.search.attempt import Attempt

_START_COST, _ROUND_COST, _LOOK_COST, _NUMBERS_PER_UNIT = 200, 8, 25, 250
_FIRST_REPORT = 256
_LEAST_CHANCE = 1e-300


class Rollout(NamedTuple):
    moves: list[tuple[int, int]]  # each point, as its place among `Points`, and its label
    score: float  # as the twin played it

    def columns(self) -> Array:
        """[points or labels, rounds]"""
        return np.array(self.moves, np.int64).reshape(-1, 2).T


class RolloutGame:
    def __init__(self, attempt: Attempt, points: Points, target: Target, rule: Rule) -> None:
        attempt.budget.charge(_START_COST)
        assert isinstance(attempt.game, FiniteGame)
        self._attempt, self._points, self._labels, self._rule = attempt, points, target.labels, rule
        self._probe, self._traits = probe_of(attempt.learner, attempt.game), traits_at_start(target)
        self._worths = np.zeros((2, len(points)))
        self._bonuses = self._worths + rule.bonuses
        self._cost = _ROUND_COST + (points.vectors.size + 2 * self._traits.size) / _NUMBERS_PER_UNIT
        self._lies_left, self._length = attempt.game.allowed_errors, 0
        self.moves: list[tuple[int, int]] = []
        self.score, self.idle_rounds, self.is_over = 0.0, 0, False

    def roll_out(self, opening: Sequence[tuple[int, int]] = ()) -> Iterator[Rollout]:
        """Yields the game so far each time that it has doubled, in case the budget ends it; and last, the whole."""
        for given in opening:
            if not self.is_over:
                self._show(*given)
        while not self.is_over and (move := self._next_move()):
            self._show(*move)
            if len(self.moves) >= _FIRST_REPORT and len(self.moves).bit_count() == 1:
                yield self._so_far()
        yield self._so_far()

    def _next_move(self) -> tuple[int, int] | None:
        """Once the rule is out of patience, it is a wrong label if the game allows one more, and otherwise None."""
        worths, is_wrong = self._worths, None
        if self._rule.looks:
            self._attempt.budget.charge(_LOOK_COST)
            is_wrong = _note_look(self._traits, self._probe.look(self._points.numbers), self._labels)
        _weigh(self._rule.weights, self._traits, self._bonuses, worths)
        if is_wrong is None:
            ranked = _ranked(worths[WRONG])
            place = self._probe.first_wrong(self._points.numbers[ranked], self._labels[ranked])
            point, seems_wrong = (worths[RIGHT].argmax(), False) if place is None else (ranked[place], True)
        else:
            point = np.where(is_wrong, worths[WRONG], worths[RIGHT]).argmax()
            seems_wrong = bool(is_wrong[point])
        is_stuck = self.idle_rounds >= self._rule.patience + seems_wrong  # what only seemed wrong is not tried for ever
        return None if is_stuck and self._lies_left <= 0 else (int(point), int(self._labels[point]) ^ is_stuck)

    def _show(self, point: int, label: int) -> None:
        self._attempt.budget.charge(self._cost)
        self.moves.append((point, label))
        try:
            loss = self._probe.step(int(self._points.numbers[point]), label)
        except (OutOfWork, BudgetExceeded, Refusal):
            raise
        except Exception:  # a plain loop will raise LearnerFailed, unless the questions were what broke the twin
            points, labels = Rollout(self.moves, self.score).columns()
            self._attempt.try_sequence(self._points.numbers[points], labels, self.score, "a greedy rule")
            self.is_over = True
            return
        if loss:
            self.score, self._length = self.score + loss, len(self.moves)
        self._lies_left -= label != int(self._labels[point])
        self.idle_rounds = 0 if loss >= 0.5 else self.idle_rounds + 1
        self.is_over = len(self.moves) >= self._attempt.game.horizon
        note_round(self._traits, self._points.vectors, self._labels, point, loss >= 0.5)

    def _so_far(self) -> Rollout:
        """Up to its last loss."""
        return Rollout(self.moves[: self._length], self.score)


@compiled
def _ranked(worths: Array) -> Array:
    return np.argsort(-worths, kind="mergesort")


@compiled
def _weigh(weights: Array, traits: Array, bonuses: Array, worths: Array) -> None:
    """It sums in a fixed order, so that ties fall the same way on any machine."""
    for row in range(len(worths)):
        worths[row] = bonuses[row]
        for trait in range(len(traits)):
            for point in range(traits.shape[1]):
                worths[row, point] += weights[row, trait] * traits[trait, point]


@compiled
def _note_look(traits: Array, leanings: Array, labels: Array) -> Array:
    """Fills in the sureness, beside that of the other points, and returns which are wrong or break the learner."""
    sizes, is_wrong = np.zeros(len(labels)), np.ones(len(labels), np.bool_)
    for point in range(len(labels)):
        zero, one = leanings[point, 0], leanings[point, 1]
        if np.isfinite(zero + one):
            sizes[point] = abs(np.log(max(one, _LEAST_CHANCE)) - np.log(max(zero, _LEAST_CHANCE)))
            is_wrong[point] = (one > zero) != labels[point]
    traits[-1] = sizes / (sizes + np.median(sizes) + 1e-12)
    return is_wrong
