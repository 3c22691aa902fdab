"""Models with River's methods, called as River calls them. River is not imported."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from online_games.adapters.models.calls import ModelCalls, other_features, other_labels, why_not_these_columns
from online_games.classification.rules import ClassificationGame
from online_games.core.budget.calls import count_calls
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.inspection.reachable import PLAIN, is_mapping, package_of, parts
from online_games.core.io.frames import data_frame
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.orders.rules import OrderGame

_FEWEST_AT_ONCE = 300  # a call for many rows costs about as much as this many calls for one


class RiverCalls(ModelCalls):
    """Features are a dict by name, labels are bools, and a model that has no answer yet predicts 0."""

    game_type: type[Game] = ClassificationGame

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        if not set(known := self._known_labels(game, fresh())) <= set(self._labels(game)):
            return other_labels(known, game)
        if names := _foreign_features(fresh(), game.feature_names):
            return other_features(names, game)
        return None

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        features = self._features(game, instance)
        count_calls(1)
        if game.mode != "pure" and hasattr(model, "predict_proba_one"):
            with contextlib.suppress(NotImplementedError):  # as River's base class says that there are none
                return self._from_chances(game, model.predict_proba_one(features) or {})
        return self._from_label(game, model, model.predict_one(features))

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        return model.learn_one(self._features(game, instance), self._labels(game)[outcome])

    def leanings(self, game: Game, model: Any, instances: list[Any]) -> Array:
        if hasattr(model, "predict_proba_one"):
            count_calls(len(instances))
            try:
                return _table(list(map(model.predict_proba_one, self._each(game, instances))), self._labels(game))
            except NotImplementedError:
                pass
        return super().leanings(game, model, instances)

    def asking_cost(self, game: Game, count: int, at_once: bool) -> float:
        each = 8 + len(game.feature_names)
        return _FEWEST_AT_ONCE * each if at_once else count * each

    def _from_chances(self, game: Game, chances: dict[Any, float]) -> Any:
        chance = chances.get(True, 0)
        return 1 if 1 < chance < 1 + 1e-9 else chance  # a sum of votes may round up

    def _from_label(self, game: Game, model: Any, label: Any) -> Any:
        if isinstance(label, str):
            raise Refusal(f"{type(model).__name__} cannot play: {other_labels([label], game)}")
        return 0 if label is None else label

    def _labels(self, game: Game) -> tuple[Any, ...]:
        """What the model calls each outcome."""
        return False, True

    def _known_labels(self, game: Game, model: Any) -> list[Any]:
        with contextlib.suppress(Exception):  # the game will report a failure, with its sequence
            ask = model.predict_proba_one
            count_calls(1)
            return list(ask(dict.fromkeys(game.feature_names, 0.0)))
        return []

    def _features(self, game: Any, instance: Any) -> dict[str, Any]:
        return dict(zip(game.feature_names, game.features(instance).tolist(), strict=True))

    def _each(self, game: Any, instances: list[Any]) -> Iterator[dict[str, Any]]:
        return (self._features(game, each) for each in instances)


class RiverRowCalls(RiverCalls):
    """A missing value is left out of the dict. Two classes are False and True, unless the model knows them by name."""

    game_type = OrderGame

    def __init__(self, model: Any, game: OrderGame) -> None:
        known = self._known_labels(game, model)
        self._has_own_labels = any(not isinstance(label, bool | np.bool_) for label in known) and set(known) <= set(
            game.data.classes
        )

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        if game.n_outcomes > 2 and [*map(type, self._known_labels(game, fresh()))] == [bool, bool]:
            return f"it knows two classes, and the data has {game.n_outcomes}; wrap it in `OneVsRestClassifier`"
        return super().why_unfit(game, fresh) or why_not_these_columns(self, game, fresh)

    def leanings_at_once(self, game: Any, model: Any, instances: Array) -> Array | None:
        if len(instances) <= _FEWEST_AT_ONCE or not hasattr(model, "predict_proba_many"):
            return None
        if game.data.text_columns or game.data.missing_columns or game.data.is_sparse:
            return None
        count_calls(len(instances))
        answers = model.predict_proba_many(data_frame(game.matrix[instances], game.feature_names))
        places = list(map(list(answers.columns).index, self._labels(game)))
        return np.asarray(answers.to_numpy(float)[:, places])

    def _from_chances(self, game: Game, chances: dict[Any, float]) -> Any:
        return [min(chances.get(label, 0), 1) for label in self._labels(game)] if any(chances.values()) else None

    def _from_label(self, game: Game, model: Any, label: Any) -> Any:
        if label is None:
            return None
        if label not in (labels := self._labels(game)):
            raise Refusal(f"{type(model).__name__} cannot play: {other_labels([label], game)}")
        action = labels.index(label)
        return action if game.mode == "pure" else np.eye(game.n_actions)[action].tolist()

    def _labels(self, game: Any) -> tuple[Any, ...]:
        classes: tuple[Any, ...] = game.data.classes
        return (False, True) if len(classes) == 2 and not self._has_own_labels else classes

    def _known_labels(self, game: Game, model: Any) -> list[Any]:
        with contextlib.suppress(Exception):
            ask = model.predict_proba_one
            count_calls(1)
            return list(ask(self._features(game, 0)))
        return []

    def _features(self, game: Any, instance: Any) -> dict[str, Any]:
        return dict(game.data.rows[instance])

    def _each(self, game: Any, instances: list[Any]) -> Iterator[dict[str, Any]]:
        return map(dict.copy, map(game.data.rows.__getitem__, instances))


def _table(answers: list[dict[Any, float]], labels: tuple[Any, ...]) -> Array:
    """[answers, labels]. River gives a tie to the first key of the dict, so that key's chance is raised a little."""
    try:
        chances = np.fromiter(chain.from_iterable(map(itemgetter(*labels), answers)), float, len(answers) * len(labels))
    except (KeyError, TypeError):  # it has not seen every label
        chances = np.array([(answer or {}).get(label, 0) for answer in answers for label in labels], float)
    table, row = chances.reshape(len(answers), -1), -1
    while (row := _next_tie(table, row + 1)) >= 0:
        table[row, labels.index(max(answers[row], key=answers[row].__getitem__))] *= 1 + 1e-12
    return table


@compiled
def _next_tie(table: Array, first: int) -> int:
    """The next row whose highest chance stands twice, or -1."""
    for row in range(first, len(table)):
        highest, is_tied = 0.0, False
        for label in range(table.shape[1]):
            if table[row, label] >= highest:
                highest, is_tied = table[row, label], table[row, label] == highest > 0
        if is_tied:
            return row
    return -1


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
