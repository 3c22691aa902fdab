"""Rounds of an order as files, frames and text. Frames and text show the labels as the user wrote them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from online_games.core.numeric.arrays import Array, objects
from online_games.core.records.notation import Notation, numbers_text
from online_games.core.records.summaries import Summary, mistakes_by
from online_games.core.rounds import Round, State
from online_games.orders.rules import EMPTY, OrderGame

_MOST_ROWS_LISTED = 20


class OrderNotation(Notation[OrderGame]):
    outcome_key = "labels"

    def arrays(self, rounds: Round) -> dict[str, Any]:
        """In pure mode, a prediction of -1 is no answer."""
        arrays = super().arrays(rounds)
        if self.game.mode == "pure":
            arrays["predictions"] = np.where(rounds.predictions.any(axis=1), arrays["predictions"], -1)
        return arrays

    def stored(self, rounds: Round) -> dict[str, Any]:
        stored = super().stored(rounds)
        answers = zip(stored["predictions"], map(any, rounds.predictions), strict=True)
        return stored | {"predictions": [prediction if is_given else None for prediction, is_given in answers]}

    def frame_columns(self, rounds: Round) -> dict[str, Array]:
        data, rows = self.game.data, rounds.instances
        columns = {"instance": np.asarray(rows), "prediction": self._predicted(rounds)}
        columns["label"] = self.action_names(rounds.outcomes)
        if self.game.mode != "pure":
            columns |= {f"p({label})": rounds.predictions[:, k] for k, label in enumerate(data.classes)}
        return columns

    def feature_columns(self, rounds: Round) -> dict[str, Array]:
        named = zip(self.game.data.feature_names, self.game.data.feature_columns, strict=True)
        return {name: values[rounds.instances] for name, values in named}

    def summary(self, rounds: Round) -> Summary:
        """The mistakes by label, since no row comes twice."""

        def describe(shown: Array) -> dict[str, list[str]]:
            return {"label": list(map(str, self.action_names(rounds.outcomes[shown])))}

        return mistakes_by("label", rounds.outcomes, self.game.learner_loss(rounds), describe)

    def text_columns(self, rounds: Round, shown: Sequence[int]) -> dict[str, list[str]]:
        rounds = rounds.take(np.array(shown))
        if self.game.mode == "pure":
            predictions = ["(none)" if label is None else str(label) for label in self._predicted(rounds)]
        else:
            predictions = list(map(numbers_text, rounds.predictions))
        labels = [str(self.game.data.classes[label]) for label in rounds.outcomes]
        return {"row": list(map(str, np.asarray(rounds.instances))), "prediction": predictions, "label": labels}

    def action_names(self, actions: Array) -> Array:
        return np.asarray(objects(self.game.data.classes)[actions])

    def position_text(self, state: State) -> str:
        rows = sorted(set(self.game.on_offer(state.position)[0].tolist()) - {EMPTY})
        more = " …" if len(rows) > _MOST_ROWS_LISTED else ""
        return f"rows on offer: {' '.join(map(str, rows[:_MOST_ROWS_LISTED])) or 'none'}{more}"

    def _predicted(self, rounds: Round) -> Array:
        """The likeliest class, or None for no answer."""
        chosen = np.where(rounds.predictions.any(axis=1), rounds.predictions.argmax(axis=1), -1)
        return np.asarray(objects([*self.game.data.classes, None])[chosen])
