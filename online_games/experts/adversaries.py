"""Scripted adversaries of the experts game."""

import numpy as np

from online_games.core.arrays import Array
from online_games.core.compiling import compiled
from online_games.core.game import Rng, State
from online_games.core.players import Memory
from online_games.core.specs import number_between
from online_games.experts.game import ExpertsGame
from online_games.experts.roles import ExpertsAdversary


class Cover(ExpertsAdversary, built_in=True):
    """Gives loss 1 to the heaviest expert, the first on a tie. Forces regret T - ⌊T/d⌋ ≥ T/2 on a pure learner."""

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return game.one_hot(predictions.argmax(axis=1))


class Bernoulli(ExpertsAdversary, built_in=True):
    """Gives each expert loss 1 with probability p, independently."""

    def __init__(self, p: float = 0.5) -> None:
        self._probability = number_between("p", p, 0, 1)

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return (rng.random(predictions.shape) < self._probability).astype(float)


class Comb(ExpertsAdversary, built_in=True):
    """Ranks the experts by total loss, ties by index, and tosses a coin to give loss 1 to the odd or the even ranks.

    Its expected regret is the same against every learner, and is the minimax regret for two experts.
    """

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return _comb(state.position, rng.random(len(predictions)))


_MOST_RANKED_BY_COUNTING = 32  # below this, counting the experts ahead is faster than sorting


@compiled
def _comb(gaps: Array, coins: Array) -> Array:
    losses = np.empty_like(gaps)
    n_experts = gaps.shape[1]
    for row in range(len(gaps)):
        heads = int(coins[row] < 0.5)
        if n_experts > _MOST_RANKED_BY_COUNTING:
            for rank, expert in enumerate(np.argsort(gaps[row], kind="mergesort")):
                losses[row, expert] = (rank + heads) & 1
            continue
        for expert in range(n_experts):
            rank = 0
            for other in range(n_experts):
                rank += (gaps[row, other] < gaps[row, expert]) | (
                    (gaps[row, other] == gaps[row, expert]) & (other < expert)
                )
            losses[row, expert] = (rank + heads) & 1
    return losses
