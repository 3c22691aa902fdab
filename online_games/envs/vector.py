"""The native Gymnasium vector environment."""

import warnings
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array, objects
from online_games.envs.reports import env_metadata, warn_of_unknown
from online_games.envs.single import Seated, game_or_pool


def last_round(horizon: int, max_episode_steps: int | None) -> tuple[int, bool]:
    """The round after which an episode ends, and whether it then counts as truncated, as under TimeLimit."""
    if max_episode_steps is None or max_episode_steps == -1:
        return horizon, False
    limit = limits.whole_number("max_episode_steps", max_episode_steps)
    return min(limit, horizon), limit <= horizon


def _one_seed(seeds: list[int | None], num_envs: int) -> int | None:
    """One seed from a list, since the games share a generator. As in Gymnasium, s stands for [s, s + 1, …]."""
    if len(seeds) != num_envs:
        raise InputError(f"a list of seeds must have length num_envs={num_envs}; got length {len(seeds)}")
    given = [limits.whole_number("a seed", seed, 0) for seed in seeds if seed is not None]
    if not given:
        return None
    if given == list(range(given[0], given[0] + num_envs)):
        return given[0]
    if len(set(given)) < len(given):
        warnings.warn(
            'these games share one generator, so equal seeds do not make equal games; use vectorization_mode="sync"',
            stacklevel=3,
        )
    return int(np.random.SeedSequence(given).generate_state(1, np.uint64)[0])


class SeatVectorEnv(Seated, VectorEnv[Array, Any, Array]):
    """`num_envs` games as one batch. They share the round, so they end together and reset together."""

    kind: str | None = None
    role: str

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Any = None,
        render_mode: str | None = None,
        observation: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `gymnasium.make` takes it; there is no checker here
        versus: Any = None,
        **settings: Any,
    ) -> None:
        game = game_or_pool(settings, self.kind, self.role, observation)
        self._sit(game, self.role, opponent, num_envs, observation, render_mode, versus)
        self.num_envs, self.render_mode = self.seat.size, render_mode
        self._last_round, self._truncates = last_round(self.seat.game.horizon, max_episode_steps)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = env_metadata(autoreset_mode=self.autoreset_mode)
        self.single_observation_space = self.seat.encoding.observation_space
        self.single_action_space = self.seat.encoding.actions.space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._all, self._none = np.ones(self.num_envs, bool), np.zeros(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        warn_of_unknown(options, known=("reset_mask",))
        mask = np.asarray((options or {}).get("reset_mask", True))
        if not mask.all():
            raise InputError(
                'these games end together and reset together; for a partial reset use vectorization_mode="sync"'
            )
        if isinstance(seed, list | tuple | range | np.ndarray):
            seed = _one_seed(list(seed), self.num_envs)
        super().reset(seed=seed)
        return self.seat.reset(self.np_random), self._info()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        seat, none = self.seat, self._none
        if seat.match.state.round == self._last_round and self.autoreset_mode is AutoresetMode.NEXT_STEP:
            return seat.reset(self.np_random), np.zeros(self.num_envs), none.copy(), none.copy(), self._info()
        observations, gains = seat.step(actions, self.np_random)
        terminated, info = (none if seat.running else self._all).copy(), self._info()
        ended = seat.match.state.round >= self._last_round
        truncated = (self._all if ended and self._truncates else none).copy()
        if ended and self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = self._flagged({"final_obs": objects(observations), "final_info": info})
            observations = seat.reset(self.np_random)
            info = self._info() | final
        return observations, gains.copy() if seat.sign > 0 else 0.0 - gains, terminated, truncated, info

    def action_masks(self) -> Array:
        return self.seat.action_masks().astype(bool)

    def render(self) -> Any:
        if self.render_mode in (None, "human"):
            return self.seat.render()
        return tuple(self.seat.render(row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "seat"):
            self.seat.close()

    def _info(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.seat.render()
        return self._flagged(self._batch_info())

    def _flagged(self, info: dict[str, Any]) -> dict[str, Any]:
        """Gymnasium marks under `_key` which games have `key`."""
        return info | {"_" + key: self._all.copy() for key in info}

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"autoreset_mode": self.autoreset_mode.value}


class LearnerVectorEnv(SeatVectorEnv):
    role = "learner"


class AdversaryVectorEnv(SeatVectorEnv):
    role = "adversary"


class ClassificationLearnerVectorEnv(SeatVectorEnv):
    kind, role = "classification", "learner"


class ClassificationAdversaryVectorEnv(SeatVectorEnv):
    kind, role = "classification", "adversary"


class ExpertsLearnerVectorEnv(SeatVectorEnv):
    kind, role = "experts", "learner"


class ExpertsAdversaryVectorEnv(SeatVectorEnv):
    kind, role = "experts", "adversary"


class OrderLearnerVectorEnv(SeatVectorEnv):
    kind, role = "order", "learner"


class OrderAdversaryVectorEnv(SeatVectorEnv):
    kind, role = "order", "adversary"
