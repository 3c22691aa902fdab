"""Learners that are told only the loss of the arm that they drew. `played.outcomes` holds that loss."""

import math

import numpy as np

from online_games.core.io.specs import number_between
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.numeric.hedge import exponential_weights
from online_games.core.players import Cost
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.experts.players.roles import ExpertsLearner
from online_games.experts.rules import ExpertsGame

_TIE = 1e-12  # indices this close differ only by rounding


class _BanditLearner(ExpertsLearner):
    takes_signals, reads_position = True, False

    def why_unfit(self, game: ExpertsGame) -> str | None:
        return None if game.feedback == "bandit" else 'it needs feedback="bandit"'

    def search_cost(self, game: ExpertsGame) -> Cost:
        return Cost(30, game.n_experts / 40)


def with_estimate(estimates: Array, told: Round, arms: Array, exploration: float = 0) -> Array:
    """Each arm's importance-weighted estimate of its total loss after this round, less the least of them."""
    rows, after = np.arange(len(arms)), estimates.copy()
    after[rows, arms] += told.outcomes / (told.predictions[rows, arms] + exploration)
    return np.asarray(after - after.min(axis=1, keepdims=True))


class _Estimator(_BanditLearner):
    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        return (np.zeros((size, game.n_experts)),)

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        return (with_estimate(memory[0], played, game.actions_taken(played), self._exploration(game)),)

    def _exploration(self, game: ExpertsGame) -> float:
        return 0


class Exp3(_Estimator, built_in=True):
    """MWU on importance-weighted estimates, with η = √(2 ln d/(dT)) by default.

    Against an oblivious adversary, regret ≤ ln d/η + ηdT/2, which is √(2dT ln d) by default. That bound does not hold
    against an adaptive one.
    """

    def __init__(self, learning_rate: float | str = "default") -> None:
        self._given_rate = None if learning_rate == "default" else number_between("learning_rate", learning_rate, 0)

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return exponential_weights(memory[0], self._rate(game)), memory

    def regret_bound(self, game: ExpertsGame) -> float:
        return self._oblivious_bound(game) if game.oblivious else game.horizon

    def _oblivious_bound(self, game: ExpertsGame) -> float:
        d, rate = game.n_experts, self._rate(game)
        return math.log(d) / rate + rate * d * game.horizon / 2 if rate else game.horizon

    def _rate(self, game: ExpertsGame) -> float:
        d = game.n_experts
        return math.sqrt(2 * math.log(d) / (d * game.horizon)) if self._given_rate is None else self._given_rate


class Exp3IX(Exp3, built_in=True):
    """Exp3 with estimates loss/(p + η/2). Against either adversary, regret ≤ 2 ln d/η + ηdT (from Neu 2015)."""

    def regret_bound(self, game: ExpertsGame) -> float:
        return 2 * self._oblivious_bound(game)

    def _exploration(self, game: ExpertsGame) -> float:
        return self._rate(game) / 2


class TsallisINF(_Estimator, built_in=True):
    """Weights 4/(η(Lᵢ − x))² on Exp3's estimates L, with η = 2/√t and the x at which they sum to 1.

    Against an oblivious adversary, regret ≤ 4√(dT) + 1 (Zimmert and Seldin 2021).
    """

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return _tsallis_weights(memory[0] / math.sqrt(state.round + 1)), memory

    def regret_bound(self, game: ExpertsGame) -> float:
        return 4 * math.sqrt(game.n_experts * game.horizon) + 1 if game.oblivious else game.horizon


@compiled
def _tsallis_weights(gaps: Array) -> Array:
    """1/(lag + y)², with y from Newton's method. The total is convex in y, so from y = 1 it converges from below."""
    weights = np.empty(gaps.shape)
    for row in range(len(gaps)):
        offset, total = 1.0, 2.0
        while total > 1 + 1e-13:
            total = slope = 0.0
            for arm in range(gaps.shape[1]):
                root = 1 / (gaps[row, arm] + offset)
                weights[row, arm] = root * root
                total, slope = total + root * root, slope + 2 * root**3
            offset += (total - 1) / slope
        weights[row] /= total
    return weights


class _Averager(_BanditLearner):
    """Its memory is each arm's pulls and total loss. None of these learners has a guarantee against an adversary."""

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        return np.zeros((size, game.n_experts)), np.zeros((size, game.n_experts))

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        drawn = game.one_hot(game.actions_taken(played))
        return memory[0] + drawn, memory[1] + drawn * played.outcomes[:, None]


def _first_least(game: ExpertsGame, indices: Array) -> Array:
    return game.one_hot((indices <= indices.min(axis=1, keepdims=True) + _TIE).argmax(axis=1))


class UCB1(_Averager, built_in=True):
    """Tries each arm in order, and then takes the least mean loss less √(2 ln n/pulls), after n rounds told."""

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        pulls, rounds = np.maximum(memory[0], 1), np.maximum(memory[0].sum(axis=1, keepdims=True), 1)
        indices = memory[1] / pulls - np.sqrt(2 * np.log(rounds) / pulls)
        return _first_least(game, np.where(memory[0], indices, -np.inf)), memory


class EpsilonGreedy(_Averager, built_in=True):
    """Gives ε/d to every arm, and the rest to the least mean loss, which is 0 for an untried arm."""

    def __init__(self, epsilon: float = 0.1) -> None:
        self._epsilon = number_between("epsilon", epsilon, 0, 1)

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        leaders = _first_least(game, memory[1] / np.maximum(memory[0], 1))
        return (1 - self._epsilon) * leaders + self._epsilon / game.n_experts, memory


class Thompson(_Averager, built_in=True):
    """Draws from Beta(1 + losses, 1 + pulls − losses) for each arm, and takes the least. It states no probabilities."""

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.one_hot(rng.beta(1 + memory[1], 1 + memory[0] - memory[1]).argmin(axis=1)), memory

    def search_cost(self, game: ExpertsGame) -> Cost:
        return Cost(40, game.n_experts / 15)
