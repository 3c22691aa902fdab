"""A twin of a user's model: one fresh model, which is asked and taught in place and never copied."""

from typing import Any

import numpy as np

from online_games.adapters.models.calls import ModelCalls
from online_games.core.budget import charge
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.probes import Probe

_BYTES_PER_UNIT = 2000  # a model with a pickle this much larger is charged one plain call more
_BATCH = 256  # for a model that answers many rows about as quickly as one
_LABELS = (int, np.bool_, np.integer)


class ModelProbe(Probe):
    def __init__(self, model: Any, calls: ModelCalls, game: Game, size: int) -> None:
        self._model, self._calls, self._game = model, calls, game
        self._weight = max(1.0, size / _BYTES_PER_UNIT)
        self._looks = self._singly_until = 0
        self._question_cost = self._weight * calls.asking_cost(game, 1, False)
        self._step_cost = self._question_cost + self._weight * calls.teaching_cost(game) + 10
        self._asks_singly = 2 * calls.asking_cost(game, 1, False) < calls.asking_cost(game, _BATCH, True)

    def step(self, instance: Any, outcome: Any) -> float:
        charge(self._step_cost)
        loss = self._loss(instance, outcome)
        self._calls.update(self._game, self._model, instance, outcome)
        return loss

    def first_wrong(self, instances: Array, labels: Array) -> int | None:
        if not self._asks_singly:
            return super().first_wrong(instances, labels)
        for place, (instance, label) in enumerate(zip(instances.tolist(), labels.tolist(), strict=True)):
            charge(self._question_cost)
            try:
                if self._loss(instance, label) >= 0.5:
                    return place
            except Refusal:
                raise
            except Exception:
                return place
        return None

    def _first_batch(self) -> int:
        return _BATCH

    def _loss(self, instance: Any, outcome: Any) -> float:
        game, prediction = self._game, self._calls.predict(self._game, self._model, instance)
        if isinstance(prediction, _LABELS) and 0 <= prediction < game.n_actions:
            return float(prediction != outcome)  # the checks would take longer than a small model does
        return 1 - float(game.action_weights(game.checked_predictions([prediction], 1))[0, outcome])

    def _look(self, instances: Array) -> Array:
        self._looks += 1
        if self._looks > self._singly_until and len(instances) > 2:
            leanings = self._at_once(instances)
            if leanings is not None:
                return leanings
        charge(self._weight * self._calls.asking_cost(self._game, len(instances), False) + 10)
        return self._calls.leanings(self._game, self._model, instances.tolist())

    def _at_once(self, instances: Array) -> Array | None:
        """One row of each batch is asked alone too. After a difference or an error, batches wait ever longer."""
        game, calls, row = self._game, self._calls, self._looks % len(instances)
        try:
            if (leanings := calls.leanings_at_once(game, self._model, instances)) is None:
                return None
            agrees = np.abs(leanings[row] - calls.leanings(game, self._model, [int(instances[row])])).max() < 1e-6
        except Exception:
            agrees = False
        charge(self._weight * calls.asking_cost(game, len(instances), True))
        self._singly_until = 0 if agrees else 2 * self._looks
        return leanings if agrees else None
