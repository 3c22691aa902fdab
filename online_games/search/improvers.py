"""Searches that can always go on, in short steps."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.core.game import Game
from online_games.core.records.transcript import Transcript
from online_games.core.rounds import Rng
from online_games.search.attempt import Attempt, Search


class Improver(ABC):
    """A search that can be paused between any two steps, pickled and sent to another process.

    A step that the budget cuts short must change nothing. That step is taken again with the same random numbers, so
    the steps are the same whatever the budget.
    """

    is_greedy = False  # whether the next step is one of the cheap passes that come before any costly search
    is_done = False
    # The function `improve` updates the attributes below.
    seed: tuple[int, ...] = (0,)
    steps, spent, was_cut_short = 0, 0.0, False

    @abstractmethod
    def step(self, attempt: Attempt, rng: Rng) -> None:
        """Charges `attempt.budget`, and offers any sequence that beats its earlier ones."""

    @abstractmethod
    def go_on_from(self, transcript: Transcript) -> None:
        """Takes in a sequence that the user or another job has found."""


@Search
def improve(game: Game, attempt: Attempt, improver: Improver, only_greedy: bool = False, leg: float = math.inf) -> None:
    """Takes the improver's steps until the budget ends. No step starts once the work `leg` is spent."""
    work = attempt.budget
    while not (improver.is_done or attempt.best.exact or work.spent >= leg or (only_greedy and not improver.is_greedy)):
        before, improver.was_cut_short = work.spent, True
        work.charge(1)
        improver.step(attempt, np.random.default_rng([*improver.seed, improver.steps]))
        improver.steps, improver.spent = improver.steps + 1, improver.spent + work.spent - before
        improver.was_cut_short = False


def improver_of(attack: Any, make: Callable[[Any], Improver]) -> Improver:
    """The attack's one improver, which its stages share."""
    if attack.improver is None:
        attack.improver = make(attack.game)
        attack.improver.seed = (attack.seed,)
    return attack.improver
