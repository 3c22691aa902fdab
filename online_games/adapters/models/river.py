"""Models with River's methods, called as River calls them. River is not imported."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from online_games.adapters.models.calls import (
    ROWS_TRIED,
    ModelCalls,
    on_trial,
    other_features,
    other_labels,
    why_not_these_columns,
)
from online_games.adapters.models.river_parts import foreign_features, holds_imputer, is_rivers, misnamed_features
from online_games.classification.rules import ClassificationGame
from online_games.core.budget import charge
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.io.frames import data_frame
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.experts.rules import ExpertsGame
from online_games.orders.rules import OrderGame

_FEWEST_AT_ONCE = 300  # a call for many rows costs about as much as this many calls for one


class RiverCalls(ModelCalls):
    """Features are a dict by name, labels are bools, and a model that has no answer yet predicts 0."""

    game_type: type[Game] = ClassificationGame

    def __init__(self, fresh: Callable[[], Any], game: Game) -> None:
        pass

    def why_unfit(self, game: Game, fresh: Callable[[], Any]) -> str | None:
        if not set(known := self._known_labels(game, fresh())) <= set(self._labels(game)):
            return other_labels(known, game)
        keys = game.data.feature_keys if isinstance(game, OrderGame) else game.feature_names
        if names := foreign_features(fresh(), keys):
            return other_features(names, game)
        return None

    def predict(self, game: Game, model: Any, instance: Any) -> Any:
        features = self._features(game, instance)
        charge(calls=1)
        if game.mode != "pure" and hasattr(model, "predict_proba_one"):
            with contextlib.suppress(NotImplementedError):  # River's base class raises it for "no probabilities"
                return self._from_chances(game, model.predict_proba_one(features) or {})
        return self._from_label(game, model, model.predict_one(features))

    def update(self, game: Game, model: Any, instance: Any, outcome: Any) -> Any:
        return model.learn_one(self._features(game, instance), self._labels(game)[outcome])

    def leanings(self, game: Game, model: Any, instances: list[Any]) -> Array:
        if hasattr(model, "predict_proba_one"):
            charge(calls=len(instances))
            try:
                return _table(list(map(model.predict_proba_one, self._each(game, instances))), self._labels(game))
            except NotImplementedError:
                pass
        return super().leanings(game, model, instances)

    def asking_cost(self, game: Game, count: int, at_once: bool) -> float:
        return super().asking_cost(game, _FEWEST_AT_ONCE if at_once else count, False)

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
        try:
            ask = model.predict_proba_one
            charge(calls=1)
            known = list(answer := ask(self._any_features(game)))
        except Exception:  # the game will report a failure, with its sequence
            return []
        if isinstance(answer, tuple):
            raise Refusal(
                f"{type(model).__name__} cannot play: it is an active learner, which chooses the labels that it gets, "
                "and here every label is shown. Pass the classifier inside it"
            )
        return known

    def _any_features(self, game: Game) -> dict[Any, Any]:
        return dict.fromkeys(game.feature_names, 0.0)

    def _features(self, game: Any, instance: Any) -> dict[str, Any]:
        return dict(zip(game.feature_names, game.features(instance).tolist(), strict=True))

    def _each(self, game: Any, instances: list[Any]) -> Iterator[dict[str, Any]]:
        return (self._features(game, each) for each in instances)


class RiverRowCalls(RiverCalls):
    """Features are the data's own dicts. Two classes are False and True, unless the model can take the user's."""

    game_type = OrderGame

    def __init__(self, fresh: Callable[[], Any], game: OrderGame) -> None:
        self._imputes = holds_imputer(model := fresh())
        self._error_on_bools: Exception | None = None
        self._has_own_labels = game.n_outcomes > 2 or self._takes_own_labels(model, fresh, game)

    def _takes_own_labels(self, model: Any, fresh: Callable[[], Any], game: OrderGame) -> bool:
        """Whether the model gets the user's two labels: River's own are tried with them, and others must know them."""
        if is_rivers(model):
            is_multiclass = getattr(model, "_multiclass", False)
            if game.data.classes == (0, 1):  # they are equal to bools, so there is nothing to try
                return is_multiclass
            # A binary model may take other numbers for 0 and 1 without an error, so it tries bools first.
            prefers_own = is_multiclass or isinstance(game.data.classes[0], str)
            errors = {}
            for are_own in (prefers_own, not prefers_own):
                self._has_own_labels = are_own
                named, errors[are_own] = self._tried(game, fresh())
                is_binary = are_own and any(map(_is_bool, named))  # True is equal to the label 1
                if not errors[are_own] and not is_binary and set(named) <= set(self._labels(game)):
                    return are_own
            self._error_on_bools = errors[False]
        known = self._known_labels(game, model)
        return not all(map(_is_bool, known)) and set(known) <= set(game.data.classes)

    def why_unfit(self, game: Any, fresh: Callable[[], Any]) -> str | None:
        model = fresh()
        if game.n_outcomes > 2:
            may_be_binary = is_rivers(model) and not getattr(model, "_multiclass", False)
            if any(map(_is_bool, self._tried(game, model)[0] if may_be_binary else self._known_labels(game, model))):
                return f"it knows two classes, and the data has {game.n_outcomes}; wrap it in `OneVsRestClassifier`"
        if isinstance(error := self._error_on_bools, KeyError) and any(map(_is_bool, error.args)):
            return f"it must be given the labels False and True, and its settings do not name {error}"
        if names := misnamed_features(model, game.data.feature_keys):
            return f"it names the features {names[:8]}, and the data's keys are {list(game.data.feature_keys[:8])}"
        return super().why_unfit(game, fresh) or why_not_these_columns(self, game, fresh)

    def _tried(self, game: OrderGame, model: Any) -> tuple[list[Any], Exception | None]:
        """The labels that the model gives before and after it learns the opening rows, and any error that it raised."""
        named = self._known_labels(game, model)
        firsts = np.unique(game.data.labels, return_index=True)[1][:3].tolist()
        try:
            with on_trial(model):
                for rows in ([], sorted({*range(min(game.horizon, ROWS_TRIED)), *firsts})):
                    for row in rows:
                        self.update(game, model, row, game.data.labels[row])
                    charge(calls=1)
                    named += {model.predict_one(self._features(game, 0))} - {None}
        except Exception as error:
            return named, error
        return named, None

    def leanings_at_once(self, game: Any, model: Any, instances: Array) -> Array | None:
        if len(instances) <= _FEWEST_AT_ONCE or not hasattr(model, "predict_proba_many"):
            return None
        if game.data.text_columns or game.data.missing_columns or game.data.is_sparse:
            return None
        charge(calls=len(instances))
        answers = model.predict_proba_many(data_frame(game.matrix[instances], game.data.feature_keys))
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

    def _any_features(self, game: Game) -> dict[Any, Any]:
        return self._features(game, 0)

    def _features(self, game: Any, instance: Any) -> dict[Any, Any]:
        """River's imputers fill in only a None, so they get one for an empty cell of a table."""
        row = game.data.rows[instance]
        return dict.fromkeys(game.data.feature_keys) | row if self._imputes and game.data.has_empty_cells else dict(row)

    def _each(self, game: Any, instances: list[Any]) -> Iterator[dict[str, Any]]:
        if self._imputes:
            return super()._each(game, instances)
        return map(dict.copy, map(game.data.rows.__getitem__, instances))


class PolicyCalls(ModelCalls):
    """A bandit policy chooses an arm, numbered from 0, by `pull`. `update` tells it the reward, which is 1 − loss."""

    game_type, takes_signals = ExpertsGame, True

    def why_unfit(self, game: Any, fresh: Callable[[], Any]) -> str | None:
        if any(base.__name__ == "ContextualPolicy" for base in type(fresh()).__mro__):
            return "it needs a context in each round, and this game has none"
        return None if game.feedback == "bandit" else 'it needs feedback="bandit"'

    def predict(self, game: Game, model: Any, instance: None) -> Any:
        charge(calls=1)
        return model.pull(list(range(game.n_actions)))

    def update(self, game: Game, model: Any, instance: None, outcome: tuple[int, float]) -> Any:
        arm, loss = outcome
        return model.update(arm, 1 - loss)


def _is_bool(label: Any) -> bool:
    return isinstance(label, bool | np.bool_)


def _table(answers: list[dict[Any, float]], labels: tuple[Any, ...]) -> Array:
    """[answers, labels]. River gives a tie to the first key of the dict, so that key's chance is raised a little."""
    try:
        chances = np.fromiter(chain.from_iterable(map(itemgetter(*labels), answers)), float, len(answers) * len(labels))
    except (KeyError, TypeError):  # the model has not seen every label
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
