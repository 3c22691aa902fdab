"""Linear learners on the features of a finite class. They see only the examples, and change only when they err."""

import math

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.players import Learner
from online_games.core.rounds import Memory, Rng, Round, State


class _Linear(Learner[FiniteGame, Memory, Array], built_in=True):
    game_type = FiniteGame
    ignores_round = is_conservative = True
    reads_position = False

    def why_unfit(self, game: FiniteGame) -> str | None:
        try:
            return self._why_not_on(game.hypotheses.features)
        except InputError as error:  # too many points for one-hot features
            return str(error)

    def _why_not_on(self, features: Array) -> str | None:
        return None


class Perceptron(_Linear, built_in=True):
    """Starts at w = 0, predicts 1 if w·(x, 1) > 0, and adds ±(x, 1) to w after a mistake. A tie goes to 0.

    Mistakes can be forced for ever unless each hypothesis is a halfspace of the features.
    """

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Memory:
        return (np.zeros((size, game.hypotheses.features.shape[1] + 1)),)

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return _above_zero(memory[0], game.hypotheses.features, instances), memory

    def act_everywhere(self, game: FiniteGame, state: State, memory: Memory) -> Array:
        predictions = np.empty((len(memory[0]), game.hypotheses.n_points), np.float32)
        _above_zero_everywhere(memory[0], np.ascontiguousarray(game.hypotheses.features.T), predictions)
        return predictions

    def remember(self, game: FiniteGame, state: State, played: Round, memory: Memory) -> Memory:
        weights, errors = memory[0].copy(), played.outcomes - played.predictions
        weights[:, :-1] += errors[:, None] * game.hypotheses.features[played.instances]
        weights[:, -1] += errors
        return (weights,)


class Winnow(_Linear, built_in=True):
    """On n features of 0 and 1: starts at w = 1, and predicts 1 if w·x ≥ n, so a tie goes to 1.

    After a mistake it doubles or halves the weights of the features that are set. On disjunctions of k of them it makes
    O(k log n) mistakes (Littlestone 1988). Its memory is log₂ w, which cannot underflow.
    """

    def _why_not_on(self, features: Array) -> str | None:
        return None if ((features == 0) | (features == 1)).all() else "it needs features that are all 0 or 1"

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Memory:
        return (np.zeros((size, game.hypotheses.features.shape[1]), np.int32),)

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return _reaches_threshold(memory[0], game.hypotheses.features, instances), memory

    def remember(self, game: FiniteGame, state: State, played: Round, memory: Memory) -> Memory:
        errors = played.outcomes - played.predictions
        return (memory[0] + (errors[:, None] * game.hypotheses.features[played.instances]).astype(np.int32),)


# These loops sum in a fixed order, so that a prediction never depends on the size of its batch.


@compiled
def _above_zero(weights: Array, features: Array, instances: Array) -> Array:
    predictions = np.empty(len(weights))
    for row in range(len(weights)):
        total = 0.0
        for column in range(features.shape[1]):
            total += weights[row, column] * features[instances[row], column]
        predictions[row] = total + weights[row, -1] > 0
    return predictions


@compiled
def _above_zero_everywhere(weights: Array, columns: Array, predictions: Array) -> None:
    totals = np.empty(columns.shape[1])
    for row in range(len(weights)):
        totals[:] = 0.0
        for column in range(len(columns)):
            weight = weights[row, column]
            for point in range(len(totals)):  # innermost, so that it is vectorised
                totals[point] += weight * columns[column, point]
        bias = weights[row, -1]
        for point in range(len(totals)):
            predictions[row, point] = totals[point] + bias > 0


@compiled
def _reaches_threshold(exponents: Array, features: Array, instances: Array) -> Array:
    predictions = np.empty(len(exponents))
    for row in range(len(exponents)):
        total = 0.0
        for column in range(features.shape[1]):
            if features[instances[row], column]:
                total += math.ldexp(1.0, exponents[row, column])
        predictions[row] = total >= features.shape[1]
    return predictions
