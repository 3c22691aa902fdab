"""The rules of prediction with expert advice."""

import copy
import math
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
from typing_extensions import Self

from online_games.core import limits
from online_games.core.baselines.catalogue import usual_players
from online_games.core.budget import Budget
from online_games.core.checks import numbers_in, one_of
from online_games.core.errors import InputError, Refusal
from online_games.core.game import MODES, Game, Moves
from online_games.core.game_checks import check_feedback
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean
from online_games.core.rounds import Round, State
from online_games.core.scores import Gap, Mistakes, Regret, Score
from online_games.core.telling import feedback_settings
from online_games.experts.shifting import mixed_value_bounds, pure_value


class ExpertsGame(Game[None]):
    """Each round the learner weighs the experts, and the adversary then gives each a loss. The score is the regret.

    Args:
        n_experts: The number of experts.
        horizon: The number of rounds.
        mode: "pure" for one expert, "mixed" for weights that are charged their expected loss, or "sampled" for weights
            from which an expert is drawn. The default is "mixed", and a bandit game is always "sampled".
        losses: "interval" for losses in [0, 1], or "binary" for losses of 0 and 1.
        switches: How often the comparator may change from one expert to another. Above 0, the score is the shifting
            regret: the learner's loss, less that of the best path of experts with at most so many switches.
        feedback: "full" for every expert's loss, or "bandit" for the loss of the one drawn, which is then called an
            arm. A bandit adversary sets its losses without seeing the round's weights.
        delay: The learner is told of round t only after round t + delay.
        oblivious: Whether the adversary fixes its sequence first. Otherwise it sees the learner's earlier draws.
    """

    # A position is each expert's lag: its total loss less the best expert's.
    kind, title, asks_questions = "experts", "the experts game", False

    def __init__(
        self,
        n_experts: int = 4,
        horizon: int = 20,
        mode: str | None = None,
        losses: str = "interval",
        switches: int = 0,
        feedback: str = "full",
        delay: int = 0,
        oblivious: bool = False,
    ) -> None:
        self.n_experts = self.n_actions = limits.whole_number("n_experts", n_experts, 1, limits.EXPERTS)
        self.horizon = limits.whole_number("horizon", horizon, 1, limits.HORIZON)
        self.feedback, self.delay, self.oblivious = one_of("feedback", feedback, ("full", "bandit")), delay, oblivious
        self.is_simultaneous = self.shows_told_position = feedback == "bandit"
        self.mode = one_of("mode", ("sampled" if feedback == "bandit" else "mixed") if mode is None else mode, MODES)
        if feedback == "bandit" and self.mode == "pure":
            raise InputError(
                'pure mode shows the adversary the arm, which a bandit game hides. Use mode="sampled", in which a '
                "learner may also name one arm"
            )
        check_feedback(self)
        self.losses = one_of("losses", losses, ("interval", "binary"))
        self.has_fractional_outcomes = losses == "interval"
        self.switches = limits.whole_number("switches", switches, 0, limits.SWITCHES)
        if self.width > limits.PATH_CELLS:
            raise InputError(f"experts × (switches + 1) is past the limit of {limits.PATH_CELLS:,}; use fewer")
        self.step_score = Regret()
        self.score = Regret(self.switches) if self.switches else self.step_score

    def first_position(self) -> Array:
        return np.zeros(self.n_experts)

    def legal_outcomes(self, positions: Array, instances: Array) -> Array:
        raise Refusal("an outcome of the experts game is a vector of losses, and every one is legal")

    def advance(self, positions: Array, instances: Any, outcomes: Array) -> Array:
        totals = positions + self.checked_outcomes(outcomes, len(positions))
        return np.asarray(totals - totals.min(axis=1, keepdims=True))

    def signal(self, instances: Any, actions: Array, outcomes: Array) -> Array:
        return outcomes[np.arange(len(actions)), actions] if self.has_partial_feedback else outcomes

    @property
    def has_partial_feedback(self) -> bool:
        return self.feedback == "bandit"

    def told_loss(self, signals: Array) -> Array:
        return signals

    def told_position(self, positions: Array, told: Round) -> Array:
        """The arms' lags, by the losses that were told."""
        return self.advance(positions, None, self.one_hot(self.actions_taken(told)) * told.outcomes[:, None])

    def with_full_feedback(self) -> Self:
        return self.replace(feedback="full", delay=0, oblivious=False)

    def without_draws(self) -> Self:
        return self.with_full_feedback().in_mode("pure")

    def observe(self, positions: Array) -> Array:
        return positions / self.horizon

    def baselines(self, role: str) -> Mapping[str, Any]:
        return usual_players(self, role)

    def step(
        self, state: State, instances: None, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        gaps, gains = state.position.copy(), np.empty(len(outcomes))
        _advance(gaps, predictions if draws is None else self.one_hot(draws), outcomes, gains)
        return State(state.round + 1, gaps), Round(None, predictions, outcomes, draws, None, gains)

    def admit(self, state: State, instances: None) -> None:
        return None

    def action_losses(self, instances: None, outcomes: Array) -> Array:
        return outcomes

    def checked_instances(self, values: Any, size: int) -> None:
        return None

    def checked_outcomes(self, values: Any, size: int) -> Array:
        return numbers_in("losses", values, (size, self.n_experts), whole=self.losses == "binary")

    def settings(self) -> dict[str, Any]:
        settings = {"n_experts": self.n_experts, "horizon": self.horizon, "mode": self.mode, "losses": self.losses}
        return (
            settings | ({"switches": self.switches} if self.switches else {}) | feedback_settings(self, self.feedback)
        )

    def with_score(self, score: Score) -> Self:
        """`Regret(k)` gives the game with `switches=k`."""
        if type(score) is not Regret:
            return super().with_score(score)
        other = self._rebuilt({"switches": score.switches})
        other.given_score = None
        return other

    def with_own_score(self) -> Self:
        return self.with_score(Regret(self.switches))

    @property
    def has_known_score(self) -> bool:
        return self.score == Regret(self.switches)

    def _rebuilt(self, changes: dict[str, Any]) -> Self:
        """A user's subclass keeps its methods and its attributes, whatever its own constructor takes."""
        other = copy.copy(self)
        usual_mode: dict[str, Any] = {"mode": None} if changes.get("feedback") == "bandit" else {}
        ExpertsGame.__init__(other, **self.settings() | usual_mode | changes)
        return other

    @property
    def feature_names(self) -> tuple[str, ...]:
        return ()

    @property
    def can_idle(self) -> bool:
        return type(self.score) in (Mistakes, Regret, Gap)

    @property
    def width(self) -> int:
        return self.n_experts * (self.switches + 1)

    @property
    def subject(self) -> Hashable:
        return self.n_experts

    def _theorem_bounds(self) -> tuple[float, float]:
        horizon = self.horizon
        if self.mode == "pure" or self.n_experts == 1:
            value = pure_value(self.n_experts, horizon, self.switches)
            return value, value
        if self.switches:
            return mixed_value_bounds(self.n_experts, horizon, self.switches)
        # More experts are no easier than two, whose regret is at least √(T/8) by Khintchine's inequality.
        least = max(math.sqrt(horizon / 8), theorems.fair_coins_regret(self.n_experts, horizon))
        return least, min(horizon, math.sqrt(horizon * math.log(self.n_experts) / 2))

    def _bound_under_feedback(self) -> float:
        """That of Exp3 or Exp3-IX, or else of MWU, with a copy for every (delay + 1)-th round."""
        d, horizon = self.n_experts, self.horizon
        if self.switches:
            return horizon
        if self.mode == "pure" or d == 1:  # taking the experts in turn needs no feedback
            return self._theorem_bounds()[1]
        factor = (2 if self.oblivious else 8) * d if self.has_partial_feedback else 1 / 2
        return math.sqrt(factor * math.log(d) * horizon * (self.delay + 1))

    def least_search_cost(self, loss_levels: int) -> float:
        """A search reaches every vector of lags on the grid that has a zero in it."""
        experts, widest = min(self.n_experts, 64), (self.horizon - 1) * (loss_levels - 1)
        positions = (widest + 1) ** experts - widest**experts
        return int(loss_levels**experts * (positions // 2))

    def moves(self, loss_levels: int, work: Budget) -> Moves:
        work.expect(loss_levels ** min(self.n_experts, 64) * 2 * self.n_experts)
        losses = loss_grid(self.n_experts, loss_levels)
        if loss_levels > 2:
            return Moves(self, None, losses, f"{loss_levels} loss levels", partial(_onto_grid, loss_levels - 1))
        return Moves(self.replace(losses="binary"), None, losses, "0/1 losses" if self.losses == "interval" else None)

    def idle_outcomes(self, state: State, instances: None, last: Array) -> Array:
        return np.zeros_like(last)

    def degenerate_sequences(self) -> tuple[None, Array]:
        """No expert ever loses, or all do, or the first or the last is always the only best or the only worst."""
        ends = self.one_hot(np.array([0, self.n_experts - 1]))
        return None, np.concatenate([0 * ends[:1], 0 * ends[:1] + 1, 1 - ends, ends])[:, None]

    def __str__(self) -> str:
        losses = ", binary losses" if self.losses == "binary" else ""
        switches = f", {self.switches} switch{'es' * (self.switches > 1)}" if self.switches else ""
        who, told = "arms" if self.feedback == "bandit" else "experts", self.feedback_text(self.feedback)
        return f"{self.n_experts} {who}, horizon {self.horizon}, {self.mode}{losses}{switches}{told}"


def paths_after(game: ExpertsGame, paths: Array, losses: Array) -> tuple[Array, Array]:
    """What these losses add to the best path's loss [batch], and the new position [batch, switches + 1, experts]."""
    played = Round(None, losses, losses, None, None, np.zeros(len(losses)))
    added, (after,) = Regret(game.switches).best_loss(game, played, (paths,))
    return added, after


def first_paths(game: ExpertsGame, size: int) -> Array:
    return Regret(game.switches).start(game, size)[0]


def loss_grid(n_experts: int, levels: int = 2) -> Array:
    """[levels^n_experts, n_experts]: all the loss vectors on an even grid over [0, 1]."""
    places = levels ** np.arange(n_experts - 1, -1, -1, dtype=np.int64)
    return np.arange(levels**n_experts, dtype=np.int64)[:, None] // places % levels / (levels - 1)


def _onto_grid(steps: int, gaps: Array) -> Array:
    """Rounds lags onto the grid, so that 1/3 + 1/3 + 1/3 merges with 1."""
    return np.rint(gaps * steps) / steps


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
