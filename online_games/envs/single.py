"""The Gymnasium environment."""

import dataclasses
from typing import Any

import gymnasium

from online_games.classification.pools import ClassPool
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.game_checks import require_game
from online_games.core.numeric.arrays import Array
from online_games.core.registry import GAMES
from online_games.core.spaces.encoding import Encoding
from online_games.envs.pooled_seat import PooledSeat
from online_games.envs.reports import env_metadata, warn_of_unknown
from online_games.envs.seat import Seat

_POOL_ARGUMENTS = ("classes", "max_points", "max_hypotheses", "max_features")


def game_or_pool(settings: dict[str, Any], kind: str | None, role: str, observation: str | None) -> Game | ClassPool:
    """The game, or the pool of classes, that an env's keyword arguments describe."""
    if kind is None:
        settings = dict(settings)
        game = settings.pop("game", "classification")
        if not isinstance(game, str):
            require_game(game)
            return game.replace(**settings) if settings else game
        kind = game
    if kind == "classification":
        settings = {key: value for key, value in settings.items() if value is not None or key not in _POOL_ARGUMENTS}
        if "classes" in settings:
            return ClassPool(role=role, observation=observation or "basic", **settings)
        if stated := [key for key in settings if key in _POOL_ARGUMENTS]:
            raise InputError(f"`{stated[0]}` goes with `classes`; to pad one class, pass a list of one")
    game = GAMES[kind](**settings)
    require_game(game)
    return game


class Seated:
    """What the single, vector and Stable-Baselines3 environments share."""

    _spec: Any = None

    def _sit(
        self,
        game: Game | ClassPool,
        role: str,
        opponent: Any,
        size: int,
        observation: str | None,
        render_mode: str | None,
        versus: Any,
    ) -> None:
        if isinstance(game, ClassPool):
            encoding = Encoding(game.widest, role, observation or "basic", game.padding)
            self.seat: Seat | PooledSeat = PooledSeat(game, encoding, opponent, size, render_mode, versus)
        else:
            self.seat = Seat(Encoding(game, role, observation), opponent, size, render_mode, versus)
        self.role, self._reports_mask = role, self.seat.encoding.actions.reports_mask

    @property
    def game(self) -> Game:
        """The current game."""
        if isinstance(self.seat, PooledSeat) and self.seat.size > 1:
            raise AttributeError("with `classes`, each sub-env has a game of its own; use `games`")
        return self.seat.game_of(0)

    @property
    def games(self) -> tuple[Game, ...]:
        """The current game of each sub-env."""
        return tuple(map(self.seat.game_of, range(self.seat.size)))

    def set_opponent(self, player: Any) -> None:
        """The opponent plays from the next reset."""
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
        """Keeps plain arguments in the spec, since Gymnasium copies them for every wrapper and writes them as JSON."""
        if spec is not None:
            settings = self._settings()
            plain = {key: settings.get(key) for key in spec.kwargs if not isinstance(spec.kwargs[key], str | None)}
            spec = dataclasses.replace(spec, kwargs=spec.kwargs | {k: v for k, v in plain.items() if v is not None})
        self._spec = spec

    def _settings(self) -> dict[str, Any]:
        return self.seat.settings() | {"opponent": self.seat.opponent_setting(), "num_envs": self.seat.size}


class SeatEnv(Seated, gymnasium.Env[Array, Any]):
    """One step is one round. Rewards sum to the score: + for the adversary, - for the learner."""

    metadata = env_metadata()
    kind: str | None = None  # None where the argument `game` is a game, or its name
    role: str

    def __init__(
        self,
        opponent: Any = None,
        render_mode: str | None = None,
        observation: str | None = None,
        versus: Any = None,
        **settings: Any,
    ) -> None:
        game = game_or_pool(settings, self.kind, self.role, observation)
        self._sit(game, self.role, opponent, 1, observation, render_mode, versus)
        self.render_mode = render_mode
        self.observation_space = self.seat.encoding.observation_space
        self.action_space = self.seat.encoding.actions.space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        warn_of_unknown(options)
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
        seat = self.seat
        info = seat.report_one()
        if self._reports_mask:
            info["action_mask"] = seat.action_masks()[0]
        if self.render_mode == "human":
            seat.render()
        return info


class LearnerEnv(SeatEnv):
    role = "learner"


class AdversaryEnv(SeatEnv):
    role = "adversary"


class ClassificationLearnerEnv(SeatEnv):
    kind, role = "classification", "learner"


class ClassificationAdversaryEnv(SeatEnv):
    kind, role = "classification", "adversary"


class ExpertsLearnerEnv(SeatEnv):
    kind, role = "experts", "learner"


class ExpertsAdversaryEnv(SeatEnv):
    kind, role = "experts", "adversary"


class OrderLearnerEnv(SeatEnv):
    kind, role = "order", "learner"


class OrderAdversaryEnv(SeatEnv):
    kind, role = "order", "adversary"
