"""A seat: a game, a role, an opponent and an encoding. Every environment is a thin layer over one."""

from abc import ABC, abstractmethod
from typing import Any

from gymnasium.error import ResetNeeded

from online_games.adapters.players import make_player
from online_games.adapters.policies import frozen
from online_games.classification.observations import Cue
from online_games.core import limits
from online_games.core.arrays import Array
from online_games.core.encoding import Encoding, other_role
from online_games.core.errors import InputError
from online_games.core.game import Round, State
from online_games.core.mixture import Mixture
from online_games.core.players import AnyGame, Memory, Rng
from online_games.envs.reports import Match


class Seat(Match, ABC):
    """Plays `size` games in step. An action that raises leaves them as they were."""

    role: str
    cue: Cue
    memory: Memory

    def __init__(self, game: AnyGame, opponent: Any, size: int, observation: str, render_mode: str | None) -> None:
        size = limits.whole_number("num_envs", size)
        self.encoding = Encoding(game, self.role, observation)
        if size * max(self.encoding.view.size, game.start().position.size) > limits.BATCH_CELLS:
            raise InputError(
                f"{size:,} of these games are past the limit of {limits.BATCH_CELLS:,} numbers a step; use fewer envs"
            )
        super().__init__(game, size, render_mode)
        self.set_opponent(opponent)
        self.opponent = self.next_opponent

    def set_opponent(self, player: Any) -> None:
        """Takes effect at the next reset."""
        player = self._default_opponent() if player is None else frozen(player)
        self.next_opponent = make_player(player, self.game, other_role(self.role))

    def reset(self, rng: Rng) -> Array:
        self.opponent = self.next_opponent
        if self.size == 1 and isinstance(self.opponent, Mixture):
            self.opponent = self.opponent.draw_member(rng)
        state = self.game.start(self.size)
        self.cue, self.memory = self._open_round(state, self.opponent.start(self.game, self.size, rng), rng)
        self.begin(state)
        return self.encoding.view.observe(state, self.cue)

    def step(self, actions: Any, rng: Rng) -> tuple[Array, Array]:
        """The observations, and the increases of the scores."""
        if not self.running:
            raise ResetNeeded("no game is under way: call reset() first, and again once a game has ended")
        state, played, memory = self._finish_round(actions, rng)
        memory = self.opponent.remember(self.game, self.state, played, memory)
        self.cue, self.memory = (
            self._open_round(state, memory, rng) if state.round < self.game.horizon else (None, memory)
        )
        self.advance(state, played)
        return self.encoding.view.observe(state, self.cue), played.gains

    def action_masks(self) -> Array:
        return self.encoding.actions.masks(self.state)

    @abstractmethod
    def _default_opponent(self) -> str: ...

    @abstractmethod
    def _open_round(self, state: State, memory: Memory, rng: Rng) -> tuple[Cue, Memory]:
        """Let the opponent move, if it moves before this seat."""

    @abstractmethod
    def _finish_round(self, actions: Any, rng: Rng) -> tuple[State, Round, Memory]: ...


class LearnerSeat(Seat):
    role = "learner"
    sign = -1.0

    def _default_opponent(self) -> str:
        return "mixture"

    def _open_round(self, state: State, memory: Memory, rng: Rng) -> tuple[Cue, Memory]:
        instances, memory = self.opponent.ask(self.game, state, memory, rng)
        return self.game.admit(state, instances), memory

    def _finish_round(self, actions: Any, rng: Rng) -> tuple[State, Round, Memory]:
        predictions = self.encoding.actions.decode(actions, self.size)
        outcomes = self.opponent.answer(self.game, self.state, self.cue, predictions, self.memory, rng)
        state, played = self.game.resolve(self.state, self.cue, predictions, outcomes, rng)
        return state, played, self.memory


class AdversarySeat(Seat):
    role = "adversary"
    sign = 1.0

    def _default_opponent(self) -> str:
        return default_learner(self.game)

    def _open_round(self, state: State, memory: Memory, rng: Rng) -> tuple[Cue, Memory]:
        return self.opponent.act(self.game, state, None, memory, rng) if self.game.kind == "experts" else (None, memory)

    def _finish_round(self, actions: Any, rng: Rng) -> tuple[State, Round, Memory]:
        game, state, predictions, memory = self.game, self.state, self.cue, self.memory
        instances, intents = self.encoding.actions.decode(actions, state)
        if predictions is None:
            instances = game.admit(state, instances)
            predictions, memory = self.opponent.act(game, state, instances, memory, rng)
        state, played = game.resolve(
            state, instances, predictions, self.encoding.actions.outcomes(intents, predictions), rng
        )
        return state, played, memory


def default_learner(game: AnyGame) -> str:
    """SOA or MWU where they fit, and otherwise the game's own classic."""
    if game.kind == "experts" or game.noise == "any":
        return "mwu"
    if game.is_real:
        return "consistent"
    return "binomial-weights" if game.noise else "soa"


def make_seat(
    game: AnyGame, role: str, opponent: Any, size: int, observation: str = "basic", render_mode: str | None = None
) -> LearnerSeat | AdversarySeat:
    kind = LearnerSeat if other_role(role) == "adversary" else AdversarySeat
    return kind(game, opponent, size, observation, render_mode)
