"""Stable-Baselines3 models as they were trained: with their normalisation, and apart from further training.

The library is never imported here. Whoever holds one of its objects has imported it already.
"""

import copy
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import cloudpickle
import gymnasium
import numpy as np
from gymnasium import wrappers

from online_games.core.arrays import Array
from online_games.core.errors import InputError

_USE_A_FUNCTION = "pass a function from the env's own observations to its own actions, which does what the wrapper does"
_BRING_STATISTICS = 'bring its statistics, as in `PPO.load("model.zip", env=VecNormalize.load("stats.pkl", env))`'
_TRAINING_PARTS = ("env", "_vec_normalize_env", "rollout_buffer", "replay_buffer", "_logger")
_SCHEDULES = ("learning_rate", "lr_schedule", "clip_range", "clip_range_vf")  # often lambdas, which pickle refuses
_CHANGING_WRAPPERS = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper, wrappers.FrameStackObservation)
_HARMLESS_WRAPPERS = (
    gymnasium.RewardWrapper,
    wrappers.FlattenObservation,
    wrappers.HumanRendering,
    wrappers.NormalizeReward,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.TimeLimit,
)


class Statistics(NamedTuple):
    """A VecNormalize's map from observations to a network's inputs, fixed at one moment."""

    mean: Array
    deviation: Array
    clip: float

    def normalise(self, observations: Array) -> Array:
        return np.clip((observations - self.mean) / self.deviation, -self.clip, self.clip).astype(np.float32)


@dataclass(frozen=True)
class Snapshot:
    """A copy of a model, with the normalisations that it was trained under, innermost first."""

    model: Any
    statistics: tuple[Statistics, ...]

    @property
    def predict(self) -> Any:
        return self.model.predict


def is_torch_module(thing: object) -> bool:
    return _is_a(thing, "torch.nn", "Module")


def is_sb3(thing: object) -> bool:
    return _is_model(thing) or _is_a(thing, "stable_baselines3.common.policies", "BasePolicy")


def snapshot(model: Any, statistics: tuple[Statistics, ...]) -> Snapshot:
    """The model keeps its class, since a subclass may have its own `predict`."""
    if not _is_model(model):
        return Snapshot(_copied(model), statistics)
    twin = copy.copy(model)
    vars(twin).update(_copied({name: part for name, part in vars(model).items() if is_torch_module(part)}))
    vars(twin).update(dict.fromkeys(_TRAINING_PARTS + _SCHEDULES))
    return Snapshot(twin, statistics)


def normalisers(env: Any) -> list[Any]:
    """The VecNormalize wrappers of a VecEnv that change its observations, innermost first."""
    return [layer for layer in _layers(env) if _is_vec(layer, "VecNormalize") and layer.norm_obs][::-1]


def statistics_of(model: Any) -> tuple[Statistics, ...]:
    """What stood between the env and the model in training. A model that cannot be played that way is refused."""
    if not _is_model(model):
        if not getattr(model, "reads_raw_observations", False):
            _warn("a bare policy does not say whether it was trained under VecNormalize; pass the model itself")
        return ()
    for layer in _layers(model.env):
        _check_layer(layer)
    statistics = tuple(_fixed(layer, model) for layer in normalisers(model.env))
    if not statistics:
        _check_last_observations(model)
    return statistics


def _is_a(thing: object, module: str, *names: str) -> bool:
    return module in sys.modules and isinstance(thing, tuple(getattr(sys.modules[module], name) for name in names))


def _is_model(thing: object) -> bool:
    return _is_a(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")


def _is_vec(thing: object, *names: str) -> bool:
    return _is_a(thing, "stable_baselines3.common.vec_env", *names)


def _copied(networks: Any) -> Any:
    """A network that has just trained holds tensors that `deepcopy` refuses."""
    return cloudpickle.loads(cloudpickle.dumps(networks))


def _layers(env: Any) -> Iterator[Any]:
    """The env and all that it wraps, outermost first. The first env of a DummyVecEnv stands for them all."""
    yield env
    if _is_vec(env, "VecEnvWrapper"):
        yield from _layers(env.venv)
    elif _is_vec(env, "DummyVecEnv"):
        yield from _layers(env.envs[0])
    elif isinstance(env, gymnasium.Wrapper):
        yield from _layers(env.env)


def _check_layer(layer: Any) -> None:
    if (
        isinstance(layer, _HARMLESS_WRAPPERS)
        or _is_vec(layer, "VecNormalize", "VecMonitor", "VecCheckNan", "VecVideoRecorder")
        or _is_a(layer, "stable_baselines3.common.monitor", "Monitor")
    ):
        return
    name = type(layer).__name__
    if isinstance(layer, _CHANGING_WRAPPERS) or _is_vec(layer, "VecFrameStack", "VecExtractDictObs"):
        raise InputError(
            f"this model was trained under {name}, which changes its observations or actions; {_USE_A_FUNCTION} "
            "(an object with `predict` and a state, if that needs memory). Only VecNormalize is applied for you"
        )
    if _is_vec(layer, "SubprocVecEnv") and _wraps_out_of_sight(layer):
        raise InputError(f"this model's workers wrap their observations or actions; {_USE_A_FUNCTION}")
    if _is_vec(layer, "VecEnvWrapper") or _has_own_moves(layer):
        _warn(f"the wrapper {name} is left out; if it changes observations or actions, {_USE_A_FUNCTION}")


def _wraps_out_of_sight(workers: Any) -> bool:
    """Workers that are closed cannot be asked. The model's spaces and last observations are still checked."""
    return not workers.closed and any(any(workers.env_is_wrapped(kind)) for kind in _CHANGING_WRAPPERS)


def _has_own_moves(layer: object) -> bool:
    plain = gymnasium.Wrapper
    return isinstance(layer, plain) and (type(layer).step, type(layer).reset) != (plain.step, plain.reset)


def _fixed(normaliser: Any, model: Any) -> Statistics:
    moments = normaliser.obs_rms
    if model.num_timesteps and moments.count < 1:
        raise InputError(f"this model is trained, but its VecNormalize has seen no observations; {_BRING_STATISTICS}")
    statistics = Statistics(moments.mean.copy(), np.sqrt(moments.var + normaliser.epsilon), normaliser.clip_obs)
    sample = np.linspace(np.zeros_like(moments.mean), 1, 5, dtype=np.float32)
    if not np.allclose(statistics.normalise(sample), normaliser.normalize_obs(sample)):
        raise InputError(f"{type(normaliser).__name__} normalises in a way of its own; {_USE_A_FUNCTION}")
    return statistics


def _check_last_observations(model: Any) -> None:
    """A saved model leaves its wrappers behind, but keeps its last observation from before and after VecNormalize."""
    seen, original = model._last_obs, model._last_original_obs
    if isinstance(seen, np.ndarray) and isinstance(model.observation_space, gymnasium.spaces.Box):
        # An observation's last entry, 1/T, is the same in every round.
        if original is not None and not np.array_equal(seen[..., -1], original[..., -1]):
            raise InputError(f"this model was trained under VecNormalize; {_BRING_STATISTICS}")
        space = model.observation_space
        if (seen < space.low - 1e-4).any() or (seen > space.high + 1e-4).any():
            raise InputError(f"this model was trained on observations that a wrapper had changed; {_USE_A_FUNCTION}")
    # An off-policy model keeps an original observation even without VecNormalize, so it tells nothing.
    elif original is not None and hasattr(model, "rollout_buffer") and model.get_vec_normalize_env() is None:
        _warn(f"this model was trained under VecNormalize; unless that had norm_obs=False, {_BRING_STATISTICS}")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
