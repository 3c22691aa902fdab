"""What a seat sees: one flat float32 row for each game, which ends with the clock [rounds left / T, 1 / T]."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial, singledispatch
from typing import Generic

import numpy as np
from typing_extensions import Self

from online_games.core.checks import numbers_in
from online_games.core.game import G, Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean
from online_games.core.rounds import Memory, Round, State

CLOCK = 2
Pending = Array | None  # the move that a seat must answer: the points asked, or the learner's predictions


class Observer(ABC, Generic[G]):
    """One flat float32 row for each game. It ends with the *clock*, [rounds left / T, 1 / T].

    An observer that shows more than the position keeps memory as a player does, in a fixed number of arrays.
    """

    content: str  # with `items`, for the layout that its space carries; saved models hold both
    items = 0
    low = 0.0
    size: int
    asks_learner = False  # if so, it can be shown only where a player holds the learner's seat
    blocks: tuple[int, ...] = ()  # the lengths of its runs of entries, up to the last whose length depends on the class
    padding = -1.0  # fills each block up to the length that it has for the largest class
    remembers_predictions = True  # whether its memory, if it has one, may depend on the learner's own moves
    shows_features = False  # whether its size depends on the number of features

    def __init__(self, game: G, shows_pending: bool) -> None:
        self.game, self.shows_pending = game, shows_pending

    def start(self, size: int) -> Memory:
        return ()

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        return memory

    def learners_move(self, match: Match) -> Pending:
        """What an adversary is shown of this round's predictions, as `pending`."""
        return None if match.predictions is None else match.game.shown_to_adversary(match.predictions)

    @abstractmethod
    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array: ...

    def places_in(self, wide: Self) -> Array | None:
        """The index of each entry in `wide`, the same observer of a larger class; or None if they do not fit."""
        own, room = (np.array([*observer.blocks, observer.size - sum(observer.blocks)]) for observer in (self, wide))
        if own[-1] != room[-1] or (own > room).any():
            return None
        return np.arange(self.size) + ((room.cumsum() - room) - (own.cumsum() - own)).repeat(own)

    def _with_clock(self, state: State, *columns: Array) -> Array:
        clock = np.empty((len(state.position), CLOCK), np.float32)
        set_clock(clock, state.round, self.game.horizon)
        return np.concatenate([*columns, clock], axis=1, dtype=np.float32)

    def _with_question(self, state: State, pending: Pending, seen: Array) -> Array:
        """What is seen, then the instance asked as one-hot, and then the clock."""
        asked = np.zeros((len(seen), self.game.n_instances))
        if pending is not None:
            asked[np.arange(len(asked)), pending] = 1
        return self._with_clock(state, seen.reshape(len(asked), -1), asked)


class RulesObserver(Observer[Game]):
    """The "basic" observation of a game of your own: what its `observe` gives, and nothing of the score's memory.

    The learner alone then sees the instance asked, one-hot. The clock follows.
    """

    content = "rules"

    def __init__(self, game: Game, shows_pending: bool) -> None:
        super().__init__(game, shows_pending)
        self._width = np.size(game.observe(game.start().position))
        self.size = self._width + shows_pending * game.n_instances + CLOCK

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        game, size = self.game, len(state.position)
        seen = np.reshape(game.observe(state.position.copy()), (size, -1))
        seen = numbers_in(f"the observations of {game.kind}", seen, (size, self._width))
        return self._with_question(state, pending, seen) if self.shows_pending else self._with_clock(state, seen)


@lean
def set_clock(observations: Array, round: int, horizon: int) -> None:
    left, tick = np.float32((horizon - round) / horizon), np.float32(1 / horizon)
    for row in range(len(observations)):
        observations[row, -2], observations[row, -1] = left, tick


@singledispatch
def observers_of(game: Game, role: str) -> Mapping[str, Callable[[], Observer]]:
    """The observations that the role can have, by name. The first is the default."""
    return {"basic": partial(RulesObserver, game, role == "learner")}
