"""Baselines as policies with Stable-Baselines3's `predict`."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from online_games.adapters.players import make_player
from online_games.adapters.sb3_models import normalisers
from online_games.core.arrays import Array
from online_games.core.errors import InputError
from online_games.core.game import Instances, State
from online_games.core.players import AnyGame, Memory


class _Carry(NamedTuple):
    """The round that the policy last moved in. Its outcome is read from the next observation."""

    state: State
    instances: Instances
    predictions: Array
    memories: tuple[Memory, ...]  # one for each player that the policy runs


class BaselinePolicy:
    """Reads the position back from the observations, and lets the player move in it.

    The classification adversary's action fixes the label relative to a prediction that it has not yet seen. So that
    policy also runs the env's opponent, to learn the prediction, which the rules let an adversary see.
    """

    def __init__(self, player: Any, seat: Any, seed: int | None, normalisers: list[Any]) -> None:
        self._normalisers = normalisers
        self._game, self._role, self._encoding = seat.game, seat.role, seat.encoding
        self.observation_space, self.action_space = seat.encoding.observation_space, seat.encoding.actions.space
        self._players = [make_player(player, seat.game, seat.role)]
        if seat.role == "adversary" and seat.game.kind == "classification":
            self._players.append(seat.next_opponent)
        self._rng = np.random.default_rng(seed)
        self._last: _Carry | None = None

    def as_player(self, game: AnyGame, role: str) -> Any:
        return self._players[0]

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
        rounds = self._encoding.view.rounds(observations)
        actions = np.zeros((len(rounds), *self.action_space.shape), self.action_space.dtype)
        last = state or self._last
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

    def _move(self, observations: Array, round: int, last: _Carry | None) -> tuple[Array, _Carry]:
        game, rng, player = self._game, self._rng, self._players[0]
        state, cue = self._encoding.view.read(observations, round)
        memory, *others = self._memories(state, last)
        if self._role == "learner":
            predictions, memory = player.act(game, state, cue, memory, rng)
            return self._encoding.actions.encode(predictions), _Carry(state, cue, predictions, (memory,))
        instances, memory = player.ask(game, state, memory, rng)
        predictions = cue
        if others:
            predictions, others[0] = self._players[1].act(game, state, instances, others[0], rng)
        outcomes = player.answer(game, state, instances, predictions, memory, rng)
        actions = self._encoding.actions.encode(state, instances, predictions, outcomes)
        return actions, _Carry(state, instances, predictions, (memory, *others))

    def _memories(self, state: State, last: _Carry | None) -> list[Memory]:
        game, size = self._game, len(state.position)
        follows = last is not None and (last.state.round + 1, len(last.predictions)) == (state.round, size)
        if last is None or not follows:
            memories = [player.start(game, size, self._rng) for player in self._players]
            if state.round and memories[0] != ():
                raise InputError(f"{self._players[0].name} has memory, so it must see every round, in order")
            return memories
        if all(memory == () for memory in last.memories):
            return list(last.memories)
        outcomes = self._encoding.view.outcomes_between(last.state, last.instances, state)
        played = game.step(last.state, last.instances, last.predictions, outcomes)[1]._replace(outcomes=outcomes)
        return [
            p.remember(game, last.state, played, memory) for p, memory in zip(self._players, last.memories, strict=True)
        ]


def baseline_policy(player: Any, env: Any, seed: int | None = 0) -> BaselinePolicy:
    """The player as a policy for the env's seat. The env may be single, a Gymnasium vector env or an SB3 VecEnv."""
    if hasattr(env, "env_method"):
        seat = env.get_attr("seat", [0])[0]
    else:
        seat = env.unwrapped.seat if hasattr(env.unwrapped, "seat") else env.unwrapped.get_attr("seat")[0]
    own, given = seat.encoding.actions.space, getattr(env, "single_action_space", env.action_space)
    only_clips = isinstance(given, spaces.Box) and not np.isfinite(given.high).any()
    if given != own and not only_clips:
        raise InputError(f"a baseline acts in {own}, and this env takes {given}; remove its action wrapper")
    return BaselinePolicy(player, seat, seed, normalisers(env))
