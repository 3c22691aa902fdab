"""The built-in learners of labelled data."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.orders.rules import OrderGame


class _RowLearner(Learner[OrderGame, Memory, Array], built_in=True):
    game_type = OrderGame
    ignores_round, reads_position = True, False


class Majority(_RowLearner, built_in=True):
    """Predicts the commonest class so far, or the first on a tie. There is no guarantee."""

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        return (np.zeros((size, game.n_outcomes)),)

    def act(self, game: OrderGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.one_hot(memory[0].argmax(axis=1)), memory

    def remember(self, game: OrderGame, state: State, played: Round, memory: Memory) -> Memory:
        return (memory[0] + game.one_hot(played.outcomes),)


class MulticlassPerceptron(_RowLearner, built_in=True):
    """Predicts the class k with the largest wₖ·(x, 1), on scaled features. A tie goes to the first.

    After a mistake it adds (x, 1) to the weights of the true class, and takes it from those of the class predicted.
    """

    def start(self, game: OrderGame, size: int, rng: Rng) -> Memory:
        return (np.zeros((size, game.n_outcomes, game.scaled.shape[1] + 1)),)

    def act(self, game: OrderGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        # Not a matrix product, whose rounding depends on the size of the batch.
        totals = (memory[0] * self._examples(game, instances)).sum(axis=2)
        return game.one_hot(totals.argmax(axis=1)), memory

    def logits_at(self, game: OrderGame, state: State, instances: Array, memory: Memory) -> Array:
        return np.asarray(self._examples(game, instances)[:, 0] @ memory[0].swapaxes(1, 2))

    def remember(self, game: OrderGame, state: State, played: Round, memory: Memory) -> Memory:
        errors = game.one_hot(played.outcomes) - played.predictions
        return (memory[0] + errors[:, :, None] * self._examples(game, np.asarray(played.instances)),)

    def _examples(self, game: OrderGame, instances: Array) -> Array:
        return np.column_stack([game.scaled[instances], np.ones(len(instances))])[:, None]
