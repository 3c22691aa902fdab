"""Models with River's methods, called as River calls them. River is not imported."""

import contextlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from online_games.adapters.models.calls import ModelCalls, other_features, other_labels
from online_games.classification.rules import ClassificationGame
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.reachable import PLAIN, is_mapping, package_of, parts


class RiverCalls(ModelCalls):
    """Features are a dict by name, and a model that has no answer yet predicts 0."""

    game_type = ClassificationGame

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        model, labels = fresh(), []
        with contextlib.suppress(Exception):  # the game will report a failure, with its sequence
            labels = list(model.predict_proba_one(dict.fromkeys(game.feature_names, 0.0)))
        if not set(labels) <= {0, 1}:
            return other_labels(labels)
        if names := _foreign_features(fresh(), game.feature_names):
            return other_features(names, game)
        return None

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        features = self._features(game, instance)
        if game.mode != "pure" and hasattr(model, "predict_proba_one"):
            with contextlib.suppress(NotImplementedError):  # as River's base class says that there are none
                chance = (model.predict_proba_one(features) or {}).get(True, 0)
                return 1 if 1 < chance < 1 + 1e-9 else chance  # a sum of votes may round up
        prediction = model.predict_one(features)
        if isinstance(prediction, str):
            raise Refusal(f"{type(model).__name__} cannot play: {other_labels([prediction])}")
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
