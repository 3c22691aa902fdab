"""Models with scikit-learn's methods, called as scikit-learn calls them. The library is not imported."""

import contextlib
import inspect
import sys
from collections.abc import Callable
from itertools import product
from typing import Any, Literal

import numpy as np

from online_games.adapters.models.calls import (
    ModelCalls,
    listed,
    on_trial,
    other_features,
    other_labels,
    why_not_these_columns,
)
from online_games.classification.rules import ClassificationGame
from online_games.core.budget import charge
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.inspection.reachable import package_of
from online_games.core.io.frames import data_frame
from online_games.core.numeric.arrays import Array
from online_games.orders.rules import OrderGame

# How rows are given: sparse or not and in the dtype as the user's are, as a dense array of floats, or as a DataFrame.
Form = Literal["own", "floats", "frame"]


class ScikitCalls(ModelCalls):
    """Features are one row, since a tie may round another way in a batch. An unfitted model predicts 0."""

    game_type: type[Game] = ClassificationGame
    _no_answer: int | None = 0
    predict_cost, update_cost = 300.0, 1200.0  # scikit-learn checks its input at length

    def __init__(self, fresh: Callable[[], Any], game: Game) -> None:
        model = fresh()
        self._n_features = getattr(model, "n_features_in_", None)
        self._columns = list(getattr(model, "feature_names_in_", []))
        self._classes = np.ravel(getattr(model, "classes_", [])).tolist()
        fitted = (getattr(model, name, None) for name in ("coef_", "coefs_", "theta_", "cluster_centers_"))
        first = [part[0] for part in fitted if part is not None]
        self._dtype = np.float32 if first and getattr(first[0], "dtype", None) == np.float32 else np.float64
        parameters = inspect.signature(model.partial_fit).parameters
        takes_options = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        with_classes = [True] if "classes" in parameters else [True, False] if takes_options else [False]
        self._settle(list(product(self._forms(game, model), with_classes)), fresh, game)

    def _settle(self, ways: list[tuple[Form, bool]], fresh: Callable[[], Any], game: Game) -> None:
        """Keeps the first way that works on a fresh model. A way is a form of row, and whether to pass `classes`."""
        if len(ways) > 1 and isinstance(game, self.game_type):
            instance, outcome = (listed(moves[0, :1], 1)[0] for moves in game.degenerate_sequences())
            for self._form, self._takes_classes in ways:
                with contextlib.suppress(Exception), on_trial(fresh()) as model:  # the game will report any failure
                    self.predict(game, model, instance)
                    self.update(game, model, instance, outcome)
                    self.predict(game, model, instance)
                    return
        self._form, self._takes_classes = ways[0]

    def _forms(self, game: Any, model: Any) -> list[Form]:
        return ["floats"]

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        if self._takes_classes and self._classes not in ([], [None]) and set(self._classes) != set(self._labels(game)):
            return other_labels(self._classes, game)
        if self._columns and set(self._columns) != set(game.feature_names):
            return other_features(self._columns, game)
        if self._n_features not in (None, len(game.feature_names)):
            return f"it was fitted on {self._n_features} features, and the game has {len(game.feature_names)}"
        return why_not_these_columns(self, game, fresh)

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        row = self._rows(game, [instance])
        charge(calls=1)
        try:
            if game.mode != "pure" and hasattr(model, "predict_proba"):
                return self._from_chances(game, model, model.predict_proba(row))
            predictions = np.ravel(model.predict(row))
        except _not_fitted():
            return self._no_answer
        if len(predictions) != 1:
            raise InputError(f"{type(model).__name__}.predict must give one prediction for each row of its argument")
        return self._from_label(game, predictions[0])

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        labels = np.array(self._labels(game))
        options = {"classes": np.unique(labels)} if self._takes_classes else {}
        return model.partial_fit(self._rows(game, [instance]), labels[[outcome]], **options)

    def leanings(self, game: Game, model: Any, instances: list[Any]) -> Array:
        return np.concatenate([self.leanings_at_once(game, model, np.array([each])) for each in instances])

    def leanings_at_once(self, game: Game, model: Any, instances: Array) -> Array:
        rows, labels = self._rows(game, instances.tolist()), self._labels(game)
        charge(calls=len(instances))
        try:
            if hasattr(model, "decision_function"):
                totals = np.reshape(model.decision_function(rows), (len(instances), -1))
                totals = np.hstack([0 * totals, totals]) if totals.shape[1] == 1 else totals
                # A softmax would round all totals far below the best to 0, and this keeps them apart.
                return self._by_outcome(game, model, 1 / (1 + totals.max(axis=1, keepdims=True) - totals), True)
            if hasattr(model, "predict_proba"):
                return self._by_outcome(game, model, model.predict_proba(rows))
            return np.asarray(np.ravel(model.predict(rows))[:, None] == np.array(labels), float)
        except _not_fitted():
            return game.action_weights(game.checked_predictions([self._no_answer], 1)).repeat(len(instances), axis=0)

    def asking_cost(self, game: Game, count: int, at_once: bool) -> float:
        return self.predict_cost + count * (1 + len(game.feature_names) / 50) if at_once else count * self.predict_cost

    def teaching_cost(self, game: Game) -> float:
        return self.update_cost

    def _by_outcome(self, game: Game, model: Any, weights: Array, to_normalise: bool = False) -> Array:
        """The model's columns, which follow its `classes_`, in the order of the game's outcomes."""
        labels = self._labels(game)
        classes = np.ravel(getattr(model, "classes_", sorted(labels))).tolist()
        weights = np.asarray(weights, float)[:, list(map(classes.index, labels))]
        return weights / weights.sum(axis=1, keepdims=True) if to_normalise else weights

    def _from_chances(self, game: Game, model: Any, chances: Any) -> Any:
        return np.ravel(chances)[-1]

    def _from_label(self, game: Game, label: Any) -> Any:
        return label

    def _labels(self, game: Any) -> list[Any]:
        """What the model calls each outcome. A fitted model's may be bools."""
        return list(self._classes) if self._classes == [0, 1] else [0, 1]

    def _rows(self, game: Game, instances: list[Any]) -> Any:
        rows = np.array([game.features(each) for each in instances])
        rows = rows if rows.dtype == object else rows.astype(self._dtype)
        if not self._columns:
            return rows
        return data_frame({name: rows[:, game.feature_names.index(name)] for name in self._columns}).infer_objects()


class ScikitRowCalls(ScikitCalls):
    """Labels are the user's own, but fractional ones are numbered from 0, since scikit-learn refuses them."""

    game_type = OrderGame
    _no_answer = None

    def _forms(self, game: Any, model: Any) -> list[Form]:
        forms: list[Form] = ["floats"] if package_of(type(model)) == "sklearn" else ["floats", "frame"]
        return forms if game.data.container == "array" and game.data.dtype == np.float64 else ["own", *forms]

    def _rows(self, game: Any, instances: list[Any]) -> Any:
        data = game.data
        if self._form == "frame":
            columns = zip(data.feature_keys, data.own_columns, strict=True)
            return data_frame({key: values[instances] for key, values in columns}).infer_objects()
        rows = super()._rows(game, instances)
        if self._form == "floats" or self._columns or rows.dtype == object:
            return rows
        rows = rows.astype(data.dtype) if self._dtype == np.float64 else rows
        if data.container == "array":
            return rows
        import scipy.sparse

        return getattr(scipy.sparse, data.container)(rows)

    def _from_chances(self, game: Game, model: Any, chances: Any) -> Any:
        return self._by_outcome(game, model, chances)[0]

    def _from_label(self, game: Game, label: Any) -> Any:
        action = self._labels(game).index(label)
        return action if game.mode == "pure" else np.eye(game.n_actions)[action]

    def _labels(self, game: Any) -> list[Any]:
        classes = list(game.data.classes)
        if any(isinstance(label, float) and label % 1 for label in classes):
            return list(range(len(classes)))
        return classes


def _not_fitted() -> Any:
    return getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", ())
