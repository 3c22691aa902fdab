"""Exponential weights and their learning rates, which both games use."""

import math

import numpy as np

from online_games.core.errors import unknown
from online_games.core.io.specs import number_between
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled

_NAMED_RATES = ("default", "tuned", "anytime")


@compiled
def exponential_weights(lags: Array, learning_rate: float) -> Array:
    """p ∝ exp(-η·lag). The leader's lag is 0, so the total never underflows."""
    weights = np.ones(lags.shape)
    exponents, places, count = np.empty(lags.size + 1), np.empty(lags.size + 1, np.uint64), 0
    for place, lag in enumerate(lags.flat):  # listed first, since a branch on each lag would be mispredicted
        exponents[count], places[count] = -learning_rate * lag, place
        count += lag != 0
    flat = weights.reshape(-1)
    for number in range(count):
        flat[places[number]] = math.exp(exponents[number])
    for row in range(len(lags)):
        total = 0.0
        for expert in range(lags.shape[1]):
            total += weights[row, expert]
        for expert in range(lags.shape[1]):
            weights[row, expert] /= total
    return weights


class LearningRate:
    """A number, or the name of a rule for one."""

    def __init__(self, learning_rate: float | str) -> None:
        if isinstance(learning_rate, str) and learning_rate not in _NAMED_RATES:
            raise unknown("learning_rate (a number, or a name)", learning_rate, _NAMED_RATES)
        self._rate = (
            learning_rate if isinstance(learning_rate, str) else number_between("learning_rate", learning_rate, 0)
        )
        self.is_constant = learning_rate != "anytime"

    def at(self, n_experts: int, horizon: int, round: int) -> float:
        if self._rate == "default":
            return math.sqrt(2 * math.log(n_experts) / horizon)
        if self._rate == "anytime":
            return 2 * math.sqrt(math.log(n_experts) / (round + 1))
        return theorems.tuned_rate(math.log(n_experts), horizon) if self._rate == "tuned" else float(self._rate)

    def regret_bound(self, n_experts: int, horizon: int) -> float:
        if self._rate == "anytime":
            return min(horizon, math.sqrt(horizon * math.log(n_experts)))
        return theorems.hedge_bound(n_experts, horizon, self.at(n_experts, horizon, 0))
