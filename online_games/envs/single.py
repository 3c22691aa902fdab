"""The Gymnasium environment."""

import dataclasses
from typing import Any

import gymnasium

from online_games.catalogue import make_game
from online_games.core.arrays import Array
from online_games.core.game import Game
from online_games.envs.reports import RENDER_FPS, RENDER_MODES
from online_games.envs.seat import make_seat


class Seated:
    """What the single, vector and Stable-Baselines3 environments share."""

    _spec: Any = None

    def _sit(self, game: Game, role: str, opponent: Any, size: int, observation: str, render_mode: str | None) -> None:
        self.seat = make_seat(game, role, opponent, size, observation, render_mode)
        self.game, self.role = game, role
        self._reports_mask = self.seat.encoding.actions.reports_mask

    def set_opponent(self, player: Any) -> None:
        """Takes effect at the next reset."""
        self.seat.set_opponent(player)

    def _batch_info(self) -> dict[str, Array]:
        info = self.seat.report()
        if self._reports_mask:
            info["action_mask"] = self.seat.action_masks()
        return info

    @property
    def spec(self) -> Any:
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        """Gymnasium copies the arguments for every wrapper and writes them as JSON, so keep plain ones."""
        if spec is not None:
            opponent = self.seat.next_opponent
            plain = {
                key: self._plain(key, opponent) for key in spec.kwargs if not isinstance(spec.kwargs[key], str | None)
            }
            spec = dataclasses.replace(spec, kwargs=spec.kwargs | {k: v for k, v in plain.items() if v is not None})
        self._spec = spec

    def _plain(self, key: str, opponent: Any) -> Any:
        if key == "opponent":
            return opponent.spec or opponent
        return self.seat.size if key == "num_envs" else self.game.settings().get(key)


class SeatEnv(Seated, gymnasium.Env[Array, Any]):
    """One step is one round. Rewards sum to the score: + for the adversary, - for the learner."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012 (Gymnasium's convention)
    kind: str
    role: str

    def __init__(
        self, opponent: Any = None, render_mode: str | None = None, observation: str = "basic", **settings: Any
    ) -> None:
        self._sit(make_game(settings, self.kind), self.role, opponent, 1, observation, render_mode)
        self.render_mode = render_mode
        self.observation_space = self.seat.encoding.observation_space
        self.action_space = self.seat.encoding.actions.space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self.seat.reset(self.np_random)[0], self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seat = self.seat
        observations, gains = seat.step((action,), self._np_random)  # type: ignore[arg-type]
        return observations[0], seat.sign * gains.item(0) + 0.0, not seat.running, False, self._info()

    def action_masks(self) -> Array:
        """False for an action that duplicates another. MaskablePPO looks for this method."""
        return self.seat.action_masks()[0].astype(bool)

    def render(self) -> Any:
        return self.seat.render()

    def close(self) -> None:
        self.seat.close()

    def _info(self) -> dict[str, Any]:
        info = self.seat.report_one()
        if self._reports_mask:
            info["action_mask"] = self.seat.action_masks()[0]
        if self.render_mode == "human":
            self.seat.render()
        return info


class ClassificationLearnerEnv(SeatEnv):
    kind, role = "classification", "learner"


class ClassificationAdversaryEnv(SeatEnv):
    kind, role = "classification", "adversary"


class ExpertsLearnerEnv(SeatEnv):
    kind, role = "experts", "learner"


class ExpertsAdversaryEnv(SeatEnv):
    kind, role = "experts", "adversary"
