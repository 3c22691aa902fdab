"""One rollout: a rule chooses each point, the target labels it, and a twin of the learner plays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.classification.search.rollouts.rules import RIGHT, WRONG, Rule
from online_games.classification.search.rollouts.traits import Points, Target, note_round, traits_at_start
from online_games.core.errors import BudgetExceeded, OutOfWork, Refusal
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.probes import Probe, probe_of
from online_games.search.attempt import Attempt

_START_COST, _ROUND_COST, _LOOK_COST, _NUMBERS_PER_UNIT = 200, 8, 25, 250
_FIRST_REPORT = 256
_LEAST_CHANCE = 1e-300


class Rollout(NamedTuple):
    points: Array  # as places among `Points`
    labels: Array
    score: float  # as the twin played it

    def opening(self, length: int) -> "Rollout":
        return Rollout(self.points[:length], self.labels[:length], 0.0)


EMPTY = Rollout(np.zeros(0, np.int64), np.zeros(0, np.int64), 0.0)


def roll_out(
    attempt: Attempt, points: Points, target: Target, rule: Rule, opening: Rollout = EMPTY
) -> Iterator[Rollout]:
    """Yields the game so far each time that its length doubles, in case it never ends; and last, the whole game.

    Where the game allows wrong labels, it gives one whenever the rule has run out of patience.
    """
    game, work, numbers = attempt.game, attempt.work, points.numbers
    assert isinstance(game, FiniteGame)
    work.spend(_START_COST)
    probe, traits, worths = probe_of(attempt.learner, game), traits_at_start(target), np.empty((2, len(points)))
    bonuses = rule.bonuses + np.zeros(worths.shape)
    cost = _ROUND_COST + (points.vectors.size + 2 * traits.size) / _NUMBERS_PER_UNIT
    moves, given = list[tuple[int, int]](), list(zip(opening.points.tolist(), opening.labels.tolist(), strict=True))
    score, length, idle, lies = 0.0, 0, 0, game.allowed_errors
    for round in range(game.horizon):
        work.spend(cost)
        if round < len(given):
            point, label = given[round]
        else:
            if rule.looks:
                work.spend(_LOOK_COST)
                is_wrong = _note_look(traits, probe.look(numbers), target.labels)
            _weigh(rule.weights, traits, bonuses, worths)
            point, seems_wrong = _best(worths, is_wrong) if rule.looks else _first(worths, probe, numbers, target)
            label = int(target.labels[point])
            if idle >= rule.patience + seems_wrong:  # a look may be mistaken, so it is believed only once more
                if lies <= 0:
                    break
                label = 1 - label
        lies -= label != target.labels[point]
        moves.append((point, label))
        try:
            gain = probe.step(int(numbers[point]), label)
        except (OutOfWork, BudgetExceeded, Refusal):
            raise
        except Exception:  # a plain loop will raise LearnerFailed, unless the questions were what broke the twin
            broken = _rollout(moves, score)
            attempt.try_sequence(numbers[broken.points], broken.labels, score, "")
            break
        note_round(traits, points.vectors, target.labels, point, gain >= 0.5)
        score, length, idle = score + gain, len(moves) if gain else length, 0 if gain >= 0.5 else idle + 1
        if len(moves) >= _FIRST_REPORT and len(moves).bit_count() == 1:
            yield _rollout(moves[:length], score)
    yield _rollout(moves[:length], score)


def _rollout(moves: list[tuple[int, int]], score: float) -> Rollout:
    points, labels = np.array(moves, np.int64).reshape(-1, 2).T
    return Rollout(points, labels, score)


def _first(worths: Array, probe: Probe, numbers: Array, target: Target) -> tuple[int, bool]:
    """The point to show, and whether the learner gets it wrong."""
    ranked = _ranked(worths[WRONG])
    place = probe.first_wrong(numbers[ranked], target.labels[ranked])
    return (int(worths[RIGHT].argmax()), False) if place is None else (int(ranked[place]), True)


def _best(worths: Array, is_wrong: Array) -> tuple[int, bool]:
    point = int(np.where(is_wrong, worths[WRONG], worths[RIGHT]).argmax())
    return point, bool(is_wrong[point])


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
