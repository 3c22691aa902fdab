"""Models with scikit-learn's methods, called as it calls them. It is not imported."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.adapters.models.calls import ModelCalls, other_features, other_labels
from online_games.classification.rules import ClassificationGame
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.frames import data_frame


class ScikitCalls(ModelCalls):
    """Features are one row, since a tie may round another way in a batch. An unfitted model predicts 0."""

    game_type = ClassificationGame
    predict_cost, update_cost = 300.0, 1200.0  # scikit-learn checks its input at length

    def __init__(self, model: Any) -> None:
        self._takes_classes = "classes" in inspect.signature(model.partial_fit).parameters
        self._n_features = getattr(model, "n_features_in_", None)
        self._columns = list(getattr(model, "feature_names_in_", []))
        self._classes = np.ravel(getattr(model, "classes_", [])).tolist()
        fitted = (getattr(model, name, None) for name in ("coef_", "coefs_", "theta_", "cluster_centers_"))
        first = [part[0] for part in fitted if part is not None]
        self._dtype = np.float32 if first and getattr(first[0], "dtype", None) == np.float32 else np.float64

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        if self._takes_classes and self._classes not in ([], [None], [0, 1]):
            return other_labels(self._classes)
        if self._columns and set(self._columns) != set(game.feature_names):
            return other_features(self._columns, game)
        if self._n_features not in (None, len(game.feature_names)):
            return f"it was fitted on {self._n_features} features, and the points have {len(game.feature_names)}"
        return None

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        row, not_fitted = (
            self._row(game, instance),
            getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", ()),
        )
        try:
            if game.mode != "pure" and hasattr(model, "predict_proba"):
                return np.ravel(model.predict_proba(row))[-1]
            predictions = np.ravel(model.predict(row))
        except not_fitted:
            return 0
        if len(predictions) != 1:
            raise InputError(f"{type(model).__name__}.predict must give one prediction for each row of its argument")
        return predictions[0]

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        labels = np.array(self._classes if self._classes == [0, 1] else [0, 1])  # a fitted model's may be bools
        return model.partial_fit(
            self._row(game, instance), labels[[outcome]], **{"classes": labels} if self._takes_classes else {}
        )

    def _row(self, game: Game, instance: Any) -> Any:
        row = game.features(instance)[None].astype(self._dtype)
        if not self._columns:
            return row
        columns = {name: row[:, game.feature_names.index(name)] for name in self._columns}
        return data_frame(columns)
