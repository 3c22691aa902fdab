"""An attack that asks a user's model for at most so many predictions."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from online_games.attacks.grades import of_random_learner
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.budget import apart, current_budget
from online_games.core.errors import LearnerFailed, OutOfWork, Refusal
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner, Purpose
from online_games.core.records.grades import Grade
from online_games.core.records.transcript import Transcript
from online_games.core.wrappers.pair import for_each_learner
from online_games.core.wrappers.separate import Separately
from online_games.search.attempt import kept_at_interrupt, replay_tolerance
from online_games.search.blackbox.first_mistakes import first_mistakes
from online_games.search.blackbox.remembered import Remembered
from online_games.search.care import carefully
from online_games.search.guards import SecretRandomness, UnsearchableMemory, memory_problem, no_randomness
from online_games.search.shrinking.shrinker import moves_of, replayed
from online_games.search.stages import Attack

_FOR_A_TRIAL = 1000  # with fewer calls than this, none goes to the test of a model's copies
_FEW_ROUNDS = 2000  # below this, the cheap stages of a usual attack would take all the time
_FOR_A_BASELINE = 20  # games' worth of calls


class TooFewCalls(Refusal):
    """Not one sequence could be played and confirmed."""


def is_limited(learner: Learner) -> bool:
    return bool(learner.users_code) and current_budget().whole.max_calls is not None


def limit_if_slow(game: Game, learner: Learner) -> Learner:
    """Where the seconds would pay for only a few rounds, they become a limit on the calls, which are then spared."""
    whole = current_budget().whole
    if not (whole.seconds and learner.users_code) or learner.keeps_answers or current_budget().whole.max_calls:
        return learner
    asking, playing = _seconds_per_round(game, learner)
    rounds = whole.seconds / max(playing, 1e-9)
    if not game.can_idle:  # only a whole game counts, and it is played whatever it takes
        return learner.view(Purpose.SEARCH | Purpose.FEW_CALLS) if rounds < _FOR_A_TRIAL else learner
    if rounds < _FEW_ROUNDS:
        most = _FOR_A_TRIAL - 1 if rounds < _FOR_A_TRIAL else math.inf
        current_budget().whole.max_calls = current_budget().whole.calls + int(
            np.clip(current_budget().seconds_left / asking, 4, most)
        )
    return learner


def _seconds_per_round(game: Game, learner: Learner) -> tuple[float, float]:
    """To predict, and to predict and learn. The quicker of two rounds counts, since the first may load a library."""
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
    """`learner` plays as the user's does, and asks it no question twice. `confirmed` asks the user's again."""

    def __init__(self, game: Game, learner: Learner) -> None:
        self._game, self._is_tried = game.in_expectation(), current_budget().calls_left >= _FOR_A_TRIAL
        self._original = learner.view(Purpose.SEARCH if self._is_tried else Purpose.SEARCH | Purpose.FEW_CALLS)
        self.learner = for_each_learner(self._original, self._remembered)

    def _remembered(self, learner: Learner) -> Learner:
        if not learner.users_code:
            return learner
        rng = no_randomness(learner)
        if memory_problem(learner.start(self._game, 1, rng), 1):
            learner = Separately(learner).view(Purpose.SAMPLES)
        return Remembered(learner, self._game, rng)

    def confirmed(self, found: Transcript) -> Transcript:
        """The same game on a fresh model, for which calls were kept back."""
        current_budget().whole.reserved.clear()
        with apart():
            again = replayed(found.game, self._original, moves_of(found), found.adversary)
        if np.abs(again.scores - found.scores).max() > replay_tolerance(found):
            raise SecretRandomness(self._original)
        return again


def graded_frugally(
    game: Game, learner: Learner, budget: int | None = None, seed: int = 0, start: Adversary | None = None
) -> Grade:
    """What `attack` returns under a limit on the calls."""
    try:
        stand_in = StandIn(game, learner)
        found = carefully(
            lambda each: spend_calls(Attack(game, each, budget, seed), seed, start), game, stand_in.learner
        )
        if found.transcript is None:
            if current_budget().whole.is_interrupted:
                raise KeyboardInterrupt
            if current_budget().is_up:
                return found
            raise OutOfWork
        played = found.transcript
        played = played[: int(played.scores.argmax()) + 1] if game.can_idle else played
        again = replace(stand_in.confirmed(played), shuffles=played.shuffles)
    except SecretRandomness:
        return of_random_learner(game, budget)
    except OutOfWork:
        raise too_few_calls(game, learner) from None
    return replace(found, lower=again.score, upper=again.score if found.exact else found.upper, transcript=again)


def too_few_calls(game: Game, learner: Learner) -> TooFewCalls:
    rounds = "one round" if game.can_idle else f"a whole game of {game.horizon} rounds"
    return TooFewCalls(f"max_calls leaves too few calls of {learner.name} to play {rounds} and to confirm it; raise it")


def spend_calls(attack: Attack, seed: int, start: Adversary | None = None, only_greedy: bool = False) -> Grade:
    """The cheapest greedy pass may take all the calls. Each later stage has a share of those that are left."""
    game = attack.game
    if not game.can_idle and current_budget().calls_left < 2 * game.horizon:
        raise OutOfWork
    has_points = game.asks_questions and not game.is_real

    def passes(numbers: range | None = None) -> None:
        if has_points:
            attack.go_on(first_mistakes, seed, numbers)

    def baseline() -> None:
        if (
            current_budget().whole.max_calls is not None
            and current_budget().whole.max_calls >= _FOR_A_BASELINE * game.horizon
        ):
            attack.play_at_random()

    stages: list[tuple[Callable[[], None], float]] = [
        (lambda: None if start is None else attack.start_from(start), 1),
        (lambda: passes(range(1)) if has_points else attack.play_greedily(), 1),
        (lambda: passes(range(1, 2)) if has_points else attack.play_scripts(), 1),
        (baseline, 1 / 10),
        (passes, 1 / 5),
        (attack.play_greedily, 1 / 2),
        (attack.solve if current_budget().calls_left >= _FOR_A_BASELINE * game.horizon else lambda: None, 2 / 3),
        (lambda: attack.improve(1 / 2), 1 / 2),
        (lambda: attack.explore(1 / 2), 1 / 2 if has_points else 1),
        (passes, 1),
        (attack.solve, 1),
    ]
    with kept_at_interrupt():
        for stage, share in stages[: 3 if only_greedy else None]:
            with current_budget().part(share), contextlib.suppress(UnsearchableMemory, OutOfWork):
                stage()
        if attack.best.transcript is None and current_budget().is_up:
            with current_budget().part(0, overtime=2), contextlib.suppress(OutOfWork):
                stages[1][0]()
    with current_budget().part(0):
        return attack.result()
