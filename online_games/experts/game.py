"""Prediction with expert advice."""

from typing import Any

import numpy as np

from online_games.core import limits
from online_games.core.arrays import Array
from online_games.core.compiling import compiled
from online_games.core.errors import InputError
from online_games.core.game import MODES, Game, Instances, Round, State, numbers_in, one_of


class ExpertsGame(Game):
    """Each round the learner weighs the experts, and the adversary then gives each a loss. The score is the regret.

    Losses lie in [0, 1], or in {0, 1} with `losses="binary"`. A position is each expert's gap: its total loss less the
    best expert's. A pure choice is held as one-hot weights.
    """

    kind = "experts"

    def __init__(self, n_experts: int = 4, horizon: int = 20, mode: str = "mixed", losses: str = "interval") -> None:
        self.n_experts = limits.whole_number("n_experts", n_experts, 1, limits.EXPERTS)
        self.horizon = limits.whole_number("horizon", horizon, 1, limits.HORIZON)
        self.mode = one_of("mode", mode, MODES)
        self.losses = one_of("losses", losses, ("interval", "binary"))

    def start(self, size: int = 1) -> State:
        return State(0, np.zeros((size, self.n_experts)))

    def step(
        self, state: State, instances: Instances, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        gaps, gains = state.position.copy(), np.empty(len(outcomes))
        _advance(gaps, predictions if draws is None else self.one_hot(draws), outcomes, gains)
        return State(state.round + 1, gaps), Round(None, predictions, outcomes, draws, None, gains)

    def draw(self, predictions: Array, rng: np.random.Generator) -> Array:
        totals = predictions.cumsum(axis=1)
        return np.asarray((totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1))

    def one_hot(self, experts: Array) -> Array:
        return _one_hot(experts, self.n_experts)

    def legal_predictions(self, values: Any, size: int) -> Array:
        if self.mode == "pure" and np.ndim(values) == 1:
            return self.one_hot(numbers_in("experts", values, (size,), self.n_experts - 1, True).astype(np.int64))
        weights = numbers_in(f"weights in {self.mode} mode", values, (size, self.n_experts), whole=self.mode == "pure")
        totals = weights.sum(axis=1, keepdims=True)
        if np.abs(totals - 1).max() > 1e-5:
            raise InputError(f"weights must sum to 1; got {totals.flat[np.abs(totals - 1).argmax()]}")
        return np.where(np.abs(totals - 1) > 1e-12, weights / totals, weights)

    def legal_outcomes(self, values: Any, size: int) -> Array:
        return numbers_in("losses", values, (size, self.n_experts), whole=self.losses == "binary")

    def settings(self) -> dict[str, Any]:
        return {"n_experts": self.n_experts, "horizon": self.horizon, "mode": self.mode, "losses": self.losses}

    def replace(self, **changes: Any) -> "ExpertsGame":
        return ExpertsGame(**{**self.settings(), **changes})

    def __str__(self) -> str:
        losses = ", binary losses" if self.losses == "binary" else ""
        return f"{self.n_experts} experts, horizon {self.horizon}, {self.mode}{losses}"


@compiled
def _advance(gaps: Array, weights: Array, losses: Array, gains: Array) -> None:
    for row in range(len(gaps)):
        charged, least = 0.0, np.inf
        for expert in range(gaps.shape[1]):
            charged += weights[row, expert] * losses[row, expert]
            least = min(least, gaps[row, expert] + losses[row, expert])
        for expert in range(gaps.shape[1]):
            gaps[row, expert] = gaps[row, expert] + losses[row, expert] - least
        gains[row] = charged - least


@compiled
def _one_hot(experts: Array, n_experts: int) -> Array:
    weights = np.zeros((len(experts), n_experts))
    for row in range(len(experts)):
        weights[row, experts[row]] = 1
    return weights
