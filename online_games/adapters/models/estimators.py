"""Models with River's methods or scikit-learn's, each called as its library calls it. Neither library is imported."""

import contextlib
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.adapters.models.calls import ModelCalls
from online_games.classification.rules import ClassificationGame
from online_games.core.errors import InputError, Refusal
from online_games.core.game import Game
from online_games.core.io.frames import data_frame
from online_games.core.reachable import PLAIN, is_mapping, package_of, parts


class RiverCalls(ModelCalls):
    """Features are a dict by name, and a model that has no answer yet predicts 0."""

    game_type = ClassificationGame

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        model, labels = fresh(), []
        with contextlib.suppress(Exception):  # the game will report a failure, with its sequence
            labels = list(model.predict_proba_one(dict.fromkeys(game.feature_names, 0.0)))
        if not set(labels) <= {0, 1}:
            return _other_labels(labels)
        if names := _foreign_features(fresh(), game.feature_names):
            return _other_features(names, game)
        return None

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        features = self._features(game, instance)
        if game.mode != "pure" and hasattr(model, "predict_proba_one"):
            with contextlib.suppress(NotImplementedError):  # as River's base class says that there are none
                chance = (model.predict_proba_one(features) or {}).get(True, 0)
                return 1 if 1 < chance < 1 + 1e-9 else chance  # a sum of votes may round up
        prediction = model.predict_one(features)
        if isinstance(prediction, str):
            raise Refusal(f"{type(model).__name__} cannot play: {_other_labels([prediction])}")
        return 0 if prediction is None else prediction

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        return model.learn_one(self._features(game, instance), bool(outcome))

    def _features(self, game: Game, instance: Any) -> dict[str, float]:
        return dict(zip(game.feature_names, game.features(instance).tolist(), strict=True))


def _foreign_features(model: Any, names: tuple[str, ...]) -> list[Any]:
    """River takes a feature that it does not get as missing. An untrained clone shows where it keeps their names."""
    if not any(package_of(cls) == "river" for cls in type(model).__mro__):
        return []
    try:
        clone = model.clone()
        for value in (0.0, 1.0, 1.0, 0.0):
            clone.learn_one(dict.fromkeys(names, value), bool(value))
    except Exception:
        return []
    kept, expected = _keys(model), _keys(clone)
    places = [place for place, keys in expected.items() if keys == set(names)]
    return sorted({key for place in places for key in kept[place]} - set(names), key=str)


def _keys(model: Any) -> dict[str, set[Any]]:
    """The keys of all its dicts, by the attribute that holds them and their depth below it."""
    keys, stack, seen = defaultdict(set), [("", model)], {}
    while stack:
        place, item = stack.pop()
        if isinstance(item, (*PLAIN, type)) or (callable(item) and not hasattr(item, "clone")) or id(item) in seen:
            continue
        seen[id(item)] = item
        if is_mapping(item):
            keys[place].update(item.keys())
        stack += [(text if text[0] == "." else place + "[]", part) for text, part in parts(item)]
    return keys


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
            return _other_labels(self._classes)
        if self._columns and set(self._columns) != set(game.feature_names):
            return _other_features(self._columns, game)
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


def _other_labels(labels: list[Any]) -> str:
    return f"it was fitted on the labels {labels[:5]}, and the game's are 0 and 1"


def _other_features(names: list[Any], game: Game) -> str:
    return (
        f"it was fitted on the features {names[:8]}, and the points have {list(game.feature_names[:8])}. Give the "
        "class features of those names, as in `hypothesis_class(..., features=frame)`"
    )


def estimator_calls(model: Any) -> ModelCalls | None:
    """For a model of either kind, and None for any other object."""
    if hasattr(model, "predict_one") and hasattr(model, "learn_one"):
        return RiverCalls()
    if hasattr(model, "predict") and hasattr(model, "partial_fit"):
        return ScikitCalls(model)
    if hasattr(model, "predict") and hasattr(model, "fit") and hasattr(model, "get_params"):
        raise InputError(
            f"{type(model).__name__} has no `partial_fit`, so it cannot learn one example at a time. Use an estimator "
            "that has, or give `stateful_learner` an `update` that fits it again"
        )
    return None
