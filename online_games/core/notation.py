"""How a game's rounds are written down: in stored files, in an environment's `info`, and as text."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, Generic, NamedTuple

import numpy as np

from online_games.core.game import G, Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Round, State


class InfoField(NamedTuple):
    """A key of `info`, its field of a Round, and how to copy that out of a batch and out of a batch of one."""

    key: str
    field: str
    read_all: Callable[[Array], Array] = np.ndarray.copy
    read_one: Callable[[Array], object] = np.ndarray.item


class Notation(ABC, Generic[G]):
    prediction_key: str  # in a stored transcript, and as a transcript's attribute
    outcome_key: str

    def __init__(self, game: G) -> None:
        self.game = game

    @abstractmethod
    def arrays(self, rounds: Round) -> dict[str, Array]:
        """A transcript's moves, by the names of its attributes."""

    def stored(self, rounds: Round) -> dict[str, Any]:
        """Those moves as JSON values."""
        return {name: values.tolist() for name, values in self.arrays(rounds).items()}

    @abstractmethod
    def frame_columns(self, rounds: Round) -> dict[str, Array]:
        """Those moves as columns of a DataFrame."""

    def witness(self, rounds: Round) -> object:
        raise AttributeError(f"a transcript of {self.game.title} has no witness")

    def position_parts(self) -> dict[str, Callable[[Array], object]]:
        """What a simple player may read from the position of a batch of one."""
        return {}

    def check_length(self) -> None:
        """Refuse a game whose transcript would be too large to keep."""
        return

    @abstractmethod
    def info_fields(self) -> list[InfoField]: ...

    @abstractmethod
    def no_round(self, size: int) -> Round:
        """What `info` holds before the first round, with the types and shapes of a real round."""

    @abstractmethod
    def position_text(self, state: State) -> str: ...

    @abstractmethod
    def text_columns(self, rounds: Round, shown: Sequence[int]) -> dict[str, list[str]]:
        """The moves of the rounds shown, by heading."""


@singledispatch
def notation_of(game: Game) -> Notation:
    """A built-in game registers its own."""
    raise NotImplementedError
