"""The retry of a search without its shortcuts, after it has seen a learner fail or give two answers."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from online_games.core.baselines.replay import replay_of
from online_games.core.errors import LearnerFailed, OutOfWork
from online_games.core.game import Game
from online_games.core.match import record
from online_games.core.players import Learner, Purpose
from online_games.core.wrappers.pair import Pair
from online_games.search.guards import SecretRandomness
from online_games.search.shrinking.shrinker import shrunk_failure

Result = TypeVar("Result")


def with_retry(run: Callable[[Learner], Result], game: Game, learner: Learner) -> Result:
    """Runs a search, and again without shortcuts if they may have caused its error. A true failure is shrunk."""
    try:
        return run(learner)
    except SecretRandomness:
        if (slower := learner.view(Purpose.RETRY)) is learner:
            raise
    except LearnerFailed as failure:
        if (slower := learner.view(Purpose.RETRY)) is learner or fails_again(game, learner, failure):
            plain = _shrunk(game, learner, failure)
            raise plain from plain.__cause__
    return with_retry(run, game, slower)


def _shrunk(game: Game, learner: Learner, failure: LearnerFailed) -> LearnerFailed:
    if game.has_chance:  # an edited sequence would meet other draws
        return failure
    if isinstance(learner, Pair):  # so that the message names the one that failed
        game, each = game.with_own_score(), (learner.learner, learner.rival)
        learner = next((one for one in each if fails_again(game, one, failure)), learner.learner)
    return shrunk_failure(game, learner, failure)


def fails_again(game: Game, learner: Learner, failure: LearnerFailed) -> bool:
    if game.has_chance:
        return False
    try:
        record(game.in_expectation(), learner, replay_of(failure.transcript), np.random.default_rng(0))
    except (LearnerFailed, OutOfWork):  # with no calls left, the search is believed
        return True
    return False
