"""`Task`, the base of both suites: a seat to train in, a limit on the steps, and a way to be scored."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from online_agents.grading.episodes import one_episode
from online_agents.store import is_number
from online_agents.training.runs import Run
from online_games import Adversary, Game, InputError, Transcript, make_player
from online_games.interface.envs import make_seat
from online_games.interface.games import replay_of, stored_game

ROUNDING = 1e-4  # networks act in float32
Fields = dict[str, Any]  # the contents of a stored run


@dataclass(frozen=True)
class Task(ABC):
    """What a training function is given. An adversary faces `opponent`; a learner may train against anyone."""

    suite: ClassVar[int]
    scripted_learner: ClassVar[str | None] = None  # plays for the method "search", which cannot produce a learner

    name: str
    role: str
    settings: dict[str, Any]
    opponent: str | None
    steps: int

    @property
    def game(self) -> Game:
        return stored_game({"game": self.settings})

    @property
    def env_id(self) -> str:
        return f"online_games:OnlineGames/{self.game.kind.title()}{self.role.title()}-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return self.settings | {"opponent": self.opponent}

    def why_unavailable(self) -> str | None:
        """Why the task cannot be scored with what is installed here, or None if it can."""
        return None

    def played_once(self, adversary: Any) -> tuple[Adversary, bool]:
        """The replay of the one game that scores an adversary, and whether that game was a matter of chance."""
        game = self.game
        players = make_player(self.opponent, game, "learner"), make_player(adversary, game, "adversary")
        transcript, drew = one_episode(game, *players)
        return replay_of(transcript, transcript.adversary), drew

    @abstractmethod
    def train(self, seed: int) -> Run:
        """A run of our own training method on this task."""

    @abstractmethod
    def scored(self, player: Any) -> tuple[Fields, Transcript | None]:
        """A run's figures, and the sequence to store with them. `player` is None if the method skipped the task."""

    @abstractmethod
    def check(self, run: Fields) -> None:
        """Raises InputError for figures that no player can get."""

    def check_proof(self, run: Fields, sequence: Path) -> None:  # noqa: B027 (most scores need none)
        """Raises InputError if a stored run's score needs a sequence as proof, and the stored one fails."""

    @abstractmethod
    def summary(self, first_run: Fields) -> Fields:
        """What a summary says of the task, before the figures of its runs."""


def scaled(raw: float | None, zero: float, one: float) -> float | None:
    return None if raw is None else max(0.0, (raw - zero) / (one - zero))


def is_skipped(run: Fields) -> bool:
    return run["score"] is None and run["raw_score"] is None


def check_agreement(run: Fields, zero: float, one: float) -> None:
    expected = scaled(run["raw_score"], zero, one)
    if expected is None or not is_number(run["score"]) or not math.isclose(run["score"], expected, abs_tol=1e-9):
        raise InputError(f"its score is {run['score']!r:.80}, but its raw_score gives {expected!r}")


def random_adversary_score(game: Game, opponent: str | None, games: int) -> float:
    """The mean score of uniformly random actions."""
    seat, rng = make_seat(game, "adversary", opponent, games), np.random.default_rng(0)
    space, actions = seat.encoding.actions.space, np.random.RandomState(0)  # NumPy keeps this stream fixed
    shape = (games, *seat.encoding.actions.shape)
    seat.reset(rng)
    while seat.running:
        is_box = isinstance(space, spaces.Box)
        seat.step(actions.uniform(-1, 1, shape) if is_box else actions.randint(getattr(space, "n", 2), size=shape), rng)
    return float(seat.scores.mean())
