"""The native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from online_games.core.arrays import Array, objects
from online_games.core.errors import InputError
from online_games.envs.reports import RENDER_FPS, RENDER_MODES
from online_games.envs.single import Seated, make_game


class SeatVectorEnv(Seated, VectorEnv[Array, Any, Array]):
    """`num_envs` games as one batch. They share the round, so they end together and reset together."""

    kind: str
    role: str

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Any = None,
        render_mode: str | None = None,
        observation: str = "basic",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self._sit(make_game(self.kind, settings), self.role, opponent, num_envs, observation, render_mode)
        self.num_envs, self.render_mode = self.seat.size, render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "autoreset_mode": self.autoreset_mode,
        }
        self.single_observation_space = self.seat.encoding.observation_space
        self.single_action_space = self.seat.encoding.actions.space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._all, self._none = np.ones(self.num_envs, bool), np.zeros(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        mask = np.asarray((options or {}).get("reset_mask", True))
        if not mask.all():
            raise InputError(
                'these games end together and reset together; for a partial reset use vectorization_mode="sync"'
            )
        if isinstance(seed, list | tuple):  # the games share one generator, which all the seeds feed
            seed = None if None in seed else int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        super().reset(seed=seed)
        return self.seat.reset(self.np_random), self._info()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        seat = self.seat
        if seat.state.round == self.game.horizon and self.autoreset_mode is AutoresetMode.NEXT_STEP:
            return (
                seat.reset(self.np_random),
                np.zeros(self.num_envs),
                self._none.copy(),
                self._none.copy(),
                self._info(),
            )
        observations, gains = seat.step(actions, self.np_random)
        terminated, info = (self._none if seat.running else self._all).copy(), self._info()
        if not seat.running and self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = self._flagged({"final_obs": objects(observations), "final_info": info})
            observations = seat.reset(self.np_random)
            info = self._info() | final
        return observations, gains.copy() if seat.sign > 0 else 0.0 - gains, terminated, self._none.copy(), info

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
        for key in list(info):
            info["_" + key] = self._all.copy()
        return info

    def _plain(self, key: str, opponent: Any) -> Any:
        return self.autoreset_mode.value if key == "autoreset_mode" else super()._plain(key, opponent)


class ClassificationLearnerVectorEnv(SeatVectorEnv):
    kind, role = "classification", "learner"


class ClassificationAdversaryVectorEnv(SeatVectorEnv):
    kind, role = "classification", "adversary"


class ExpertsLearnerVectorEnv(SeatVectorEnv):
    kind, role = "experts", "learner"


class ExpertsAdversaryVectorEnv(SeatVectorEnv):
    kind, role = "experts", "adversary"
