"""Stable-Baselines3 models as they were trained: with their normalisation, and apart from further training.

The library is never imported here. Whoever holds one of its objects has imported it already.
"""

import copy
import inspect
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import cloudpickle
import gymnasium
import numpy as np
from gymnasium import wrappers

from online_games.core.errors import InputError
from online_games.core.inspection.reachable import is_ours, package_of
from online_games.core.numeric.arrays import Array

_USE_A_FUNCTION = "pass a function from the env's own observations to its own actions, which does what the wrapper does"
_BRING_STATISTICS = 'bring its statistics, as in `PPO.load("model.zip", env=VecNormalize.load("stats.pkl", env))`'
_IN_THIS_PROCESS = "load the model with `env=` set to one such env in this process"
_LIBRARIES = ("stable_baselines3", "sb3_contrib")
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


class Training(NamedTuple):
    """What stood between the env and a model while it was trained."""

    statistics: tuple[Statistics, ...] = ()  # innermost first
    masker: Any = None  # the user's wrapper that gives the action masks
    caveat: str | None = None  # what cannot be known about the training


@dataclass(frozen=True)
class Snapshot:
    """A copy of a model, with the wrappers that it was trained under."""

    model: Any
    training: Training

    @property
    def predict(self) -> Any:
        return self.model.predict


class ActionProbabilities:
    """A model whose `predict` gives the chance of each action, where the SB3 model's own would draw one."""

    def __init__(self, model: Any) -> None:
        self._policy = _network(model)
        for owner, method in ((model, "predict"), (self._policy, "predict"), (self._policy, "_predict")):
            if method in vars(owner) or package_of(getattr(type(owner), method)) not in _LIBRARIES:
                raise InputError(
                    f"{type(owner).__name__} has its own `{method}`, so it may not draw from its network's "
                    "distribution; pass a function from observations to its probabilities"
                )
        self._takes = frozenset(inspect.signature(self._policy.get_distribution).parameters)

    def predict(
        self, observations: Array, state: Any = None, *, action_masks: Array | None = None
    ) -> tuple[Array, Any]:
        policy, torch = self._policy, sys.modules["torch"]
        policy.set_training_mode(False)
        seen = policy.obs_to_tensor(observations)[0]
        with torch.no_grad():
            if "lstm_states" in self._takes:
                layers, _, width = policy.lstm_hidden_state_shape
                state = state or (np.zeros((layers, len(seen), width), np.float32),) * 2
                hidden = tuple(torch.as_tensor(part, device=seen.device) for part in state)
                chances, hidden = policy.get_distribution(seen, hidden, torch.zeros(len(seen), device=seen.device))
                state = tuple(part.cpu().numpy() for part in hidden)
            else:
                chances = policy.get_distribution(seen, *[action_masks] * ("action_masks" in self._takes))
            return chances.distribution.logits.double().softmax(dim=1).cpu().numpy(), state


def draws_discrete_actions(model: object) -> bool:
    """Whether this is an SB3 model or policy that states the probabilities of its discrete actions."""
    if not (is_sb3(model) and hasattr(_network(model), "get_distribution")):
        return False
    return isinstance(_network(model).action_space, gymnasium.spaces.Discrete)


def _network(model: Any) -> Any:
    return model.policy if _is_model(model) else model


def is_torch_module(thing: object) -> bool:
    return _is_a(thing, "torch.nn", "Module")


def is_sb3(thing: object) -> bool:
    return _is_model(thing) or _is_a(thing, "stable_baselines3.common.policies", "BasePolicy")


def snapshot(model: Any, training: Training) -> Snapshot:
    """A copy of the model without env and buffers. Its class is kept, since a subclass may have its own `predict`."""
    if not _is_model(model):
        return Snapshot(_copied(model), training)
    twin = copy.copy(model)
    vars(twin).update(_copied({name: part for name, part in vars(model).items() if is_torch_module(part)}))
    vars(twin).update(dict.fromkeys(_TRAINING_PARTS + _SCHEDULES))
    return Snapshot(twin, training)


def normalisers(env: Any) -> list[Any]:
    """The VecNormalize wrappers of a VecEnv that change its observations, innermost first."""
    return [layer for layer in _layers(env) if _is_vec(layer, "VecNormalize") and layer.norm_obs][::-1]


def training_of(model: Any) -> Training:
    """The wrappers that a model was trained under. It is refused if they cannot be applied here."""
    statistics: tuple[Statistics, ...] = ()
    masker, doubt = None, "a bare policy does not say whether it was trained under VecNormalize; pass the model itself"
    if _is_model(model):
        doubts = [_check_layer(layer) for layer in _layers(model.env)]
        statistics, masker = tuple(_fixed(layer, model) for layer in normalisers(model.env)), _masker(model)
        doubt = next(filter(None, [*doubts, None if statistics else _check_last_observations(model)]), "")
    if not doubt or any(
        getattr(part, "reads_raw_observations", False) for part in (model, getattr(model, "policy", None))
    ):
        return Training(statistics, masker)
    caveat = f"{doubt}. If nothing changed what it saw, set its `reads_raw_observations = True`"
    warnings.warn(caveat, stacklevel=2)
    return Training(statistics, masker, caveat)


def _masker(model: Any) -> Any:
    """The outermost layer that has masks of the user's own, if the model takes masks."""
    if "action_masks" not in inspect.signature(model.predict).parameters:
        return None
    layers = list(_layers(model.env))
    kind = getattr(sys.modules.get("sb3_contrib.common.wrappers"), "ActionMasker", None)
    if kind and _workers_use(layers[-1], kind):
        raise InputError(f"this model's ActionMasker is in its workers, where it cannot be asked; {_IN_THIS_PROCESS}")
    for layer in layers:
        if hasattr(type(layer), "action_masks") and not is_ours(type(layer).action_masks):
            if not isinstance(layer, gymnasium.Env) or any(map(_keeps_own_state, layers)):
                raise InputError(
                    f"the masks of {type(layer).__name__} may depend on a state of the wrappers' own; pass an object "
                    "whose `predict` applies them"
                )
            return layer
    return None


def _is_a(thing: object, module: str, *names: str) -> bool:
    return module in sys.modules and isinstance(thing, tuple(getattr(sys.modules[module], name) for name in names))


def _is_model(thing: object) -> bool:
    return _is_a(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")


def _is_vec(thing: object, *names: str) -> bool:
    return _is_a(thing, "stable_baselines3.common.vec_env", *names)


def _copied(networks: Any) -> Any:
    """Copies by pickling, since a network that has just trained holds tensors that `deepcopy` refuses."""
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


def _is_harmless(layer: Any) -> bool:
    return (
        isinstance(layer, _HARMLESS_WRAPPERS)
        or _is_vec(layer, "VecNormalize", "VecMonitor", "VecCheckNan", "VecVideoRecorder")
        or _is_a(layer, "stable_baselines3.common.monitor", "Monitor")
    )


def _check_layer(layer: Any) -> str | None:
    """Refuses a wrapper that changes observations or actions, and returns a caveat for one that might."""
    if _is_harmless(layer):
        return None
    name = type(layer).__name__
    if isinstance(layer, _CHANGING_WRAPPERS) or _is_vec(layer, "VecFrameStack", "VecExtractDictObs"):
        raise InputError(
            f"this model was trained under {name}, which changes its observations or actions; {_USE_A_FUNCTION} "
            "(an object with `predict` and a state, if that needs memory). Only VecNormalize is applied for you"
        )
    if _workers_use(layer, *_CHANGING_WRAPPERS):
        raise InputError(f"this model's workers wrap their observations or actions; {_USE_A_FUNCTION}")
    if _is_vec(layer, "VecEnvWrapper") or _keeps_own_state(layer):
        return f"the wrapper {name} is left out; if it changes observations or actions, {_USE_A_FUNCTION}"
    return None


def _workers_use(layer: Any, *kinds: type) -> bool:
    """Whether the layer is a SubprocVecEnv whose workers have such a wrapper. Closed workers cannot be asked."""
    return _is_vec(layer, "SubprocVecEnv") and not layer.closed and any(any(layer.env_is_wrapped(k)) for k in kinds)


def _keeps_own_state(layer: object) -> bool:
    """Whether the layer is a user's wrapper with its own `step` or `reset`."""
    plain = gymnasium.Wrapper
    if not isinstance(layer, plain) or _is_harmless(layer):
        return False
    return (type(layer).step, type(layer).reset) != (plain.step, plain.reset)


def _fixed(normaliser: Any, model: Any) -> Statistics:
    moments = normaliser.obs_rms
    if model.num_timesteps and moments.count < 1:
        raise InputError(f"this model is trained, but its VecNormalize has seen no observations; {_BRING_STATISTICS}")
    statistics = Statistics(moments.mean.copy(), np.sqrt(moments.var + normaliser.epsilon), normaliser.clip_obs)
    sample = np.linspace(np.zeros_like(moments.mean), 1, 5, dtype=np.float32)
    if not np.allclose(statistics.normalise(sample), normaliser.normalize_obs(sample)):
        raise InputError(f"{type(normaliser).__name__} normalises in a way of its own; {_USE_A_FUNCTION}")
    return statistics


def _check_last_observations(model: Any) -> str | None:
    """Detects lost wrappers. A saved model keeps its last observation from before and after VecNormalize."""
    seen, original = model._last_obs, model._last_original_obs
    if isinstance(seen, np.ndarray) and isinstance(model.observation_space, gymnasium.spaces.Box):
        # An observation's last entry, 1/T, is the same in every round.
        if original is not None and not np.array_equal(seen[..., -1], original[..., -1]):
            raise InputError(f"this model was trained under VecNormalize; {_BRING_STATISTICS}")
        space = model.observation_space
        if (seen < space.low - 1e-4).any() or (seen > space.high + 1e-4).any():
            raise InputError(f"this model was trained on observations that a wrapper had changed; {_USE_A_FUNCTION}")
    # Loading with `env=` erases `seen`. An off-policy model keeps `original` even without VecNormalize.
    elif original is not None and model.get_vec_normalize_env() is None:
        was = "was" if hasattr(model, "rollout_buffer") else "may have been"
        return f"this model {was} trained under VecNormalize; load it without `env=`, or {_BRING_STATISTICS}"
    return None
