"""A seat whose games each draw a class at every reset."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from online_games.adapters.policies import frozen
from online_games.classification.game import FiniteGame
from online_games.classification.pools import ClassPool
from online_games.core.arrays import Array
from online_games.core.encoding import Encoding
from online_games.core.game import Game, Rng, Round, State
from online_games.core.players import Player
from online_games.core.sampling import random_indices
from online_games.envs.reports import Scoreboard
from online_games.envs.seat import SEAT_TYPES, Seat, batch_size


class _Group(NamedTuple):
    """The games that one seat plays."""

    rows: Array
    seat: Seat


class PooledSeat(Scoreboard):
    """Has the methods of a Seat. The games on each class are played by an ordinary seat, with padded spaces."""

    def __init__(
        self, pool: ClassPool, role: str, opponent: Any, size: int, observation: str, render_mode: str | None
    ) -> None:
        self.pool, self.role, self.sign = pool, role, SEAT_TYPES[role].sign
        self.encoding = Encoding(pool.widest, role, observation, pool.padding)
        super().__init__(pool.widest, batch_size(size, self.encoding), render_mode)
        self.set_opponent(opponent)
        self.opponent = self.next_opponent
        self._games, self._numbers = pool.games, np.zeros(self.size, np.int64)  # row r plays _games[_numbers[r]]
        self._groups = [_Group(np.arange(self.size), self._seats[0])]
        self._places = np.arange(self.size)  # of each row, in the groups laid end to end

    def set_opponent(self, player: Any) -> None:
        """Takes effect at the next reset. It is tried on every class of a list now."""
        player = frozen(player)
        self._seats = [self._seat(game, player) for game in self.pool.games]
        self._offered = player
        self.next_opponent: Player = self._seats[0].next_opponent

    def opponent_setting(self) -> Any:
        return self._offered if self._offered is not None else self.next_opponent.spec

    def settings(self) -> dict[str, Any]:
        return self.pool.settings()

    def reset(self, rng: Rng) -> Array:
        self.running = False  # in case a class is refused
        if self.pool.function is None:
            seats, numbers = self._seats, random_indices(len(self._seats), self.size, rng)
        else:
            drawn = self.pool.draw(self.size, rng)
            games = {id(game): game for game in drawn}
            number_of = {key: number for number, key in enumerate(games)}
            seats = [self._seat(game, self._offered) for game in games.values()]
            numbers = np.array([number_of[id(game)] for game in drawn])
            self._games = list(games.values())
        order = numbers.argsort(kind="stable")
        present, starts = np.unique(numbers[order], return_index=True)
        self._groups = [
            _Group(rows, seats[number]) for rows, number in zip(np.split(order, starts[1:]), present, strict=True)
        ]
        self._numbers, self._places, self.opponent = numbers, order.argsort(), self.next_opponent
        observations = [seat.reset(rng, seat.game.start(len(rows))) for rows, seat in self._groups]
        self.begin(self._groups[0].seat.match)
        return self._gathered(observations)

    def step(self, actions: Any, rng: Rng) -> tuple[Array, Array]:
        if not self.running:
            raise ResetNeeded("no game is under way: call reset() first, and again once a game has ended")
        actions = self._checked(actions)
        self.running = False  # an opponent that raises leaves the groups in different rounds
        observations = [seat.step(actions[rows], rng)[0] for rows, seat in self._groups]
        fields = zip(*(seat.last_round for _, seat in self._groups), strict=True)
        played = Round._make(None if parts[0] is None else self._gathered(parts) for parts in fields)
        self.advance(played)
        return self._gathered(observations), played.gains

    def action_masks(self) -> Array:
        if self._groups[0].seat.match is not self.match:  # before the first reset
            return self._seats[0].action_masks().repeat(self.size, axis=0)
        return self._gathered([seat.action_masks() for _, seat in self._groups])

    def game_of(self, row: int) -> Game:
        return self._games[self._numbers[row]]

    def states(self) -> list[State]:
        """Each game's state, as a batch of one. `state` has the right round, but only the first group's positions."""
        states = [state for _, seat in self._groups for state in seat.states()]
        return [states[place] for place in self._places]

    def report(self) -> dict[str, Array]:
        return super().report() | ({} if self.pool.function else {"class_index": self._numbers.copy()})

    def report_one(self) -> dict[str, Any]:
        return super().report_one() | ({} if self.pool.function else {"class_index": self._numbers.item(0)})

    def _seat(self, game: FiniteGame, opponent: Any) -> Seat:
        encoding = Encoding(game, self.role, self.encoding.observation, self.pool.padding)
        return SEAT_TYPES[self.role](encoding, opponent, 1, None)

    def _checked(self, actions: Any) -> Array:
        """A bad action must raise before any group has moved."""
        self.encoding.actions.check(actions, self.size)
        return np.asarray(actions)

    def _gathered(self, parts: Any) -> Array:
        return parts[0] if len(parts) == 1 else np.concatenate(parts)[self._places]
