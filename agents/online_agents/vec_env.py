"""A Stable-Baselines3 VecEnv that steps all its games as one batch, and `make_vec_env`."""

import copy
import functools
import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.utils import seeding
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from online_games import Game, InputError
from online_games.interface.classification import ClassPool
from online_games.interface.envs import Seated, SeatEnv, game_or_pool, last_round, warn_of_unknown
from online_games.interface.games import Array, unknown

_PER_GAME = ("render", "get_wrapper_attr", "has_wrapper_attr")
_ENV_OPTIONS = ("opponent", "observation", "render_mode", "max_episode_steps", "versus")


class SeatVecEnv(Seated, VecEnv):
    """`n_envs` games as one batch, with one opponent and one generator."""

    def __init__(
        self,
        game: Game | ClassPool,
        role: str,
        opponent: Any = None,
        n_envs: int = 1,
        observation: str | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        versus: Any = None,
    ) -> None:
        self._sit(game, role, opponent, n_envs, observation, render_mode, versus)
        self.render_mode = render_mode
        self._last_round, self._made_at = last_round(self.seat.game.horizon, max_episode_steps)[0], time.time()
        super().__init__(self.seat.size, self.seat.encoding.observation_space, self.seat.encoding.actions.space)
        self.metadata = copy.deepcopy(SeatEnv.metadata)
        self._rng, _ = seeding.np_random()

    @property
    def episode_steps(self) -> int:
        return self._last_round

    def reset(self) -> Array:
        if self._seeds[0] is not None:
            self._rng, _ = seeding.np_random(self._seeds[0])
        warn_of_unknown({key: None for options in self._options for key in options})
        self._reset_seeds()
        self._reset_options()
        observations = self.seat.reset(self._rng)
        self.reset_infos = self._infos()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, gains = self.seat.step(self._actions, self._rng)
        ended = self.seat.state.round == self._last_round
        extras = {"TimeLimit.truncated": np.full(self.num_envs, ended and self.seat.running)}
        infos = self._infos(**extras, **({"terminal_observation": observations} if ended else {}))
        if ended:
            self._report_episodes(infos)
            observations = self.seat.reset(self._rng)
            self.reset_infos = self._infos()
        return observations, (self.seat.sign * gains + 0.0).astype(np.float32), np.full(self.num_envs, ended), infos

    def action_masks(self) -> Array:
        return self.seat.action_masks().astype(bool)

    def render(self, mode: str | None = None) -> Any:
        return self.seat.render() if self.render_mode in ("ansi", "human") else super().render(mode)

    def get_images(self) -> list[Any]:
        return [self.seat.render(row, "rgb_array") for row in range(self.num_envs)]

    def close(self) -> None:
        self.seat.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [self._attribute(row, attr_name) for row in self._rows(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        """A method that only reads is called for each index. Any other is called once, and needs all the indices."""
        rows = self._rows(indices)
        if method_name == "action_masks":
            return list(self.action_masks()[rows])
        if method_name in _PER_GAME:
            return [self._attribute(row, method_name)(*method_args, **method_kwargs) for row in rows]
        if method_name == "step":
            raise InputError("these games are one batch; step them together, or use DummyVecEnv")
        self._require_all(indices)
        if method_name == "reset":
            if method_kwargs.get("seed") is not None:
                self.seed(method_kwargs["seed"])
            warn_of_unknown(method_kwargs.get("options"))
            observations = self.reset()
            return [(observations[row], self.reset_infos[row]) for row in rows]
        return [getattr(self, method_name)(*method_args, **method_kwargs)] * self.num_envs

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def has_wrapper_attr(self, name: str) -> bool:
        return hasattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        if settable := force or hasattr(self, name):
            setattr(self, name, value)
        return settable

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """`evaluate_policy` takes the returns from `info["episode"]` only if it is told that there is a Monitor."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def _rows(self, indices: Any) -> list[int]:
        return [range(self.num_envs)[index] for index in self._get_indices(indices)]

    def _attribute(self, row: int, name: str) -> Any:
        """The attribute as a single env of this row's game would give it."""
        if name == "action_masks":
            return lambda: self.action_masks()[row]
        if name == "game":
            return self.seat.game_of(row)
        if name == "has_wrapper_attr":
            return lambda asked: asked == "game" or self.has_wrapper_attr(asked)
        if name == "render":
            return functools.partial(self.seat.render, row)
        if name == "get_wrapper_attr":
            return functools.partial(self._attribute, row)
        return getattr(self, name)

    def _report_episodes(self, infos: list[dict[str, Any]]) -> None:
        """Adds `info["episode"]` as SB3's Monitor does, so that its logs show returns and lengths."""
        seconds = round(time.time() - self._made_at, 6)
        for info, total in zip(infos, (self.seat.sign * self.seat.scores + 0.0).tolist(), strict=True):
            info["episode"] = {"r": round(total, 6), "l": self._last_round, "t": seconds}

    def _require_all(self, indices: Any) -> None:
        if set(self._rows(indices)) != set(range(self.num_envs)):
            raise InputError("these games are one batch; to change only some of them, use DummyVecEnv")

    def _infos(self, **extras: Array) -> list[dict[str, Any]]:
        columns = self._batch_info() | extras
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for key, values in columns.items():
            for info, value in zip(infos, values.tolist() if values.ndim == 1 else values, strict=True):
                info[key] = value
        return infos


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **arguments: Any) -> SeatVecEnv:
    """The native VecEnv for one of our ids. It takes the same keyword arguments as `gymnasium.make`."""
    name = env_id.removeprefix("online_games:")
    ours = [known for known in gymnasium.registry if known.startswith("OnlineGames/")]
    if name not in ours:
        raise unknown("environment", name, ours)
    seat: Any = load_env_creator(str(gymnasium.spec(name).entry_point))
    arguments.pop("disable_env_checker", None)  # there is no checker here
    options = {key: arguments.pop(key) for key in _ENV_OPTIONS if key in arguments}
    game = game_or_pool(arguments, seat.kind, seat.role, options.get("observation"))
    env = SeatVecEnv(game, seat.role, n_envs=n_envs, **options)
    env.seed(seed)
    return env
