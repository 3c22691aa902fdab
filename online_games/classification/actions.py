"""The actions of both seats of the classification game."""

from fractions import Fraction
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.classification.labels import contradiction, follow_intents
from online_games.classification.observations.real import place_in_gaps
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.game import G
from online_games.core.numeric.arrays import Array, objects
from online_games.core.numeric.projections import all_finite, onto_unit_cube
from online_games.core.rounds import State
from online_games.core.spaces.actions import AdversaryActions, LearnerActions, action_box, read_box, read_indices
from online_games.core.spaces.turns import Turns
from online_games.hypotheses.line import LineClass, LineRegion

_ONE = np.array(1, np.int64)  # NumPy is slow to convert a Python integer
_PLACES = 2**16  # on the line; a finer grid would only make the exact points longer


class LabelActions(LearnerActions[ClassificationGame]):
    """The label, in pure mode."""

    def __init__(self, game: ClassificationGame) -> None:
        super().__init__(game)
        self.space = spaces.Discrete(2)

    def decode(self, actions: Any, size: int) -> Array:
        return read_indices(actions, (size,), 2).astype(float)

    def encode(self, predictions: Array) -> Array:
        return predictions.astype(np.int64)


class ProbabilityActions(LearnerActions[ClassificationGame]):
    """The probability of label 1, which is clipped."""

    def __init__(self, game: ClassificationGame) -> None:
        super().__init__(game)
        self.space = action_box(1)

    def decode(self, actions: Any, size: int) -> Array:
        return read_box(actions, (size, 1), onto_unit_cube).ravel()

    def encode(self, predictions: Array) -> Array:
        return predictions[:, None].astype(np.float32)


class _IntentActions(AdversaryActions[G, Array]):
    def outcomes(self, state: State, instances: Any, intents: Array, predictions: Array) -> Array:
        labels = intents.copy()
        follow_intents(labels, predictions)
        return labels


class PointActions(_IntentActions[FiniteGame]):
    """2·x + c asks point x, and then contradicts the prediction (c = 1) or confirms it (c = 0)."""

    reports_mask = True

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game)
        self._count = 2 * game.hypotheses.n_points
        self.space, self.choices = spaces.Discrete(self._count), np.arange(self._count, dtype=np.int64)

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        indices = read_indices(actions, (len(state.position),), self._count)
        return indices >> _ONE, indices

    def encode(self, state: State, instances: Array, predictions: Array, outcomes: Array) -> Array:
        return 2 * instances + (outcomes == contradiction(predictions))

    def masks(self, state: State) -> Array:
        """Both intents give a settled point the same label, so only contradiction is left in."""
        if self.game.is_agnostic:
            return super().masks(state)
        positions = self.game.positions
        return positions.votes.masks(positions.alive(state.position))


class RealPointActions(_IntentActions[RealGame]):
    """The point, then an entry that contradicts if it is above 0.

    On the line the point is its place in the stretches in dispute, from -1 to 1. Elsewhere it is its coordinates.
    """

    choices = np.linspace(-1, 1, 9, dtype=np.float32)

    def __init__(self, game: RealGame) -> None:
        super().__init__(game)
        self._on_line = isinstance(game.hypotheses, LineClass)
        self.space = action_box(game.hypotheses.dimensions + 1)

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        values = read_box(actions, (len(state.position), self.game.hypotheses.dimensions + 1), all_finite).clip(-1, 1)
        if self._on_line:
            points = objects(map(_point_at, state.position, values[:, 0]))
        else:
            points = objects(map(self.game.hypotheses.point, values[:, :-1].astype(np.float32)))
        return points, (values[:, -1] > 0).astype(np.int64)

    def encode(self, state: State, instances: Array, predictions: Array, outcomes: Array) -> Array:
        if self._on_line:
            points = np.array(list(map(place_in_gaps, state.position, instances))) * 2 - 1
        else:
            points = np.array(list(instances), float).clip(-1, 1)
        return np.column_stack([points, np.where(outcomes == contradiction(predictions), 1, -1)]).astype(np.float32)


class RealTurns(Turns):
    """The adversary asks the point as in its Gymnasium env, and then gives label 1 if its first entry is above 0."""

    def __init__(self, game: RealGame) -> None:
        super().__init__(game)
        self._actions, self._dimensions = RealPointActions(game), game.hypotheses.dimensions
        self.action_space = action_box(self._dimensions)

    def read(self, action: Any, state: State) -> tuple[Array, Array]:
        values = read_box((action,), (1, self._dimensions), all_finite)
        return self._actions.decode(np.column_stack([values, values[:, 0]]), state)


def _point_at(region: LineRegion, entry: float) -> Fraction:
    gaps = region.gaps
    place = Fraction(round((entry + 1) / 2 * _PLACES), _PLACES) * len(gaps)
    number = min(int(place), len(gaps) - 1)
    low, high = gaps[number]
    return low + (place - number) * (high - low)
