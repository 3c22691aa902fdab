"""The calls that ask a mutable model for a prediction and teach it an example."""

import contextlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from textwrap import shorten
from typing import Any

import numpy as np

from online_games.adapters.models.contents import OutsideVariables
from online_games.core.budget import charge
from online_games.core.errors import InputError, OutOfWork
from online_games.core.game import Game
from online_games.core.inspection.randomness import unwatched
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Round
from online_games.orders.rules import OrderGame
from online_games.tables.labelled.values import is_null

ROWS_TRIED = 12


class ModelCalls(ABC):
    game_type: type[Game] = Game
    predict_cost = update_cost = 16.0  # of a call, apart from the size of the model
    takes_signals = False
    functions: tuple[Callable[..., Any], ...] = ()  # the user's `predict` and `update`, if they are not the model's

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        return None

    @abstractmethod
    def predict(self, game: Game, model: Any, instance: Any) -> Any: ...

    @abstractmethod
    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        """Returns what the model's own call returned."""

    def leanings(self, game: Game, model: Any, instances: list[Any]) -> Array:
        """[instances, actions]: the model's probabilities if it has any, and otherwise its predictions."""
        predictions = [self.predict(game, model, instance) for instance in instances]
        return game.action_weights(game.checked_predictions(predictions, len(instances)))

    def leanings_at_once(self, game: Game, model: Any, instances: Array) -> Array | None:
        """`leanings` in one call, or None if that would be no quicker. The caller checks that the two agree."""
        return None

    def asking_cost(self, game: Game, count: int, at_once: bool) -> float:
        return count * (8 + len(game.feature_names))

    def teaching_cost(self, game: Game) -> float:
        return 2 * self.asking_cost(game, 1, False)


class FunctionCalls(ModelCalls):
    takes_signals = True

    def __init__(self, model: Any, predict: Callable[..., Any], update: Callable[..., Any]) -> None:
        self.functions = self._predict, self._update = (
            unbound("predict", predict, model),
            unbound("update", update, model),
        )
        self._takes_action = _takes(self._update, 4) and not _takes(self._update, 3)

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        shown = ("model", "x") if game.feature_names else ("model",)
        told: tuple[str, ...] = ("y",)
        if tells_actions(game) and (self._takes_action or not game.asks_questions):
            told = ("action", "signal") if game.asks_questions else ("arm", "loss")
        for name, function, arguments in (("predict", self._predict, shown), ("update", self._update, (*shown, *told))):
            if not _takes(function, len(arguments)):
                return f"its `{name}` cannot be called as {name}({', '.join(arguments)})"
        return why_not_these_columns(self, game, fresh)

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        charge(calls=1)
        prediction = self._predict(model, *self._shown(game, instance))
        prediction = prediction.tolist() if hasattr(prediction, "detach") else prediction
        if instance is None or type(prediction) in (bool, int, float):
            return prediction
        return np.ravel(prediction)[0] if np.size(prediction) == 1 else prediction  # many models give a batch of one

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        shown = self._shown(game, instance)
        if tells_actions(game):
            action, outcome = outcome
            shown += (action,) * (self._takes_action or not game.asks_questions)
        return self._update(model, *shown, np.array(outcome) if isinstance(outcome, tuple) else outcome)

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
    """The function behind a method of the model, so that it is called on each copy and not on the original."""
    if not callable(function):
        raise InputError(f"{name} must be a function whose first argument is the model; got {function!r}")
    return getattr(function, "__func__", function) if getattr(function, "__self__", None) is model else function


def listed(array: Array | None, size: int) -> list[Any]:
    """Each game's instance or outcome, as something hashable."""
    if array is None:
        return [None] * size
    return array.tolist() if array.ndim == 1 else list(map(tuple, array.tolist()))


def tells_actions(game: Game) -> bool:
    """Whether a model learns from its action and a signal, and not from an outcome."""
    return game.has_partial_feedback and game.silence is None


def lessons(game: Game, told: Round) -> list[Any]:
    """What each game's model is taught, as something hashable."""
    outcomes = listed(told.outcomes, len(told.outcomes))
    return list(zip(game.actions_taken(told).tolist(), outcomes, strict=True)) if tells_actions(game) else outcomes


def other_labels(labels: list[Any], game: Game) -> str:
    own = list(game.data.classes[:5]) if isinstance(game, OrderGame) else "0 and 1"
    return f"it was fitted on the labels {labels[:5]}, and the game's are {own}"


def other_features(names: list[Any], game: Game) -> str:
    if isinstance(game, OrderGame):
        return f"it was fitted on the features {names[:8]}, and the data has {list(game.feature_names[:8])}"
    return (
        f"it was fitted on the features {names[:8]}, and the points have {list(game.feature_names[:8])}. Give the "
        "class features of those names, as in `hypothesis_class(..., features=frame)`"
    )


@contextlib.contextmanager
def on_trial(model: Any) -> Iterator[Any]:
    """For test calls: the model's random draws are ignored, and its changes to classes and globals are undone."""
    outside = OutsideVariables([type(model)])
    try:
        with unwatched():
            yield model
    finally:
        outside.restore()


def why_not_these_columns(calls: ModelCalls, game: Game, fresh: Callable[[], Any]) -> str | None:
    """Names a column of text or of missing values that breaks the model, if it works with zeros in their place."""
    if not isinstance(game, OrderGame) or not (odd := [*game.data.text_columns, *game.data.missing_columns]):
        return None
    columns = dict(zip(game.feature_names, game.data.feature_columns, strict=True))
    lacking = {next(n for n, value in enumerate(columns[name]) if is_null(value)) for name in game.data.missing_columns}
    rows = [*np.linspace(0, game.horizon - 1, ROWS_TRIED).astype(int).tolist(), *sorted(lacking), 0]

    def error_with(kept: list[str]) -> Exception | None:
        variant = game.replace(data=game.data.with_zeros_in(set(odd) - set(kept)))
        try:
            with on_trial(fresh()) as model:
                for row in rows:
                    variant.checked_predictions([calls.predict(variant, model, row)], 1)
                    calls.update(variant, model, row, int(game.data.labels[row]))
        except OutOfWork:
            return None
        except Exception as error:
            return error
        return None

    if error_with(odd) is None or error_with([]) is not None:  # any other failure is reported with its sequence
        return None
    name, error = next((name, error) for n, name in enumerate(odd) if (error := error_with(odd[: n + 1])))
    problem, remedy = ("text", "Encode it") if name in game.data.text_columns else ("missing values", "Fill them in")
    return (
        f"column {name!r} has {problem}, which it does not take ({type(error).__name__}: {shorten(str(error), 80)}). "
        f"{remedy}, or add the column to `ignore` (--ignore)"
    )
