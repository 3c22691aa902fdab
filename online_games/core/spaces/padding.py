"""A seat's observations and actions, widened to those of a larger game, so that one policy plays many sizes."""

from functools import singledispatch
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Instances, Memory, Round, State
from online_games.core.spaces.actions import AdversaryActions, read_indices
from online_games.core.spaces.layout import Padding
from online_games.core.spaces.observations import Observer, Pending


class PaddedObserver(Observer[Game]):
    """The entries of `observer`, each in its place in `wide`, which is the same observer of a larger class."""

    def __init__(self, observer: Observer, wide: Observer) -> None:
        super().__init__(observer.game, observer.shows_pending)
        self.observer, self.content, self.items, self.size = observer, wide.content, wide.items, wide.size
        self.low, self.padding = min(wide.low, wide.padding) if wide.blocks else wide.low, wide.padding
        self.asks_learner, places = observer.asks_learner, observer.places_in(wide)
        if places is None:
            raise InputError(f"this observation of {observer.game} does not fit the padding")
        self._places = places

    def start(self, size: int) -> Memory:
        return self.observer.start(size)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        return self.observer.remember(state, played, memory)

    def learners_move(self, match: Match) -> Pending:
        return self.observer.learners_move(match)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        seen = self.observer.observe(state, pending, memory)
        if self.size == self.observer.size:
            return seen
        padded = np.full((len(seen), self.size), self.padding, np.float32)
        padded[:, self._places] = seen
        return padded


class PaddedActions(AdversaryActions[Game]):
    """Actions past the game's own wrap around to them. They are duplicates, so they are masked."""

    def __init__(self, actions: AdversaryActions, wide: AdversaryActions) -> None:
        super().__init__(actions.game)
        if len(actions.choices) > len(wide.choices):
            raise InputError(f"the actions of {actions.game} do not fit the padding")
        self._actions, self.reports_mask = actions, actions.reports_mask
        self.space, self.choices = wide.space, wide.choices

    def decode(self, actions: Any, state: State) -> tuple[Instances, Array]:
        indices = read_indices(actions, (len(state.position),), len(self.choices))
        return self._actions.decode(indices % len(self._actions.choices), state)

    def encode(self, state: State, instances: Instances, predictions: Array, outcomes: Array) -> Array:
        return self._actions.encode(state, instances, predictions, outcomes)

    def outcomes(self, state: State, instances: Any, intents: Array, predictions: Array) -> Array:
        return self._actions.outcomes(state, instances, intents, predictions)

    def masks(self, state: State) -> Array:
        masks = np.zeros((len(state.position), len(self.choices)), np.int8)
        masks[:, : len(self._actions.choices)] = self._actions.masks(state)
        return masks


@singledispatch
def widened(game: Game, padding: Padding) -> Game:
    """A game of that size, to whose spaces this game's can be padded."""
    raise InputError(f"{game.title} cannot be padded")
