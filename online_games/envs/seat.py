"""A seat: a game, a role, an opponent and an encoding. Every environment is a thin layer over one."""

import numbers
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from gymnasium.error import ResetNeeded

from online_games.adapters.players import make_player
from online_games.adapters.policies.players import frozen
from online_games.core import limits
from online_games.core.baselines.catalogue import baselines_of
from online_games.core.baselines.mixture import AdversaryMixture, LearnerMixture, Mixture
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.match import Match, OpponentAware, no_learner_to_ask
from online_games.core.numeric.arrays import Array
from online_games.core.players import Player, other_role
from online_games.core.rounds import Memory, Rng, State
from online_games.core.spaces.encoding import Encoding
from online_games.core.spaces.observations import Pending
from online_games.core.wrappers.pair import Pair, scored_by_gap
from online_games.envs.reports import Scoreboard


class Seat(Scoreboard):
    """Plays `size` games in step. An action that raises leaves them as they were."""

    def __init__(
        self, encoding: Encoding, opponent: Any, size: int, render_mode: str | None, versus: Any = None
    ) -> None:
        self.encoding, self.role = encoding, encoding.role
        self.sign = -1.0 if self.role == "learner" else 1.0  # a reward is the increase of the score, times this
        if versus is not None and self.role == "learner":
            raise InputError("`versus` is the rival of an adversary's opponent, so only the adversary's envs take it")
        self.rival = None if versus is None else make_player(frozen(versus), encoding.game, "learner")
        self._opponent_opens = encoding.actions.answers_opponent
        game = encoding.game if versus is None else scored_by_gap(encoding.game)
        super().__init__(game, batch_size(size, encoding), render_mode, self.role)
        self.set_opponent(opponent)
        self.opponent = self.next_opponent
        self._observer_memory: Memory = ()

    def set_opponent(self, player: Any) -> None:
        """The opponent plays from the next reset."""
        role = other_role(self.role)
        player = baselines_of(self.encoding.game, role).default if player is None else player
        self.next_opponent: Player = make_opponent(player, self.encoding.game, role)
        self.listed = cast(Mixture, self.next_opponent) if is_several(player) else None

    def opponent_setting(self) -> Any:
        """The env's `opponent` argument, with a string for each player that can be one."""
        if self.listed is not None:
            return [member.spec or member for member in self.listed.members]
        return self.next_opponent.spec or self.next_opponent

    def settings(self) -> dict[str, Any]:
        return self.game.settings() | ({} if self.rival is None else {"versus": self.rival.spec or self.rival})

    def reset(self, rng: Rng, size: int | None = None) -> Array:
        self.size = size or self.size
        self.opponent, self.drawn = self.next_opponent, {}
        if self.listed is not None:
            self.opponent, self.drawn["opponent_index"] = self.listed.drawn(self.size, rng)
        if self.size == 1 and isinstance(self.opponent, AdversaryMixture):
            self.opponent = self.opponent.draw_member(rng)
        opponent: Any = self.opponent
        if self.role == "learner":
            match = Match.start(self.game, self.size, None, opponent, rng)
        else:
            learner = opponent if self.rival is None else Pair(opponent, self.rival)
            match = Match.start(self.game, self.size, learner, None, rng)
        match.play_up_to_outcomes(rng)
        self.begin(match)
        self._observer_memory = self.encoding.observer.start(self.size)
        return self._observe()

    def step(self, actions: Any, rng: Rng) -> tuple[Array, Array]:
        """The observations, and the increases of the scores."""
        if not self.running:
            raise ResetNeeded("no game is under way: call reset() first, and again once a game has ended")
        match, observer = self.match, self.encoding.observer
        before = match.state
        played = self.encoding.actions.play(actions, match, rng)
        gains = self.advance(played)
        if self._observer_memory:
            self._observer_memory = observer.remember(before, played, self._observer_memory)
        if self.running and self._opponent_opens:
            match.play_up_to_outcomes(rng)
        return self._observe(), gains

    def _observe(self) -> Array:
        self.observations = self.encoding.observer.observe(self.match.state, self.pending, self._observer_memory)
        return self.observations

    def batches(self) -> list[tuple[Array, "Seat"]]:
        """The rows of each batch of games that is played in step, with its seat. A PooledSeat has several."""
        return [(np.arange(self.size), self)]

    def action_masks(self) -> Array:
        return self.encoding.actions.masks(self.match.state)

    def showing(self, state: State, pending: Pending) -> Iterator[None]:
        """Puts the seat in each of these positions in turn, for a user's `action_masks` to read, then restores it."""
        own = self.match
        try:
            for row in range(len(state.position)):
                self.match = Match(self.game, State(state.round, state.position[row : row + 1]))
                self.match.instances = self.match.predictions = None if pending is None else pending[row : row + 1]
                yield
        finally:
            self.match = own

    def states(self) -> list[State]:
        """Each game's state, as a batch of one."""
        return [State(self.state.round, row[None]) for row in self.state.position]

    @property
    def pending(self) -> Pending:
        """The opponent's move that this seat must answer."""
        return self.match.instances if self.role == "learner" else self.encoding.observer.learners_move(self.match)


def batch_size(size: int, encoding: Encoding) -> int:
    size = limits.whole_number("num_envs", size)
    if size * max(encoding.observer.size, encoding.game.start().position.size) > limits.BATCH_CELLS:
        raise InputError(
            f"{size:,} of these games are past the limit of {limits.BATCH_CELLS:,} numbers a step; use fewer envs"
        )
    return size


def make_seat(game: Game, role: str, opponent: Any, size: int) -> Seat:
    return Seat(Encoding(game, role), opponent, size, None)


def is_several(offered: Any) -> bool:
    """Whether this lists opponents. A River ensemble is a list but one model, and row numbers are one order."""
    return type(offered) in (list, tuple) and not any(isinstance(each, numbers.Number) for each in offered)


def make_opponent(offered: Any, game: Game, role: str) -> Any:
    """An env's `opponent`: one player, or a list of them to draw from in each episode."""
    if not is_several(offered):
        return _one_opponent(offered, game, role)
    if not offered:
        raise InputError("a list of opponents needs at least one")
    members = [_one_opponent(each, game, role) for each in offered]
    return LearnerMixture(members) if role == "learner" else AdversaryMixture(members)


def _one_opponent(offered: Any, game: Game, role: str) -> Player:
    player = make_player(frozen(offered), game, role)
    if isinstance(player, OpponentAware):
        raise no_learner_to_ask(player)
    return player
