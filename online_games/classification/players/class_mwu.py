"""Exponential weights over the hypotheses of a class, and over experts that run SOA on it."""

import math

import numpy as np

from online_games.classification.players.roles import FiniteLearner
from online_games.classification.rules import FiniteGame
from online_games.core.budget import BYTES_PER_UNIT, charge
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array, pack
from online_games.core.numeric.hedge import LearningRate, exponential_weights
from online_games.core.numeric.index import RowIndex, as_keys
from online_games.core.players import Cost, why_not_randomized
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.hypotheses.littlestone import littlestone_solver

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
        return tuple(_gaps_after(game, gaps, played) for gaps in memory)

    def search_cost(self, game: FiniteGame) -> Cost:
        return Cost(30, len(game.hypotheses) / 50)

    def guarantee(self, game: FiniteGame) -> float:
        regret = self._rate.regret_bound(len(game.hypotheses), game.horizon)
        if game.is_agnostic:
            return float(game.horizon) if game.mode == "pure" else regret
        return min(game.horizon, (regret + game.allowed_errors) * (2 if game.mode == "pure" else 1))


def _gaps_after(game: FiniteGame, gaps: Array, played: Round) -> Array:
    errors = gaps + (game.hypotheses.table.T[played.instances] != played.outcomes[:, None])
    return errors - errors.min(axis=1, keepdims=True)


class AgnosticSOA(FiniteLearner, built_in=True):
    """Tuned MWU over N = C(T, ≤ Ldim) experts, each of which runs SOA on its own predictions but flips a few of them.

    Regret ≤ √(T ln N/2) (Ben-David, Pál and Shalev-Shwartz 2009). The experts are never listed: those that have
    predicted alike so far share a version space, so each hypothesis carries its part of their weight. An expert that
    flips to an empty version space is dropped, which can only help. SOA's ties go to 0.
    """

    def why_unfit(self, game: FiniteGame) -> str | None:
        return why_not_randomized(game)

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Memory:
        """The points asked so far; and for each hypothesis, its expert's flips and its lag in errors."""
        rows, points = game.hypotheses.table.shape
        return np.zeros((size, points), bool), np.zeros((size, rows), np.int8), np.zeros((size, rows), np.int32)

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        asked, flips, gaps = memory
        numbers, distinct = RowIndex(-(-asked.shape[1] // 8) + 1).add(as_keys([instances, asked]))
        splits = [_split(game, asked[row], instances[row]) for row in distinct]
        flipped, sharers = (np.array(column)[numbers] for column in zip(*splits, strict=True))
        flips, asked = flips + flipped, asked.copy()
        asked[np.arange(len(asked)), instances] = True

        depth, later = littlestone_solver(game.hypotheses).dimension(), game.horizon - state.round - 1
        log_experts = np.array([math.log(theorems.binomial_tail(later, depth - used)) for used in range(depth + 1)])
        logits = log_experts[flips] - np.log(sharers) - theorems.tuned_rate(_log_experts(game), game.horizon) * gaps
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return (weights * game.hypotheses.table.T[instances]).sum(axis=1) / weights.sum(axis=1), (asked, flips, gaps)

    def remember(self, game: FiniteGame, state: State, played: Round, memory: Memory) -> Memory:
        asked, flips, gaps = memory
        return asked, flips, _gaps_after(game, gaps, played)

    def search_cost(self, game: FiniteGame) -> Cost:
        """The cost without that of `_split`, which charges for itself."""
        return Cost(100, len(game.hypotheses) / 25)

    def guarantee(self, game: FiniteGame) -> float:
        regret = math.sqrt(game.horizon * _log_experts(game) / 2)
        return min(game.horizon, regret + game.allowed_errors)


def _log_experts(game: FiniteGame) -> float:
    return math.log(theorems.binomial_tail(game.horizon, littlestone_solver(game.hypotheses).dimension()))


def _split(game: FiniteGame, asked: Array, point: int) -> tuple[Array, Array]:
    """For each hypothesis: whether it defies its expert's SOA at the point, and how many share that expert."""
    table = game.hypotheses.table
    keys = as_keys([table & asked])
    groups, firsts = RowIndex(keys.shape[1]).add(keys)
    charge(50 + table.size / 1000 + len(firsts) * (5 + len(table) / 4 / BYTES_PER_UNIT))
    spaces = np.concatenate([pack((groups == group)[None]) for group in range(len(firsts))])
    signs = littlestone_solver(game.hypotheses).larger_side(spaces, np.full(len(spaces), point))
    halves = 2 * groups + table[:, point]
    return table[:, point] != (signs > 0)[groups], np.bincount(halves)[halves]
