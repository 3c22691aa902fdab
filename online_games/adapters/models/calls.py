"""How a mutable model is asked and taught."""

import contextlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array


class ModelCalls(ABC):
    game_type: type[Game] = Game
    predict_cost = update_cost = 40.0  # of a call, apart from the size of the model
    functions: tuple[Callable[..., Any], ...] = ()  # the user's own, outside the model

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        return None

    @abstractmethod
    def predict(self, game: Game, model: Any, instance: Any) -> Any: ...

    @abstractmethod
    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        """Returns what the model's own call returned."""


class FunctionCalls(ModelCalls):
    def __init__(self, model: Any, predict: Callable[..., Any], update: Callable[..., Any]) -> None:
        self.functions = self._predict, self._update = (
            unbound("predict", predict, model),
            unbound("update", update, model),
        )

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        shown = ("model", "x") if game.feature_names else ("model",)
        for name, function, arguments in (("predict", self._predict, shown), ("update", self._update, (*shown, "y"))):
            if not _takes(function, len(arguments)):
                return f"its `{name}` cannot be called as {name}({', '.join(arguments)})"
        return None

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        prediction = self._predict(model, *self._shown(game, instance))
        prediction = prediction.detach() if hasattr(prediction, "detach") else prediction
        # Many models predict for a batch, and so give a batch of one.
        return np.ravel(prediction)[0] if instance is not None and np.asarray(prediction).size == 1 else prediction

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        outcome = np.array(outcome) if isinstance(outcome, tuple) else outcome
        return self._update(model, *self._shown(game, instance), outcome)

    def _shown(self, game: Game, instance: Any) -> tuple[Array, ...]:
        return () if instance is None else (game.features(instance),)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        with contextlib.suppress(ValueError):  # a compiled function may have no signature
            inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    return True


def unbound(name: str, function: Callable[..., Any], model: Any) -> Callable[..., Any]:
    """A method of the model is called on each copy, and never on the model itself."""
    if not callable(function):
        raise InputError(f"{name} must be a function whose first argument is the model; got {function!r}")
    return getattr(function, "__func__", function) if getattr(function, "__self__", None) is model else function


def listed(array: Array | None, size: int) -> list[Any]:
    """Each game's instance or outcome, as something hashable."""
    if array is None:
        return [None] * size
    return array.tolist() if array.ndim == 1 else list(map(tuple, array.tolist()))


def other_labels(labels: list[Any]) -> str:
    return f"it was fitted on the labels {labels[:5]}, and the game's are 0 and 1"


def other_features(names: list[Any], game: Game) -> str:
    return (
        f"it was fitted on the features {names[:8]}, and the points have {list(game.feature_names[:8])}. Give the "
        "class features of those names, as in `hypothesis_class(..., features=frame)`"
    )
