"""The native Stable-Baselines3 VecEnv."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.utils import seeding
from stable_baselines3.common.vec_env import VecEnv

from online_games.core.arrays import Array
from online_games.core.errors import InputError, unknown
from online_games.core.players import AnyGame
from online_games.envs.reports import RENDER_FPS, RENDER_MODES
from online_games.envs.single import Seated, make_game


class SeatVecEnv(Seated, VecEnv):
    """`n_envs` games as one batch, with one opponent and one generator."""

    def __init__(
        self,
        game: AnyGame,
        role: str,
        opponent: Any = None,
        n_envs: int = 1,
        observation: str = "basic",
        render_mode: str | None = None,
    ) -> None:
        self._sit(game, role, opponent, n_envs, observation, render_mode)
        self.render_mode = render_mode
        super().__init__(self.seat.size, self.seat.encoding.observation_space, self.seat.encoding.actions.space)
        metadata: Any = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}
        self.metadata = metadata
        self._rng, _ = seeding.np_random()

    def reset(self) -> Array:
        if self._seeds[0] is not None:
            self._rng, _ = seeding.np_random(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        observations = self.seat.reset(self._rng)
        self.reset_infos = self._infos()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, gains = self.seat.step(self._actions, self._rng)
        ended = not self.seat.running
        extras = {"TimeLimit.truncated": np.zeros(self.num_envs, bool)}
        infos = self._infos(**extras, **({"terminal_observation": observations} if ended else {}))
        if ended:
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
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._require_all(indices)
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        self._require_all(indices)
        return [getattr(self, method_name)(*method_args, **method_kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, indices: Any) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("these games are one batch; to change only some of them, use DummyVecEnv")

    def _infos(self, **extras: Array) -> list[dict[str, Any]]:
        columns = self._batch_info() | extras
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for key, values in columns.items():
            for info, value in zip(infos, values.tolist() if values.ndim == 1 else values, strict=True):
                info[key] = value
        return infos


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **arguments: Any) -> SeatVecEnv:
    """The native VecEnv for one of the four ids. It takes the same keyword arguments as `gymnasium.make`."""
    name = env_id.removeprefix("online_games:")
    ours = [known for known in gymnasium.registry if known.startswith("OnlineGames/")]
    if name not in ours:
        raise unknown("environment", name, ours)
    seat: Any = load_env_creator(str(gymnasium.spec(name).entry_point))
    options = {key: arguments.pop(key) for key in ("opponent", "observation", "render_mode") if key in arguments}
    env = SeatVecEnv(make_game(seat.kind, arguments), seat.role, n_envs=n_envs, **options)
    env.seed(seed)
    return env
