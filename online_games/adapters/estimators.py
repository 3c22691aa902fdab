"""Models with River's methods or scikit-learn's, as classification learners. Neither library is imported."""

import inspect
import sys
from typing import Any

import numpy as np

from online_games.adapters.stateful import ModelLearner
from online_games.classification.game import ClassificationGame, FiniteGame
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.work import charge

_MOST_POINTS_AT_ONCE = 256


class _RiverLearner(ModelLearner, built_in=True):
    """Features are a dict by name, and a prediction of None counts as 0."""

    game_type = ClassificationGame

    def _predict(self, game: Game, model: Any, instance: Any) -> Any:
        prediction = model.predict_one(self._features(game, instance))
        return 0 if prediction is None else prediction

    def _update(self, game: Game, model: Any, instance: Any, outcome: Any) -> None:
        model.learn_one(self._features(game, instance), bool(outcome))

    def _features(self, game: Game, instance: Any) -> dict[str, float]:
        return dict(zip(game.feature_names, game.features(instance).tolist(), strict=True))


class _ScikitLearner(ModelLearner, built_in=True):
    """Features are an array with a row for each point, and an unfitted model predicts 0."""

    game_type = ClassificationGame
    predict_cost, update_cost = 300.0, 1200.0  # scikit-learn checks its input at length

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._takes_classes = "classes" in inspect.signature(model.partial_fit).parameters
        self._n_features = getattr(model, "n_features_in_", None)
        self._classes = np.ravel(getattr(model, "classes_", [])).tolist()

    def why_unfit(self, game: Game) -> str | None:
        if self._takes_classes and self._classes not in ([], [None], [0, 1]):
            return f"it was fitted on the labels {self._classes[:5]}, and the game's are 0 and 1"
        if self._n_features not in (None, len(game.feature_names)):
            return f"it was fitted on {self._n_features} features, and the points have {len(game.feature_names)}"
        return None

    def _predict(self, game: Game, model: Any, instance: Any) -> Any:
        return self._predictions(game, model, instance)[instance]

    def _predictions(self, game: Game, model: Any, instance: Any) -> dict[Any, Any]:
        """One call for all the points of a small class takes hardly longer than a call for one."""
        points, features = [instance], game.features(instance)[None]
        if isinstance(game, FiniteGame) and game.hypotheses.n_points <= _MOST_POINTS_AT_ONCE:
            points, features = list(range(game.hypotheses.n_points)), game.hypotheses.features.copy()
        charge(8 * len(points) + features.size / 50)
        not_fitted = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", ())
        try:
            predictions = np.ravel(model.predict(features)).tolist()
        except not_fitted:
            predictions = [0] * len(points)
        if len(predictions) != len(points):
            raise InputError(f"{self.name}.predict must give one prediction for each row of its argument")
        return dict(zip(points, predictions, strict=True))

    def _update(self, game: Game, model: Any, instance: Any, outcome: Any) -> None:
        options = {"classes": np.arange(2)} if self._takes_classes else {}
        model.partial_fit(game.features(instance)[None], np.array([outcome]), **options)


def estimator_learner(model: Any) -> ModelLearner | None:
    """The learner for a model of either kind, or None for any other object."""
    if isinstance(model, type):
        if hasattr(model, "learn_one") or hasattr(model, "partial_fit"):
            raise InputError(f"{model.__name__} is a class; pass a model, as in {model.__name__}(...)")
        return None
    if hasattr(model, "predict_one") and hasattr(model, "learn_one"):
        return _RiverLearner(model)
    if hasattr(model, "predict") and hasattr(model, "partial_fit"):
        return _ScikitLearner(model)
    if hasattr(model, "predict") and hasattr(model, "fit") and hasattr(model, "get_params"):
        raise InputError(
            f"{type(model).__name__} has no `partial_fit`, so it cannot learn one example at a time. Use an estimator "
            "that has, or give `stateful_learner` an `update` that fits it again"
        )
    return None
