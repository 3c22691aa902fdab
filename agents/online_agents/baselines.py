"""Baselines as policies with Stable-Baselines3's `predict`."""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.interface.classification import FiniteGame
from online_games.interface.envs import PooledSeat, Seat
from online_games.interface.games import Array, Game, InputError, Match, OpponentAware, State
from online_games.interface.orders import OrderGame
from online_games.interface.players import make_player, normalisers


class BaselinePolicy:
    """Reads the position back from the observations, and lets the player move in it.

    The classification adversary's action fixes the label relative to a prediction that it has not yet seen. So that
    policy also runs the env's opponent, to learn the prediction, which the rules let an adversary see.
    """

    def __init__(self, player: Any, seat: Seat, seed: int | None, normalisers: list[Any]) -> None:
        self._normalisers = normalisers
        self._game, self._role, self._encoding = seat.game, seat.role, seat.encoding
        self.observation_space, self.action_space = seat.encoding.observation_space, seat.encoding.actions.space
        self._player: Any = make_player(player, seat.game, seat.role)
        if seat.role == "adversary" and seat.game.asks_questions and seat.listed is not None:
            raise InputError("this policy runs the env's opponent, so that must be one learner and not a list")
        rival = seat.next_opponent if seat.game.asks_questions else None
        self._learner: Any = self._player if seat.role == "learner" else rival
        self._adversary: Any = None if seat.role == "learner" else self._player
        self._actions: Any = seat.encoding.actions
        self._rng = _generator(seed)
        self._last: Match | None = None  # the round last moved in; its outcome is read from the next observation

    def as_player(self, game: Game, role: str) -> Any:
        return self._player

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, Any]:
        """Without `state`, a player with memory goes on from this policy's last call."""
        observations = np.atleast_2d(np.asarray(observation, np.float32))
        if observations.shape[1:] != self.observation_space.shape:
            raise InputError(
                f"expected observations of shape {self.observation_space.shape}; got {observations.shape}. A baseline "
                "reads the env's own observations, so remove any frame stack"
            )
        observations = self._originals(observations)
        rounds = self._encoding.observer.rounds(observations)
        actions = np.zeros((len(rounds), *self._encoding.actions.shape), self.action_space.dtype)
        last = self._last if state is None else state
        for round in np.unique(rounds[rounds < self._game.horizon]).tolist():
            rows = rounds == round
            actions[rows], self._last = self._move(observations[rows], round, last)
        return actions if np.ndim(observation) == 2 else actions[0], self._last

    def _originals(self, observations: Array) -> Array:
        """The env's own observations. Clipping and rounding cannot be undone, so VecNormalize is asked for them."""
        if self._normalisers:
            outermost = self._normalisers[-1]
            if np.array_equal(observations, outermost.normalize_obs(outermost.get_original_obs())):
                return self._normalisers[0].get_original_obs()
        space = self.observation_space
        inside = (observations >= space.low - 1e-4) & (observations <= space.high + 1e-4)
        if not (inside.all() and np.allclose(observations[:, -1] * self._game.horizon, 1)):  # the last entry is 1/T
            raise InputError(
                f"these are not observations of {self._game}. Remove any observation wrapper or, under VecNormalize, "
                "give `baseline_policy` the wrapped env and `predict` its latest batch"
            )
        return observations

    def _move(self, observations: Array, round: int, last: Match | None) -> tuple[Array, Match]:
        state, pending = self._encoding.observer.read(observations, round)
        match = self._resumed(state, last)
        if self._role == "learner":
            match.ask(pending)
            match.play_up_to_outcomes(self._rng)
            return self._actions.encode(match.predictions), match
        if pending is not None:
            match.play_up_to_outcomes(self._rng)
            match.predict(pending)
        outcomes = match.play_up_to_outcomes(self._rng)
        return self._actions.encode(state, match.instances, match.predictions, outcomes), match

    def _resumed(self, state: State, last: Match | None) -> Match:
        """A match in this state, whose players remember the rounds before it."""
        size = len(state.position)
        if last is not None and (last.state.round + 1, len(last)) == (state.round, size):
            match = copy.copy(last)
            if _has_memory(last.learner_memory) or _has_memory(last.adversary_memory):
                match.answer(self._encoding.observer.outcomes_between(last.state, last.instances, state), None)
        else:
            match = Match.start(self._game, size, self._learner, self._adversary, self._rng)
            memory = match.learner_memory if self._role == "learner" else match.adversary_memory
            if state.round and _has_memory(memory) and not self._player.can_start_midway:
                raise InputError(f"{self._player.name} has memory, so it must see every round, in order")
        resumed = Match(self._game, state, self._learner, self._adversary)
        resumed.learner_memory, resumed.adversary_memory = match.learner_memory, match.adversary_memory
        return resumed


class PooledBaselinePolicy:
    """For an env with `classes`. It asks the env for each row's game, so it must be given the latest observations."""

    def __init__(self, player: Any, seat: PooledSeat, env: Any, seed: int | None) -> None:
        if normalisers(env):
            raise InputError("in an env with `classes`, a baseline needs the raw observations; use norm_obs=False")
        self.observation_space, self.action_space = seat.encoding.observation_space, seat.encoding.actions.space
        self._player, self._seat, self._env, self._rng = player, seat, env, _generator(seed)
        self._policies: dict[int, tuple[Game, BaselinePolicy]] = {}  # by row
        self._policy(0, seat.game_of(0))  # so that a player that does not fit is refused now

    def as_player(self, game: Game, role: str) -> Any:
        return make_player(self._player, game, role)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, None]:
        observations, games = np.atleast_2d(observation), _current_games(self._env)
        if len(observations) != len(games):
            raise InputError(f"expected the latest observation of each of {len(games)} envs; got {len(observations)}")
        actions = np.array([self._policy(row, game).predict(observations[row])[0] for row, game in enumerate(games)])
        return actions if np.ndim(observation) == 2 else actions[0], None

    def _policy(self, row: int, game: FiniteGame) -> BaselinePolicy:
        if row not in self._policies or self._policies[row][0] != game:
            seed = int(self._rng.integers(2**63))
            self._policies[row] = game, BaselinePolicy(self._player, self._seat.seat_on(game), seed, [])
        return self._policies[row][1]


class OrderBaselinePolicy:
    """An observation of an order does not tell the rows' numbers, so this asks the env for its games as they stand."""

    def __init__(self, player: Any, seat: Seat, env: Any, seed: int | None) -> None:
        self.observation_space, self.action_space = seat.encoding.observation_space, seat.encoding.actions.space
        self._player: Any = make_player(player, seat.game, seat.role)
        self._env, self._rng = env, _generator(seed)
        self._last: dict[int, tuple[Match, Array]] = {}  # for each seat, the round last moved in, and the actions

    def as_player(self, game: Game, role: str) -> Any:
        return self._player

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, None]:
        seats, given = _seats(self._env), len(np.atleast_2d(observation))
        if given != (count := sum(seat.size for seat in seats)):
            raise InputError(f"expected the latest observation of each of {count} envs; got {given}")
        actions = np.concatenate([self._move(number, seat) for number, seat in enumerate(seats)])
        return actions if np.ndim(observation) == 2 else actions[0], None

    def _move(self, number: int, seat: Any) -> Array:
        game, now, actions = seat.game, seat.match, seat.encoding.actions
        if not seat.running:
            return np.zeros((seat.size, *actions.shape), self.action_space.dtype)
        if now.state.round == 0:
            rival = seat.opponent if isinstance(self._player, OpponentAware) else None
            learner, adversary = (self._player, None) if seat.role == "learner" else (rival, self._player)
            match = Match.start(game, seat.size, learner, adversary, self._rng)
        elif number not in self._last or now.state.round - self._last[number][0].state.round not in (0, 1):
            raise InputError(f"{self._player.name} follows the game, so it must see every round, in order")
        elif now.state.round == (match := self._last[number][0]).state.round:
            return self._last[number][1].copy()
        else:  # the env may have been given other actions than ours
            match.ask(seat.last_round.instances)
            match.predict(seat.last_round.predictions)
            match.answer(seat.last_round.outcomes, None)
        if seat.role == "learner":
            match.ask(now.instances)
            match.play_up_to_outcomes(self._rng)
            chosen = actions.encode(match.predictions)
        else:
            match.play_up_to_outcomes(self._rng)
            chosen = actions.encode(match.state, match.instances, None, None)
        self._last[number] = match, chosen
        return np.array(chosen)


def _generator(seed: int | None) -> np.random.Generator:
    """Not the stream of an env with the same seed, or a player's coins would foretell the env's draws."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))


def _seats(env: Any) -> list[Any]:
    """One for a single or a native vector env, and otherwise one for each sub-env."""
    holder = env if hasattr(env, "env_method") else env.unwrapped
    seats = list(holder.get_attr("seat")) if hasattr(holder, "get_attr") else [holder.seat]
    return seats[:1] if seats[0].size > 1 else seats


def _current_games(env: Any) -> Any:
    if hasattr(env, "env_method"):
        return env.get_attr("game")
    return env.unwrapped.games if hasattr(env.unwrapped, "seat") else env.unwrapped.get_attr("game")


def _has_memory(memory: object) -> bool:
    return not isinstance(memory, tuple) or len(memory) > 0


def baseline_policy(
    player: Any, env: Any, seed: int | None = 0
) -> BaselinePolicy | PooledBaselinePolicy | OrderBaselinePolicy:
    """The player as a policy for the env's seat. The env may be single, a Gymnasium vector env or an SB3 VecEnv."""
    seat = _seats(env)[0]
    own, given = seat.encoding.actions.space, getattr(env, "single_action_space", env.action_space)
    only_clips = isinstance(given, spaces.Box) and not np.isfinite(given.high).any()
    if given != own and not only_clips:
        raise InputError(f"a baseline acts in {own}, and this env takes {given}; remove its action wrapper")
    if isinstance(seat, PooledSeat):
        return PooledBaselinePolicy(player, seat, env, seed)
    if isinstance(seat.game, OrderGame):
        return OrderBaselinePolicy(player, seat, env, seed)
    return BaselinePolicy(player, seat, seed, normalisers(env))
