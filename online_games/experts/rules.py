"""Prediction with expert advice: its rules, and where the rest of its description is.

The other modules of this folder need this type, so each is imported only when a method asks for it.
"""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from typing_extensions import Self

from online_games.core import limits
from online_games.core.checks import indices_below, numbers_in, one_of
from online_games.core.errors import InputError
from online_games.core.game import MODES, Game, Moves, Rng, Round, Search, State
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled, lean

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from online_games.core.baselines.catalogue import Baselines
    from online_games.core.baselines.replay import Replay
    from online_games.core.notation import Notation
    from online_games.core.players import Learner
    from online_games.core.spaces.actions import AdversaryActions, LearnerActions, Turns
    from online_games.core.spaces.observations import Observer
    from online_games.core.transcript import Transcript
    from online_games.core.work import Work


class ExpertsGame(Game[None]):
    """Each round the learner weighs the experts, and the adversary then gives each a loss. The score is the regret.

    Args:
        n_experts: The number of experts.
        horizon: The number of rounds.
        mode: "pure" for one expert, "mixed" for weights that are charged their expected loss, or "sampled" for weights
            from which an expert is drawn.
        losses: "interval" for losses in [0, 1], or "binary" for losses of 0 and 1.
    """

    # A position is each expert's gap: its total loss less the best expert's. A pure choice is held as one-hot weights.
    kind, title, asks_points = "experts", "the experts game", False

    def __init__(self, n_experts: int = 4, horizon: int = 20, mode: str = "mixed", losses: str = "interval") -> None:
        self.n_experts = limits.whole_number("n_experts", n_experts, 1, limits.EXPERTS)
        self.horizon = limits.whole_number("horizon", horizon, 1, limits.HORIZON)
        self.mode = one_of("mode", mode, MODES)
        self.losses = one_of("losses", losses, ("interval", "binary"))

    def start(self, size: int = 1) -> State:
        return State(0, np.zeros((size, self.n_experts)))

    def step(
        self, state: State, instances: None, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        gaps, gains = state.position.copy(), np.empty(len(outcomes))
        _advance(gaps, predictions if draws is None else self.one_hot(draws), outcomes, gains)
        return State(state.round + 1, gaps), Round(None, predictions, outcomes, draws, None, gains)

    def draw(self, predictions: Array, rng: Rng) -> Array:
        totals = predictions.cumsum(axis=1)
        return np.asarray((totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1))

    def one_hot(self, experts: Array) -> Array:
        return _one_hot(experts, self.n_experts)

    def legal_instances(self, values: Any, size: int) -> None:
        return None

    def legal_predictions(self, values: Any, size: int) -> Array:
        if self.mode == "pure" and np.ndim(values) == 1:
            return self.one_hot(indices_below("experts", values, size, self.n_experts))
        weights = numbers_in(f"weights in {self.mode} mode", values, (size, self.n_experts), whole=self.mode == "pure")
        totals = weights.sum(axis=1, keepdims=True)
        if np.abs(totals - 1).max() > 1e-5:
            raise InputError(f"weights must sum to 1; got {totals.flat[np.abs(totals - 1).argmax()]}")
        return np.where(np.abs(totals - 1) > 1e-12, weights / totals, weights)

    def legal_outcomes(self, values: Any, size: int) -> Array:
        return numbers_in("losses", values, (size, self.n_experts), whole=self.losses == "binary")

    def legal_draws(self, values: Any, size: int) -> Array:
        return indices_below("draws", values, size, self.n_experts)

    def settings(self) -> dict[str, Any]:
        return {"n_experts": self.n_experts, "horizon": self.horizon, "mode": self.mode, "losses": self.losses}

    def replace(self, **changes: Any) -> Self:
        """The same game, with the arguments given in place of its own."""
        return self._rebuilt(ExpertsGame.__init__, {**self.settings(), **changes})

    @property
    def width(self) -> int:
        return self.n_experts

    @property
    def subject(self) -> Hashable:
        return self.n_experts

    @property
    def score_name(self) -> str:
        return "regret"

    @property
    def has_fractional_outcomes(self) -> bool:
        return self.losses == "interval"

    def baselines(self, role: str) -> "Baselines":
        from online_games.experts.players import baselines

        return baselines.experts_learners(self) if role == "learner" else baselines.experts_adversaries(self)

    def replay(self, transcript: "Transcript") -> "Replay":
        from online_games.experts.players.replay import LossReplay

        return LossReplay(transcript.losses)

    def value_bounds(self) -> tuple[float, float]:
        horizon = self.horizon
        if self.mode == "pure" or self.n_experts == 1:
            value = horizon - horizon // self.n_experts
            return value, value
        # More experts are no easier than two, whose regret is at least √(T/8) by Khintchine's inequality.
        least = max(math.sqrt(horizon / 8), theorems.fair_coins_regret(self.n_experts, horizon))
        return least, min(horizon, math.sqrt(horizon * math.log(self.n_experts) / 2))

    def solve(self, budget: int | None) -> tuple[float, float]:
        from online_games.experts.values import regret_table

        value = float(regret_table(self, 1, budget).values(self.start())[0])
        return value, value

    def position_values(self, state: State, loss_levels: int, budget: int | None) -> Array | None:
        from online_games.experts.values import position_values

        return position_values(self, state, loss_levels - 1, budget)

    def moves(self, loss_levels: int, work: "Work") -> Moves:
        from online_games.experts.moves import grid_moves

        return grid_moves(self, loss_levels, work)

    def idle_outcomes(self, state: State, instances: None, last: Array) -> Array:
        return np.zeros_like(last)

    def degenerate_sequences(self) -> tuple[None, Array]:
        """No expert ever loses, or all do, or the first or the last is always the only best or the only worst."""
        ends = self.one_hot(np.array([0, self.n_experts - 1]))
        return None, np.concatenate([0 * ends[:1], 0 * ends[:1] + 1, 1 - ends, ends])[:, None]

    def exact_searches(self, learner: "Learner") -> list[Search]:
        from online_games.search.exhaustive import exhaustive

        return [exhaustive]

    def inexact_searches(self, seed: int, on_grid: bool) -> list[Search]:
        from online_games.experts.searches import beams_and_local_search

        return [partial(beams_and_local_search, seed=seed, on_grid=on_grid)]

    def local_searches(self, seed: int) -> list[Search]:
        from online_games.experts.searches import local_search

        return [partial(local_search, seed=seed)]

    def observers(self, role: str) -> "Mapping[str, Callable[[], Observer]]":
        from online_games.experts.observations import GapObserver

        return {"basic": partial(GapObserver, self, role == "adversary")}

    def learner_actions(self) -> "LearnerActions":
        from online_games.experts.actions import ExpertActions, WeightActions

        return ExpertActions(self) if self.mode == "pure" else WeightActions(self)

    def adversary_actions(self) -> "AdversaryActions":
        from online_games.experts.actions import LossActions

        return LossActions(self)

    def adversary_turns(self) -> "Turns":
        from online_games.experts.actions import LossTurns

        return LossTurns(self)

    def notation(self) -> "Notation":
        from online_games.experts.notation import ExpertsNotation

        return ExpertsNotation(self)

    def paint(self, figure: "Figure", transcript: "Transcript | None") -> None:
        from online_games.experts.pictures import paint_experts_game

        paint_experts_game(figure, self, transcript)

    def __str__(self) -> str:
        losses = ", binary losses" if self.losses == "binary" else ""
        return f"{self.n_experts} experts, horizon {self.horizon}, {self.mode}{losses}"


@lean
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
