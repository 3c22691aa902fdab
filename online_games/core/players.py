"""What a learner and an adversary must be able to do.

Players keep no hidden state: memory is passed in and handed back, and randomness comes from the generator given. One
player object is therefore safe in many games at once, and a search can branch on it.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from online_games.core.arrays import Array
from online_games.core.game import Instances, Round, State

Rng = np.random.Generator
AnyGame = Any  # the game that `misfit` accepted
Memory = Any  # () for none. A learner's is a tuple of arrays [batch, ...], so that a search can merge equal rows.


class Player:
    spec: str | None = None  # the string that rebuilds this player, if there is one

    @property
    def name(self) -> str:
        return self.spec or type(self).__name__

    def misfit(self, game: AnyGame) -> str | None:
        """Why this player cannot play the game, or None if it can."""
        return None

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        """The memory for `size` new games."""
        return ()

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        """The memory after the round that was played from `state`."""
        return memory

    def __deepcopy__(self, memo: dict[int, Any]) -> "Player":
        return self


class Learner(Player, ABC):
    ignores_round = False  # True lets a search merge equal positions across rounds

    @abstractmethod
    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        """Probabilities of label 1 [batch], or weights [batch, experts]."""

    def guarantee(self, game: AnyGame) -> float:
        """A proved upper bound on the expected score."""
        return float(game.horizon)


class Adversary(Player, ABC):
    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        """The points [batch] of a classification round."""
        return None, memory

    @abstractmethod
    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        """Labels [batch], or losses [batch, experts]."""


def play_round(
    game: AnyGame, state: State, learner: Learner, adversary: Adversary, memories: tuple[Memory, Memory], rng: Rng
) -> tuple[State, Round, tuple[Memory, Memory]]:
    """One round of a batch of games. `memories` are the learner's, then the adversary's."""
    asked, adversary_memory = adversary.ask(game, state, memories[1], rng)
    instances = game.admit(state, asked)
    predictions, learner_memory = learner.act(game, state, instances, memories[0], rng)
    outcomes = adversary.answer(game, state, instances, predictions, adversary_memory, rng)
    following, played = game.resolve(state, instances, predictions, outcomes, rng)
    return (
        following,
        played,
        (
            learner.remember(game, state, played, learner_memory),
            adversary.remember(game, state, played, adversary_memory),
        ),
    )
