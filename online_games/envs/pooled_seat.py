"""A seat whose games each draw a class at every reset."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from online_games.adapters.policies.players import frozen
from online_games.classification.pools import ClassPool
from online_games.classification.rules import FiniteGame
from online_games.core.numeric.arrays import Array, random_indices
from online_games.core.players import Player
from online_games.core.rounds import Rng, Round, State
from online_games.core.spaces.encoding import Encoding
from online_games.core.wrappers.pair import scored_by_gap
from online_games.envs.reports import Scoreboard
from online_games.envs.seat import Seat, batch_size, is_several


class PooledSeat(Scoreboard):
    """A stand-in for a Seat, in which the games on each class are played by an ordinary seat with padded spaces.

    Spaces are padded to `max_points`, `max_hypotheses` and `max_features`. These default to a list's largest sizes, and
    a function's `max_features` to `max_points`. The horizon defaults to 2·⌊log₂ `max_hypotheses`⌋. Observations are
    filled up with −1, and a history with 0. Of n points, a padded point x stands for x mod n, and is masked.
    """

    def __init__(
        self, pool: ClassPool, encoding: Encoding, opponent: Any, size: int, render_mode: str | None, versus: Any
    ) -> None:
        self._versus = frozen(versus)
        self.pool, self.encoding, self.role = pool, encoding, encoding.role
        super().__init__(pool.widest, batch_size(size, encoding), render_mode, self.role)
        self.set_opponent(opponent)
        self.opponent, self.sign = self.next_opponent, self._seats[0].sign
        self._games, self._numbers = pool.games, np.zeros(self.size, np.int64)  # row r plays _games[_numbers[r]]
        self._groups: list[tuple[Array, Seat]] = []  # the rows that play each class, and their seat
        self._places = np.arange(self.size)  # where each row stands once the groups are concatenated

    def set_opponent(self, player: Any) -> None:
        """The opponent plays from the next reset, but is checked against every class of a list now."""
        player = list(map(frozen, player)) if is_several(player) else frozen(player)
        self._seats, self._offered = [self._seat(game, player) for game in self.pool.games], player
        self.next_opponent: Player = self._seats[0].next_opponent

    def opponent_setting(self) -> Any:
        return self._offered if self._offered is not None else self.next_opponent.spec

    def settings(self) -> dict[str, Any]:
        return self.pool.settings()

    def reset(self, rng: Rng) -> Array:
        self.running = False  # stays so if a drawn class is refused
        self._numbers, seats = self._draw(rng)
        order = self._numbers.argsort(kind="stable")
        present, starts = np.unique(self._numbers[order], return_index=True)
        self._groups = list(zip(np.split(order, starts[1:]), (seats[number] for number in present), strict=True))
        self._places = order.argsort()
        observations = [seat.reset(rng, len(rows)) for rows, seat in self._groups]
        self.opponent = self.next_opponent
        first = self._groups[0][1]
        self.drawn = {key: self._gathered([seat.drawn[key] for _, seat in self._groups]) for key in first.drawn}
        if self.pool.function is None:
            self.drawn["class_index"] = self._numbers
        self.begin(first.match)
        self.observations = self._gathered(observations)
        return self.observations

    def step(self, actions: Any, rng: Rng) -> tuple[Array, Array]:
        if not self.running:
            raise ResetNeeded("no game is under way: call reset() first, and again once a game has ended")
        self.encoding.actions.check(actions, self.size)  # before any group moves
        actions, self.running = np.asarray(actions), False  # an opponent that raises leaves the groups out of step
        parts = [seat.step(actions[rows], rng)[0] for rows, seat in self._groups]
        fields = zip(*(seat.last_round for _, seat in self._groups), strict=True)
        played = Round._make(None if field[0] is None else self._gathered(field) for field in fields)
        self.observations = self._gathered(parts)
        return self.observations, self.advance(played)

    def batches(self) -> list[tuple[Array, Seat]]:
        return self._groups

    def action_masks(self) -> Array:
        if not self._groups:
            return self._seats[0].action_masks().repeat(self.size, axis=0)
        return self._gathered([seat.action_masks() for _, seat in self._groups])

    def game_of(self, row: int) -> FiniteGame:
        game = self._games[self._numbers[row]]
        return game if self._versus is None else scored_by_gap(game)

    def states(self) -> list[State]:
        """Each game's state, as a batch of one of its own game. `self.state` holds only the first group."""
        if not self._groups:
            return [self.game_of(row).start() for row in range(self.size)]
        states = [state for _, seat in self._groups for state in seat.states()]
        return [states[place] for place in self._places]

    def _seat(self, game: FiniteGame, opponent: Any) -> Seat:
        encoding = Encoding(game, self.role, self.encoding.observation, self.pool.padding)
        return Seat(encoding, opponent, 1, None, self._versus)

    def _draw(self, rng: Rng) -> tuple[Array, list[Seat]]:
        """The number of each row's class, and the seats that the numbers stand for."""
        if self.pool.function is None:
            return random_indices(len(self._games), self.size, rng), self._seats
        games, numbers = self.pool.draw(self.size, rng)
        seats, self._games = [self._seat(game, self._offered) for game in games], games
        return numbers, seats

    def _gathered(self, parts: Any) -> Array:
        return parts[0] if len(parts) == 1 else np.concatenate(parts)[self._places]
