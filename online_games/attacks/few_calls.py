"""Attacks on a user's model that is slow, or that may be asked for only so many predictions."""

import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from online_games.core.baselines.catalogue import baselines_of
from online_games.core.budget import apart, current_budget
from online_games.core.errors import LearnerFailed, OutOfWork, Refusal
from online_games.core.game import Game
from online_games.core.match import Match, memory_problem
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.core.wrappers.pair import for_each_learner
from online_games.core.wrappers.separate import Separately
from online_games.search.attempt import replay_tolerance
from online_games.search.blackbox.remembered import Remembered
from online_games.search.guards import SecretRandomness, no_randomness
from online_games.search.shrinking.shrinker import moves_of, replayed

_FOR_A_TRIAL = 1000  # with fewer calls than this, a model's copies go untested, so its grade is never exact
_FEW_ROUNDS = 2000  # below this, the cheap stages of a usual attack would take all the time


class TooFewCalls(Refusal):
    """Not one sequence could be played and confirmed."""


def is_limited(learner: Learner) -> bool:
    return bool(learner.users_code) and current_budget().whole.max_calls is not None


def limit_if_slow(game: Game, learner: Learner, starts: Sequence[Adversary] = ()) -> Learner:
    """Turns the seconds into a limit on the calls, if the model could play only a few rounds in that time."""
    whole = current_budget().whole
    if not (whole.seconds and learner.users_code) or learner.keeps_answers or whole.max_calls:
        return learner
    asking, playing = _seconds_per_round(game, learner)
    rounds = whole.seconds / max(playing, 1e-9)
    if game.can_idle and rounds < _FEW_ROUNDS:  # otherwise only a whole game counts, and is played whatever it takes
        most = _FOR_A_TRIAL - 1 if rounds < _FOR_A_TRIAL else math.inf
        whole.max_calls = whole.calls + int(np.clip(current_budget().seconds_left / asking, 4, most))
        # An attack never ends below its start, so that is played and confirmed even if it takes longer.
        whole.max_calls += 2 * sum(min(start.length or game.horizon, game.horizon) for start in starts)
    return learner.view(Purpose.SEARCH | Purpose.FEW_CALLS) if rounds < _FOR_A_TRIAL else learner


def _seconds_per_round(game: Game, learner: Learner) -> tuple[float, float]:
    """The seconds to predict, and to play a round. The quicker of two counts, since the first may load a library."""
    rng, scripts, times = np.random.default_rng(0), baselines_of(game, "adversary"), list[tuple[float, float]]()
    adversary = cast(Adversary, scripts.make(scripts.random))
    with contextlib.suppress(LearnerFailed):  # the attack will report it, with a short sequence
        match = Match.start(game, 1, learner.view(Purpose.SAMPLES), adversary, rng)
        while len(times) < min(2, game.horizon):
            began, outcomes = time.monotonic(), match.play_up_to_outcomes(rng)
            asked = time.monotonic()
            match.answer(cast(Array, outcomes), rng)
            times.append((asked - began, time.monotonic() - began))
    return min(times, default=(0, 0))


class StandIn:
    """`learner` plays as the user's model does, and asks it no question twice. `confirmed` asks the model again."""

    def __init__(self, game: Game, learner: Learner) -> None:
        self._game, calls = game.in_expectation(), current_budget().calls_left
        if not game.can_idle and calls < 2 * game.horizon:
            raise OutOfWork
        self._original = learner.view(Purpose.SEARCH if calls >= _FOR_A_TRIAL else Purpose.SEARCH | Purpose.FEW_CALLS)
        self.learner = for_each_learner(self._original, self._remembered)

    def confirmed(self, found: Transcript | None) -> Transcript | None:
        """Replays a game on a fresh model, with the calls that were kept back. None is allowed only if time is up."""
        if found is None:
            if current_budget().is_up:
                return None
            raise OutOfWork
        current_budget().whole.reserved.clear()
        with apart():
            again = replayed(found.game, self._original, moves_of(found), found.adversary)
        if np.abs(again.scores - found.scores).max() > replay_tolerance(found):
            raise SecretRandomness(self._original)
        return replace(again, shuffles=found.shuffles)

    def confirmed_grade(self, found: Grade) -> Grade:
        played = found.transcript
        again = self.confirmed(played[: int(played.scores.argmax()) + 1] if played and self._game.can_idle else played)
        if again is None:
            return found
        return replace(found, lower=again.score, upper=again.score if found.exact else found.upper, transcript=again)

    def _remembered(self, learner: Learner) -> Learner:
        if not learner.users_code:
            return learner
        rng = no_randomness(learner)
        if memory_problem(learner.start(self._game, 1, rng), 1):
            learner = Separately(learner).view(Purpose.SAMPLES)
        return Remembered(learner, self._game, rng)


@contextlib.contextmanager
def stand_in_for(game: Game, learner: Learner) -> Iterator[StandIn]:
    """Raises TooFewCalls if the calls run out in the block, before a sequence is confirmed."""
    try:
        yield StandIn(game, learner)
    except OutOfWork:
        rounds = "one round" if game.can_idle else f"a whole game of {game.horizon} rounds"
        problem = f"max_calls leaves too few calls of {learner.name} to play {rounds} and to confirm it"
        raise TooFewCalls(f"{problem}; raise it") from None
