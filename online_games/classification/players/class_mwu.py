"""Exponential weights over the hypotheses of a class."""

import numpy as np

from online_games.classification.players.roles import FiniteLearner
from online_games.classification.rules import FiniteGame
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.hedge import LearningRate, exponential_weights
from online_games.core.players import Cost
from online_games.core.rounds import Memory, Rng, Round, State

_TIE = 1e-9  # shares of the vote this close differ only by rounding


class ClassMWU(FiniteLearner, built_in=True):
    """MWU with the hypotheses as its experts, and the same rates and bounds. It predicts their weighted vote.

    In pure mode the vote is rounded, with ties to 0, which at most doubles the loss.
    """

    def __init__(self, learning_rate: float | str = "default") -> None:
        self._rate = LearningRate(learning_rate)
        self.ignores_round = self._rate.is_constant

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Memory:
        # Only the agnostic game's position goes on counting a hypothesis's errors however many they are.
        return () if game.is_agnostic else (np.zeros((size, len(game.hypotheses)), np.int32),)

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        rate = self._rate.at(len(game.hypotheses), game.horizon, state.round)
        weights = exponential_weights(memory[0] if memory else state.position, rate)
        vote = np.minimum((weights * game.hypotheses.table.T[instances]).sum(axis=1), 1)
        return (vote > 0.5 + _TIE).astype(float) if game.mode == "pure" else vote, memory

    def remember(self, game: FiniteGame, state: State, played: Round, memory: Memory) -> Memory:
        return tuple(gaps_after(game, gaps, played) for gaps in memory)

    def search_cost(self, game: FiniteGame) -> Cost:
        return Cost(30, len(game.hypotheses) / 50)

    def guarantee(self, game: FiniteGame) -> float:
        regret = self._rate.regret_bound(len(game.hypotheses), game.horizon)
        if game.is_agnostic:
            return float(game.horizon) if game.mode == "pure" else regret
        return min(game.horizon, (regret + game.allowed_errors) * (2 if game.mode == "pure" else 1))


def gaps_after(game: FiniteGame, gaps: Array, played: Round) -> Array:
    errors = gaps + (game.hypotheses.table.T[played.instances] != played.outcomes[:, None])
    return errors - errors.min(axis=1, keepdims=True)
