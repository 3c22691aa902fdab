"""The learners and the scripted adversaries of real-valued classes. All work in exact arithmetic."""

from fractions import Fraction

import numpy as np

from online_games.classification.players.roles import RealAdversary, RealLearner
from online_games.classification.rules import RealGame
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.hypotheses.halfspaces import dot
from online_games.hypotheses.real import coordinates


class RealConsistent(RealLearner, built_in=True):
    """Predicts with one hypothesis that agrees with every label so far. It can err in every round."""

    def act(self, game: RealGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        pairs = zip(state.position, instances, strict=True)
        return np.array([region.witness(point) for region, point in pairs], float), memory

    def search_cost(self, game: RealGame) -> Cost:
        return Cost(10, 10 * (game.hypotheses.dimensions + 1))


class RealPerceptron(RealLearner, built_in=True):
    """Predicts 1 if w·(x, 1) > 0, and adds ±(x, 1) to w after a mistake. At most (R/γ)² mistakes under a margin γ."""

    def start(self, game: RealGame, size: int, rng: Rng) -> Memory:
        return (objects([(Fraction(0),) * (game.hypotheses.dimensions + 1)] * size),)

    def act(self, game: RealGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        pairs = zip(memory[0], instances, strict=True)
        return np.array([dot(weights, (*coordinates(point), 1)) > 0 for weights, point in pairs], float), memory

    def remember(self, game: RealGame, state: State, played: Round, memory: Memory) -> Memory:
        assert played.instances is not None
        rows = zip(memory[0], played.instances, played.outcomes - played.predictions, strict=True)
        return (
            objects(
                tuple(w + int(error) * x for w, x in zip(weights, (*coordinates(point), Fraction(1)), strict=True))
                for weights, point, error in rows
            ),
        )

    def search_cost(self, game: RealGame) -> Cost:
        return Cost(10, 15 * (game.hypotheses.dimensions + 1))

    def guarantee(self, game: RealGame) -> float:
        return game.perceptron_bound


class RealContrarian(RealAdversary, built_in=True):
    """Asks random points, and contradicts the prediction whenever the class allows it."""

    def ask(self, game: RealGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return objects(game.hypotheses.random_point(rng) for _ in state.position), memory


class RealRandomTarget(RealContrarian, built_in=True):
    """Asks random points, and labels them by a hidden hypothesis that is drawn for each game."""

    def start(self, game: RealGame, size: int, rng: Rng) -> Memory:
        return (objects(game.hypotheses.random_hypothesis(rng) for _ in range(size)),)

    def answer(
        self, game: RealGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return np.array([target(point) for target, point in zip(memory[0], instances, strict=True)], np.int64)


class Bisection(RealAdversary, built_in=True):
    """Asks the middle of the region in dispute, and contradicts. Forces a mistake in every round, margins aside."""

    def ask(self, game: RealGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return objects(region.midpoint() for region in state.position), memory
