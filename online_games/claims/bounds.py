"""A claimed bound, and how far a game is from breaking it."""

import inspect
import math
import numbers
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from online_games.core.budget import charge
from online_games.core.errors import InputError, Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript, steps
from online_games.core.scores import Regret

ROUNDING_PER_ROUND = 1e-7  # a float32 weight or bound may be off by this share
BEST_DIGITS = 9  # so that a comparator's loss of 3 is never 2.9999999999999996


class Bound:
    """A number, a function of the rounds played, or a function of those and the best comparator's loss so far."""

    def __init__(self, claim: Any) -> None:
        self._function: Callable[..., Any] | None = claim if callable(claim) else None
        self.takes_best = callable(claim) and _takes_best(claim)
        if callable(claim) and not (self.takes_best or _takes(claim, 1)):
            raise InputError(
                "the bound must take the rounds played and the best loss so far, as in `lambda t, best: t`"
            )
        self._number = math.nan if callable(claim) else _checked(claim, "a number or a function of (t, best)")

    def at(self, round: int, best: float) -> float:
        if self._function is None:
            return self._number
        try:
            value = self._function(round, best) if self.takes_best else self._function(round)
        except Exception as error:
            raise Refusal(f"the bound failed at t={round}, best={best:g}: {type(error).__name__}: {error}") from error
        return _checked(value, f"a number at t={round}, best={best:g}")

    def after(self, round: int, bests: Array) -> Array:
        """The bound for each game of a batch, at one round."""
        distinct, places = np.unique(bests, return_inverse=True)
        charge(2 * len(distinct))
        return np.array([self.at(round, best) for best in distinct.tolist()])[places]

    def along(self, transcript: Transcript) -> Array:
        """The bound after each round of one game."""
        if self._function is None:
            return np.full(len(transcript), self._number)
        bests = best_losses(transcript) if self.takes_best else np.zeros(len(transcript))
        return np.array([self.at(round, best) for round, best in enumerate(bests.tolist(), 1)])

    def is_above(self, score: float, game: Game) -> bool:
        """Whether no game that stays at or below this score can break the bound, if `best` is 0 or does not matter."""
        if self._function is None:
            return score <= self._number + float(allowance(1))
        rounds = range(1, game.horizon + 1)
        return all(min(score, game.score.bounds(game, t)[1]) <= self.at(t, 0) + allowance(t) for t in rounds)

    def slacks(self, transcript: Transcript) -> Array:
        """The bound less the score, after each round. What rounding alone could have made negative is 0."""
        bounds = self.along(transcript)
        slacks = bounds - transcript.scores
        return np.where(slacks < -allowance(np.arange(1, len(transcript) + 1)), slacks, np.maximum(slacks, 0))


def allowance(rounds: Any) -> Any:
    """The rounding error to forgive. In the built-in games, a score and a bound that it meets are at most `rounds`."""
    return 2 * ROUNDING_PER_ROUND * rounds


def comparators(game: Game) -> Regret:
    """The regret whose best comparator gives `best`. A subclass keeps its switches, and may count anything."""
    return Regret(getattr(game.score, "switches", 0) if isinstance(game.score, Regret) else 0)


def best_losses(transcript: Transcript) -> Array:
    """The best comparator's total loss after each round."""
    game, rounds = transcript.game, transcript.rounds
    if type(game.score) is Regret:
        totals = (game.learner_loss(rounds) - rounds.gains).cumsum()
    elif comparators(game).switches:
        plain = replace(transcript, game=game.with_score(comparators(game)))
        totals = best_losses(Transcript.of(plain.game, (played for _, played in steps(plain))))
    elif game.is_realizable:
        totals = np.zeros(len(transcript))
    else:
        totals = np.cumsum(game.comparator_losses(rounds.instances, rounds.outcomes), axis=0, dtype=float).min(axis=1)
    return np.asarray(np.maximum(totals.round(BEST_DIGITS), 0) + 0.0)


def _takes_best(function: Callable[..., Any]) -> bool:
    """A second parameter with a default keeps it, as in `lambda t, d=d: t * d`, unless its name is `best`."""
    if not (_takes(function, 2) and _takes(function, 1)):
        return _takes(function, 2)
    second = list(inspect.signature(function).parameters.values())[:2][-1]
    return second.name == "best" or second.kind is second.VAR_POSITIONAL


def _takes(function: Callable[..., Any], count: int) -> bool:
    if isinstance(function, np.ufunc):  # a ufunc's further arguments are for the output
        return function.nin == count
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


def _checked(value: Any, expected: str) -> float:
    number = value.item() if getattr(value, "shape", None) == () else value
    if isinstance(number, bool) or not isinstance(number, numbers.Real) or math.isnan(number):
        raise Refusal(f"the bound must be {expected}; got {value!r}")
    return float(number)
