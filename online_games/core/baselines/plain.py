"""The players that every game has."""

import numpy as np

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner
from online_games.core.rounds import Instances, Memory, Rng, State


class FirstAction(Learner, built_in=True):
    """Always takes action 0. It has no guarantee."""

    ignores_round, reads_position, obeys_feedback = True, False, True

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.first_action.repeat(len(state.position), axis=0), memory


class RandomMoves(Adversary, built_in=True):
    """Asks a legal instance and gives a legal outcome, each evenly at random."""

    def ask(self, game: Game, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return _one_of_each_row(game.instance_mask(state), rng), memory

    def answer(self, game: Game, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng) -> Array:
        return _one_of_each_row(game.outcome_mask(state, instances), rng)


class RandomContradictions(RandomMoves, built_in=True):
    """Asks at random, and gives the outcome that costs the learner most; a tie goes to the first."""

    def answer(self, game: Game, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng) -> Array:
        return game.contradiction(state, instances, predictions)


def _one_of_each_row(mask: Array, rng: Rng) -> Array:
    counts = mask.cumsum(axis=1)
    return np.asarray((counts > rng.random((len(mask), 1)) * counts[:, -1:]).argmax(axis=1))
