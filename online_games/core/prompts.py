"""How a person is asked for each move of a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, NamedTuple

import numpy as np

from online_games.core.game import Asked, Round, State
from online_games.core.numeric.arrays import Array
from online_games.core.players import G


class Prompt(NamedTuple):
    question: str
    read: Callable[[str], Array]  # what was typed → the move as a batch of one, or an InputError
    write: Callable[[Array], str]  # the inverse, for hints
    context: str = ""  # what the person needs to know first


class Prompts(ABC, Generic[G, Asked]):
    def __init__(self, game: G) -> None:
        self.game = game

    def point(self) -> Prompt | None:
        return None

    @abstractmethod
    def prediction(self, instances: Asked) -> Prompt: ...

    @abstractmethod
    def outcome(self, state: State, instances: Asked, predictions: Array) -> Prompt: ...

    @abstractmethod
    def outcome_text(self, played: Round) -> str: ...


def typed_numbers(text: str) -> list[str]:
    return text.replace(",", " ").split()


def precise_text(values: Array) -> str:
    """Enough digits that weights typed back still sum to 1."""
    return " ".join(f"{value:.7g}" for value in np.ravel(values))
