"""What a user's `shrink` keeps true of a sequence: its score, a failure, or a test of the user's own."""

import numbers
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from online_games.core.errors import InputError, LearnerFailed
from online_games.core.game import Game
from online_games.core.players import Learner
from online_games.core.records.grades import TOLERANCE
from online_games.core.records.transcript import Transcript
from online_games.search.shrinking.shrinker import Keep, moves_of, replayed, shrunk, shrunk_failure


def shrunk_as_asked(game: Game, learner: Learner, sequence: Transcript, keep: Any, budget: int | None) -> Transcript:
    try:
        first = replayed(game, learner, moves_of(sequence), sequence.adversary)
    except LearnerFailed as failure:
        if keep is not None:
            raise
        return cast(Transcript, shrunk_failure(game, learner, failure, budget).transcript)
    rule = _keeping(first.score if keep is None else keep)
    if (kept := rule(first)) is None:
        raise InputError(f"the transcript itself, on which the score is {first.score:g}, does not meet `keep`")
    return shrunk(learner, kept, rule, budget)


def _keeping(keep: Callable[[Transcript], Any] | float) -> Keep:
    if callable(keep):
        return lambda played: played if keep(played) else None
    if not isinstance(keep, numbers.Real):
        raise InputError(f"`keep` is a function of a transcript, or a score; got {keep!r}")

    def up_to_that_score(played: Transcript) -> Transcript | None:
        reached = np.flatnonzero(played.scores >= keep - TOLERANCE)
        return played[: reached[0] + 1] if len(reached) else None

    return up_to_that_score
