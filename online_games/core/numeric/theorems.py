"""Bounds that hold by theorem, for games and players beyond the reach of a search."""

import math
from functools import lru_cache

import numpy as np


def hedge_bound(n_experts: int, horizon: int, learning_rate: float) -> float:
    """Regret of exponential weights at a fixed rate: ln d/η + ηT/8."""
    if n_experts == 1:
        return 0.0
    return min(
        horizon, math.log(n_experts) / learning_rate + learning_rate * horizon / 8 if learning_rate else math.inf
    )


@lru_cache(maxsize=64)
def fair_coins_regret(n_experts: int, horizon: int) -> float:
    """E[max of d Binomial(T, ½)] - T/2: the expected regret that independent fair coins force on every learner."""
    # Totals further than 12 deviations from T/2 have a chance below 1e-32.
    reach = math.ceil(6 * math.sqrt(horizon))
    totals = np.arange(max(0, horizon // 2 - reach), min(horizon, horizon // 2 + reach) + 1)
    chances = np.concatenate([[1.0], ((horizon - totals[:-1]) / totals[1:]).cumprod()])
    at_most = chances.cumsum()
    above_all = 1 - (at_most / at_most[-1]) ** n_experts
    return float(totals[0] - horizon / 2 + above_all.sum())


def tuned_rate(log_experts: float, horizon: int) -> float:
    """The rate that minimises `hedge_bound`, to √(T ln d / 2)."""
    return math.sqrt(8 * log_experts / horizon)


@lru_cache(maxsize=2**16)
def binomial_tail(n: int, most: int) -> int:
    """C(n, ≤ most), which is 0 if `most` is negative."""
    return sum(math.comb(n, size) for size in range(min(n, most) + 1))


def binomial_weights_bound(n_hypotheses: int, noise: int) -> int:
    """The greatest q with 2^q ≤ |H|·C(q, ≤ k). For k = 0 it is ⌊log₂|H|⌋."""
    mistakes = 0
    while 2 ** (mistakes + 1) <= n_hypotheses * binomial_tail(mistakes + 1, noise):
        mistakes += 1
    return mistakes
