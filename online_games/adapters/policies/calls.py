"""Calls a user's `predict` or function, whatever its signature, and reads its answer as actions and memory."""

import inspect
import sys
from collections.abc import Callable
from inspect import Parameter
from typing import Any, NamedTuple

import numpy as np

from online_games.adapters.policies.sb3 import is_torch_module
from online_games.core.budget import charge
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array

_IN_ORDER = ("state", "episode_start", "deterministic")  # as they follow the observation in SB3's `predict`
_OPTIONS = (*_IN_ORDER, "action_masks")
_SIGNATURE = "predict(observation, state, episode_start, deterministic)"


class _StateForm(NamedTuple):
    """How a recurrent policy lays out its state. As memory, that is a tuple of arrays with the batch first."""

    container: type | None  # tuple or list, or None for one array
    batch_axes: tuple[int, ...]
    tensors: bool

    def to_memory(self, state: Any) -> tuple[Array, ...]:
        return tuple(np.moveaxis(part, axis, 0) for part, axis in zip(_parts(state), self.batch_axes, strict=True))

    def to_state(self, memory: tuple[Array, ...]) -> Any:
        # Copies, since a search hands one memory to several branches and a policy may write into its state.
        parts = [np.moveaxis(part, 0, axis).copy() for part, axis in zip(memory, self.batch_axes, strict=True)]
        if self.tensors:
            parts = [sys.modules["torch"].from_numpy(part) for part in parts]
        return parts[0] if self.container is None else self.container(parts)


class PolicyCall:
    """Asks an object with `predict`, or a function, for a batch of actions of the given shape."""

    def __init__(self, policy: Any, action_shape: tuple[int, ...], is_counted: bool) -> None:
        self._is_counted = is_counted
        self._policy, self._action_shape = policy, action_shape
        self.has_predict = hasattr(policy, "predict")
        self._form: _StateForm | None = None
        self._by_position: list[tuple[str | None, Any]] = []  # an option, or None and the parameter's default
        self._by_name: frozenset[str] = frozenset()
        self._on_trial: frozenset[str] = frozenset()  # options given to **keywords until a TypeError refuses them
        if self.has_predict:
            self._read_signature()

    def __call__(
        self, observations: Array, memory: tuple[Array, ...], first: bool, masks: Callable[[], Array | None]
    ) -> tuple[Array, tuple[Array, ...]]:
        size = len(observations)
        if not self.has_predict:
            actions, state = self._split(self._call_function(observations), size)
        else:
            given = self._form.to_state(memory) if memory and self._form else None
            allowed = masks() if self._takes("action_masks") else None
            actions, state = self._split(self._predict(observations, given, first, allowed), size)
        if state is None:
            return actions, ()
        if not self._takes("state"):
            raise InputError(
                "this policy returns something beside its actions, and cannot be given it back; return the actions "
                f"alone or, for a policy with memory, pass an object with {_SIGNATURE}"
            )
        self._form = self._form or self._state_form(state, observations, allowed)
        return actions, self._form.to_memory(state)

    def _takes(self, option: str) -> bool:
        return option in self._by_name or option in self._on_trial or option in dict(self._by_position)

    def _read_signature(self) -> None:
        parameters = list(inspect.signature(self._policy.predict).parameters.values())
        kinds = {parameter.kind for parameter in parameters}
        positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)][1:]
        keywords = [p for p in parameters if p.kind is p.KEYWORD_ONLY]
        names = {parameter.name for parameter in positional + keywords}
        options = [parameter.name if parameter.name in _OPTIONS else None for parameter in positional]
        if _has_sb3s_shape(positional):
            options[:3] = [
                own or (usual if usual not in names else None) for own, usual in zip(options, _IN_ORDER, strict=False)
            ]
        self._by_position = [(option, p.default) for option, p in zip(options, positional, strict=True)]
        self._by_name = frozenset(p.name for p in keywords if p.name in _OPTIONS)
        unfilled = [p for option, p in zip(options, positional, strict=True) if option is None]
        for parameter in unfilled + [p for p in keywords if p.name not in _OPTIONS]:
            if parameter.default is Parameter.empty:
                raise InputError(f"this `predict` needs an argument {parameter.name!r}; write it as {_SIGNATURE}")
        if Parameter.VAR_KEYWORD in kinds:
            self._on_trial = frozenset(option for option in _OPTIONS if not self._takes(option))
        elif Parameter.VAR_POSITIONAL in kinds and tuple(options) == _IN_ORDER[: len(options)]:
            self._by_position = [(option, None) for option in _IN_ORDER]

    def _predict(self, observations: Array, state: Any, first: bool, masks: Array | None) -> Any:
        values = dict(zip(_OPTIONS, (state, np.full(len(observations), first), True, masks), strict=True))
        arguments = [default if option is None else values[option] for option, default in self._by_position]
        on_trial = self._on_trial - {"action_masks"} if masks is None else self._on_trial
        charge(calls=len(observations) * self._is_counted)
        try:
            return self._policy.predict(observations, *arguments, **{k: values[k] for k in self._by_name | on_trial})
        except TypeError as error:
            refused = {option for option in on_trial if f"argument '{option}'" in str(error)}
            if not refused:
                raise
        self._on_trial -= refused
        return self._predict(observations, state, first, masks)

    def _call_function(self, observations: Array) -> Any:
        charge(calls=len(observations) * self._is_counted)
        try:
            return self._policy(observations)
        except (TypeError, AttributeError) as error:
            if not is_torch_module(self._policy):
                raise
            raise InputError(
                "a torch module does not say how its outputs become actions; pass a function, such as "
                "`lambda seen: module(torch.as_tensor(seen)).argmax(dim=1)`"
            ) from error

    def _split(self, answer: Any, size: int) -> tuple[Array, Any]:
        """The actions and the state, from either the actions alone or a pair."""
        state = None
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2
        if is_pair and (answer[1] is None or self._is_batch(_array(answer[0]), size)):
            answer, state = answer
        actions = _array(answer)
        if isinstance(state, tuple | list) and not state:
            state = None
        return actions[:, None] if self._action_shape == (1,) and actions.shape == (size,) else actions, state

    def _is_batch(self, actions: Array, size: int) -> bool:
        return actions.shape == (size, *self._action_shape) or (self._action_shape, actions.shape) == ((1,), (size,))

    def _state_form(self, state: Any, observations: Array, masks: Array | None) -> _StateForm:
        """Finds each part's batch axis by asking once more, with a batch of another size."""
        size = len(observations)
        rows = np.zeros(3 if size == 2 else 2, int)
        answer = self._predict(observations[rows], None, True, None if masks is None else masks[rows])
        axes = []
        for part, other in zip(_parts(state), _parts(self._split(answer, len(rows))[1]), strict=False):
            grown = [
                axis
                for axis, pair in enumerate(zip(part.shape, other.shape, strict=False))
                if pair == (size, len(rows))
            ]
            if len(grown) != 1:
                raise InputError(f"each array of a policy's state needs one axis for the batch; got shape {part.shape}")
            axes += grown
        if not isinstance(state, tuple | list):
            return _StateForm(None, tuple(axes), hasattr(state, "detach"))
        return _StateForm(list if isinstance(state, list) else tuple, tuple(axes), hasattr(state[0], "detach"))


def _has_sb3s_shape(parameters: list[Parameter]) -> bool:
    """Whether three parameters, whatever their names, can stand for the state, the starts and `deterministic`."""
    if len(parameters) < 3:
        return False
    state, starts, flag = (parameter.default for parameter in parameters[:3])
    unset = all(default is None or default is Parameter.empty for default in (state, starts))
    return unset and (flag is False or flag is True or flag is Parameter.empty)


def _array(values: Any) -> Array:
    if hasattr(values, "detach"):
        values = values.detach().cpu().numpy()
    try:
        return np.asarray(values)
    except (ValueError, RuntimeError):
        raise InputError("a policy must return one array of actions, or a pair of that and its state") from None


def _parts(state: Any) -> list[Array]:
    parts = state if isinstance(state, tuple | list) else [state]
    if not all(isinstance(part, np.ndarray | list) or hasattr(part, "detach") for part in parts):
        raise InputError("a policy's state must be None, an array, or a flat tuple of arrays, each with a batch axis")
    return [_array(part) for part in parts]
