"""Bounds that hold by theorem, for games and players beyond the reach of a search."""

import math
from functools import lru_cache

from online_games.core.players import AnyGame


def hedge_bound(n_experts: int, horizon: int, learning_rate: float) -> float:
    """Regret of exponential weights at a fixed rate: ln d/η + ηT/8."""
    if n_experts == 1:
        return 0.0
    return min(
        horizon, math.log(n_experts) / learning_rate + learning_rate * horizon / 8 if learning_rate else math.inf
    )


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


def perceptron_bound(game: AnyGame) -> float:
    """(R/γ)², where R² = p + 1 bounds ‖(x, 1)‖² on the cube."""
    margin = game.hypotheses.margin
    return float(min(game.horizon, (game.hypotheses.dimensions + 1) // margin**2) if margin else game.horizon)


def value_bounds(game: AnyGame) -> tuple[float, float]:
    """Bounds on the game's minimax value, with no search at all."""
    horizon = game.horizon
    if game.kind == "experts":
        if game.mode == "pure" or game.n_experts == 1:
            value = horizon - horizon // game.n_experts
            return value, value
        # More experts are no easier than two, whose regret is at least √(T/8) by Khintchine's inequality.
        return math.sqrt(horizon / 8), min(horizon, math.sqrt(horizon * math.log(game.n_experts) / 2))
    per_round = 1 if game.mode == "pure" else 0.5  # what a coin loses, and what a disputed point costs anyone
    if game.is_real:
        most = min(per_round * horizon, perceptron_bound(game))
        return (0 if game.hypotheses.margin else most), most
    rows = len(game.hypotheses)
    least = per_round * min(1, rows - 1)
    if game.noise != "any":
        return least, min(per_round * horizon, binomial_weights_bound(rows, game.noise))
    return least, horizon if game.mode == "pure" else min(horizon / 2, math.sqrt(horizon * math.log(rows) / 2))
