"""One rollout: a rule chooses each point, the target labels it, and a twin of the learner plays."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.classification.search.rollouts.rules import RIGHT, WRONG, Rule
from online_games.classification.search.rollouts.traits import Points, Target, note_round, traits_at_start
from online_games.core.errors import BudgetExceeded, OutOfWork, Refusal
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.probes import probe_of
from online_games.core.rounds import Rng
from online_games.search.attempt import Attempt

_START_COST, _ROUND_COST, _LOOK_COST, _NUMBERS_PER_UNIT = 200, 8, 25, 250
_FIRST_REPORT = 256
_MOST_CHOICE_CELLS = 2**20
_LEAST_CHANCE = 1e-300


class Rollout(NamedTuple):
    points: Array  # as places among `Points`
    labels: Array
    score: float  # as the twin played it

    def opening(self, length: int) -> "Rollout":
        return Rollout(self.points[:length], self.labels[:length], 0.0)

    def moves(self) -> list[tuple[int, int]]:
        return list(zip(self.points.tolist(), self.labels.tolist(), strict=True))


EMPTY = Rollout(np.zeros(0, np.int64), np.zeros(0, np.int64), 0.0)


class Choices(NamedTuple):
    """The mistakes of a rollout, each beside the others that were on offer."""

    chosen: Array  # [mistakes]
    worths: Array  # [mistakes, points], with -inf for a point that the learner would have got right


class _Broken(Exception):
    """The twin raised an error that the learner itself does not."""


class _Sparring:
    """A game against a twin, and what a rule makes of it."""

    def __init__(self, attempt: Attempt, points: Points, target: Target, rule: Rule) -> None:
        attempt.work.spend(_START_COST)
        self._attempt, self._points, self._labels, self._rule = attempt, points, target.labels, rule
        self._probe, self._traits = probe_of(attempt.learner, attempt.game), traits_at_start(target)
        self._worths = np.zeros((2, len(points)))
        self._bonuses = self._worths + rule.bonuses
        self._cost = _ROUND_COST + (points.vectors.size + 2 * self._traits.size) / _NUMBERS_PER_UNIT
        self.moves: list[tuple[int, int]] = []
        self._score, self._length = 0.0, 0

    def look(self) -> Array:
        """Which points the learner gets wrong."""
        self._attempt.work.spend(_LOOK_COST)
        return _note_look(self._traits, self._probe.look(self._points.numbers), self._labels)

    def weigh(self) -> Array:
        _weigh(self._rule.weights, self._traits, self._bonuses, self._worths)
        return self._worths

    def choose(self, rng: Rng) -> tuple[int, bool]:
        """The point to show, and whether the learner seems to get it wrong."""
        if self._rule.looks:
            is_wrong, worths = self.look(), self.weigh()
            point = int(np.where(is_wrong, worths[WRONG], worths[RIGHT]).argmax())
            return point, bool(is_wrong[point])
        worths = self.weigh()
        if self._rule.heat:  # the best of any points, with Gumbel noise, is a draw from their softmax
            worths += rng.gumbel(0, self._rule.heat, worths.shape[1])
        ranked = _ranked(worths[WRONG])
        place = self._probe.first_wrong(self._points.numbers[ranked], self._labels[ranked])
        return (int(worths[RIGHT].argmax()), False) if place is None else (int(ranked[place]), True)

    def show(self, point: int, label: int) -> bool:
        """Plays a round, and returns whether the learner was wrong."""
        self._attempt.work.spend(self._cost)
        self.moves.append((point, label))
        try:
            loss = self._probe.step(int(self._points.numbers[point]), label)
        except (OutOfWork, BudgetExceeded, Refusal):
            raise
        except Exception:  # a plain loop will raise LearnerFailed, unless the questions were what broke the twin
            points, labels = np.array(self.moves).T
            self._attempt.try_sequence(self._points.numbers[points], labels, self._score, "a greedy rule")
            raise _Broken from None
        if loss:
            self._score, self._length = self._score + loss, len(self.moves)
        note_round(self._traits, self._points.vectors, self._labels, point, loss >= 0.5)
        return loss >= 0.5

    def so_far(self) -> Rollout:
        """Up to its last loss."""
        points, labels = np.array(self.moves[: self._length], np.int64).reshape(-1, 2).T
        return Rollout(points, labels, self._score)


def roll_out(
    attempt: Attempt, points: Points, target: Target, rule: Rule, rng: Rng, opening: Rollout = EMPTY
) -> Iterator[Rollout]:
    """Yields the game so far each time that its length doubles, in case it never ends; and last, the whole game.

    Where the game allows wrong labels, it gives one whenever the rule has run out of patience.
    """
    game, sparring, given = attempt.game, _Sparring(attempt, points, target, rule), opening.moves()
    assert isinstance(game, FiniteGame)
    idle, lies, labels = 0, game.allowed_errors, target.labels.tolist()
    for round in range(game.horizon):
        if round < len(given):
            point, label = given[round]
        else:
            point, seems_wrong = sparring.choose(rng)
            is_stuck = idle >= rule.patience + seems_wrong  # a look may be mistaken, so it is believed just once more
            if is_stuck and lies <= 0:
                break
            label = labels[point] ^ is_stuck
        lies -= label != labels[point]
        try:
            idle = 0 if sparring.show(point, label) else idle + 1
        except _Broken:
            break
        if round >= _FIRST_REPORT and round.bit_count() == 1:
            yield sparring.so_far()
    yield sparring.so_far()


def choices_in(attempt: Attempt, points: Points, target: Target, rule: Rule, played: Rollout) -> Choices:
    """Plays it again, and this time asks about every point in every round."""
    sparring, chosen, worths = _Sparring(attempt, points, target, rule), [], []
    with contextlib.suppress(_Broken):
        for point, label in played.moves()[: _MOST_CHOICE_CELLS // len(points)]:
            if (is_wrong := sparring.look())[point]:
                chosen.append(point)
                worths.append(np.where(is_wrong, sparring.weigh()[WRONG], -np.inf))
            sparring.show(point, label)
    return Choices(np.array(chosen, np.int64), np.reshape(worths, (-1, len(points))))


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
