"""The rules of online binary classification."""

import copy
import functools
import math
from collections.abc import Hashable, Mapping
from typing import Any, Literal

import numpy as np
from typing_extensions import Self

from online_games.classification.labels import contradiction
from online_games.classification.positions.error_counts import (
    ErrorCounts,
    ErrorGaps,
    FinitePositions,
    Positions,
    Regions,
    VersionSpaces,
)
from online_games.core import limits
from online_games.core.baselines.catalogue import usual_players
from online_games.core.budget import Budget
from online_games.core.checks import numbers_in, one_of
from online_games.core.errors import InputError, Refusal
from online_games.core.game import MODES, Game
from online_games.core.game_checks import check_feedback
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import with_rows
from online_games.core.rounds import Rng, Round, State
from online_games.core.scores import Mistakes, Regret
from online_games.core.telling import feedback_settings
from online_games.hypotheses import FiniteClass, RealClass, hypothesis_class
from online_games.hypotheses.real import coordinates

_NOT_TOLD = -1
_EXACT_POINT_WIDTH = 2000  # a step in exact arithmetic costs about as much as this many numbers


class ClassificationGame(Game[Array]):
    """Each round the adversary picks a point, the learner predicts, and the adversary gives the label.

    Args:
        hypotheses: The class that both sides know, as anything that `hypothesis_class` takes.
        horizon: The number of rounds. For a finite class H it defaults to 2·⌊log₂|H|⌋, and at least 1.
        mode: "pure" for a label, "mixed" for a probability that is charged its expected loss, or "sampled" for a
            probability from which a label is drawn.
        noise: Some hypothesis must disagree with at most this many labels, and the score is the learner's mistakes.
            With "any", every label is allowed and the score is the regret.
        feedback: "full" for every label, or "one-sided" for the label only after a prediction of 1.
        delay: The learner is told of round t only after round t + delay.
        oblivious: Whether the adversary fixes its sequence first. Otherwise it sees the learner's earlier draws.
    """

    kind, title, asks_questions = "classification", "the classification game", True
    n_actions = n_outcomes = 2  # a prediction is held as the probability of label 1
    hypotheses: FiniteClass | RealClass
    noise: int | Literal["any"]
    positions: Positions

    def __init__(
        self,
        hypotheses: Any = "intervals:11",
        horizon: int | None = None,
        mode: str = "pure",
        noise: int | str = 0,
        feedback: str = "full",
        delay: int = 0,
        oblivious: bool = False,
    ) -> None:
        self.hypotheses = hypothesis_class(hypotheses)
        self.mode = one_of("mode", mode, MODES)
        self.feedback, self.delay = one_of("feedback", feedback, ("full", "one-sided")), delay
        self.oblivious, self.shows_told_position = oblivious, feedback == "one-sided"
        self.silence = _NOT_TOLD if feedback == "one-sided" else None
        check_feedback(self)
        self.is_agnostic = noise == "any"
        self.allowed_errors = 0 if self.is_agnostic else limits.whole_number('noise (or "any")', noise, 0, limits.NOISE)
        self.noise = "any" if self.is_agnostic else self.allowed_errors
        self.is_realizable = self.noise == 0
        self.score = self.step_score = Regret() if self.is_agnostic else Mistakes()
        # Whether this is a FiniteGame or a RealGame is known only once the hypothesis class is read.
        declared: Any = getattr(self, "_declared_type", type(self))
        self._declared_type, self._arguments = declared, ((), {})  # a large table is not kept twice
        self.__class__ = _specialised(declared, isinstance(self.hypotheses, RealClass))
        self._set_up(horizon)

    def _set_up(self, horizon: int | None) -> None:
        """Sets `horizon` and `positions`."""
        raise NotImplementedError

    def first_position(self) -> Array:
        return self.positions.first[0, ...].copy()

    def legal_outcomes(self, positions: Array, instances: Array) -> Array:
        offers = (np.full(len(positions), label, np.int64) for label in (0, 1))
        return np.column_stack([self._recorded(positions, instances, each)[1] == each for each in offers])

    def advance(self, positions: Array, instances: Array, outcomes: Array) -> Array:
        return self._recorded(positions, instances, outcomes)[0]

    def _recorded(self, positions: Array, instances: Array, outcomes: Array) -> tuple[Array, ...]:
        """`positions.record` with checked moves, since the compiled loops trust their input."""
        size, first = len(positions), self.positions.first
        moves = self.checked_instances(instances, size), self.checked_outcomes(outcomes, size)
        return self.positions.record(np.array(positions, first.dtype).reshape(size, *first.shape[1:]), *moves)[:2]

    def signal(self, instances: Any, actions: Array, outcomes: Array) -> Array:
        return np.where(actions == 1, outcomes, _NOT_TOLD) if self.has_partial_feedback else outcomes

    @property
    def has_partial_feedback(self) -> bool:
        return self.feedback == "one-sided"

    def told_loss(self, signals: Array) -> Array:
        return (signals == 0).astype(float)

    def told_position(self, positions: Array, told: Round) -> Array:
        rows = np.flatnonzero(told.outcomes != _NOT_TOLD)
        after = self.positions.record(positions[rows], np.asarray(told.instances)[rows], told.outcomes[rows])[0]
        return with_rows(positions, rows, after)

    def with_full_feedback(self) -> Self:
        return self.replace(feedback="full", delay=0, oblivious=False)

    def without_draws(self) -> Self:
        return self.replace(mode="pure", oblivious=False)

    def baselines(self, role: str) -> Mapping[str, Any]:
        return usual_players(self, role)

    def start(self, size: int = 1) -> State:
        return State(0, self.positions.first.repeat(size, axis=0))

    def step(
        self, state: State, instances: Array, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        moves = predictions if draws is None else draws
        position, labels, overruled, gains = self.positions.settle(state.position, instances, outcomes, moves)
        return State(state.round + 1, position), Round(instances, predictions, labels, draws, overruled, gains)

    def admit(self, state: State, instances: Array) -> Array:
        return instances

    def action_losses(self, instances: Array, outcomes: Array) -> Array:
        return np.asarray(outcomes[:, None] != np.arange(2), float)

    def learner_loss(self, played: Round) -> Array:
        return np.abs((played.predictions if played.draws is None else played.draws) - played.outcomes, dtype=float)

    def contradiction(self, state: State, instances: Array, predictions: Array) -> Array:
        return contradiction(predictions)

    @property
    def first_action(self) -> Array:
        return np.zeros(1)

    def action_weights(self, predictions: Array) -> Array:
        return np.column_stack([1 - predictions, predictions])

    def draw(self, predictions: Array, rng: Rng) -> Array:
        return (rng.random(len(predictions)) < predictions).astype(np.int64)

    def checked_predictions(self, values: Any, size: int) -> Array:
        if type(values) in (list, tuple) and len(values) == size and all(type(value) is bool for value in values):
            return np.array(values, float)  # the checks would take longer than a small model does
        predictions = numbers_in(f"predictions in {self.mode} mode", values, (size,))
        if self.mode == "pure" and (fractional := predictions % 1 != 0).any():
            raise InputError(
                f"predictions in pure mode must be whole numbers, 0 or 1; got {predictions[fractional][0]}. Round it, "
                'as in `p > 0.5`, or let the learner give probabilities with mode="mixed"'
            )
        return predictions

    def settings(self) -> dict[str, Any]:
        own = {"hypotheses": self.hypotheses.spec, "horizon": self.horizon, "mode": self.mode, "noise": self.noise}
        return own | feedback_settings(self, self.feedback)

    def _rebuilt(self, changes: dict[str, Any]) -> Self:
        """A user's subclass keeps its methods and its attributes, whatever its own constructor takes."""
        other = copy.copy(self)
        ClassificationGame.__init__(other, **{**self.settings(), "hypotheses": self.hypotheses, **changes})
        return other

    @property
    def coin_loss(self) -> float:
        """What any learner can be made to lose at a disputed point. No round need cost a good learner more."""
        return 1 if self.mode == "pure" else 0.5

    def __str__(self) -> str:
        noise = f", noise {self.noise}" if self.noise else ""
        return f"{self.hypotheses.name}, horizon {self.horizon}, {self.mode}{noise}{self.feedback_text(self.feedback)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._declared_type, self.is_real), vars(self)


class FiniteGame(ClassificationGame):
    """Classification on a table of hypotheses."""

    title = "the classification game on a finite class"
    hypotheses: FiniteClass
    positions: FinitePositions

    def _set_up(self, horizon: int | None) -> None:
        if horizon is None:
            horizon = max(1, 2 * (len(self.hypotheses).bit_length() - 1))
        self.horizon = limits.whole_number("horizon", horizon, 1, limits.HORIZON)
        self.n_instances = self.hypotheses.n_points
        if self.is_agnostic:
            self.positions = ErrorGaps(self.hypotheses)
        elif self.allowed_errors:
            self.positions = ErrorCounts(self.hypotheses, self.allowed_errors)
        else:
            self.positions = VersionSpaces(self.hypotheses)

    def observe(self, positions: Array) -> Array:
        """Each point's share of the votes for 1, in which a hypothesis counts half as much for each of its errors."""
        errors = self.positions.errors(positions)
        weights = 0.5**errors * (self.is_agnostic | (errors <= self.allowed_errors))
        return np.asarray(weights @ self.hypotheses.table / weights.sum(axis=1, keepdims=True)).clip(0, 1)

    @property
    def n_comparators(self) -> int:
        return len(self.hypotheses)

    def comparator_losses(self, instances: Array, outcomes: Array) -> Array:
        return np.asarray(self.hypotheses.table.T[instances] != outcomes[:, None])

    @property
    def has_mistake_bound(self) -> bool:  # type: ignore[override]
        return self.mode == "pure" and self.score == self.step_score == Mistakes() and not self.hides_feedback

    @property
    def is_littlestone_game(self) -> bool:
        """Whether this is the pure realizable game, whose value is min(Ldim, T)."""
        return self.mode == "pure" and self.noise == 0 and not self.hides_feedback

    @property
    def width(self) -> int:
        return max(self.hypotheses.table.shape)

    @property
    def subject(self) -> Hashable:
        return self.hypotheses.digest, self.noise

    def _theorem_bounds(self) -> tuple[float, float]:
        rows, horizon = len(self.hypotheses), self.horizon
        least = self.coin_loss * min(1, rows - 1)
        if not self.is_agnostic:
            return least, min(self.coin_loss * horizon, theorems.binomial_weights_bound(rows, self.allowed_errors))
        return least, horizon if self.mode == "pure" else min(horizon / 2, math.sqrt(horizon * math.log(rows) / 2))

    def _bound_under_feedback(self) -> float:
        """A copy of the best learner plays every (delay + 1)-th round; or, with one-sided feedback, a coin."""
        copies = math.inf if self.has_partial_feedback else self.delay + 1
        return min(self.coin_loss * self.horizon, copies * (self._theorem_bounds()[1] or 1))

    def idle_outcomes(self, state: State, instances: Array, last: Array) -> Array:
        if not self.is_agnostic:
            return last
        return self.hypotheses.table[state.position.argmin(axis=1), instances].astype(np.int64)

    def degenerate_sequences(self) -> tuple[Array, Array]:
        """For each label: the first, the middle or the last point repeated, and all the points that can share it."""
        table, n_points = self.hypotheses.table, self.hypotheses.n_points
        sequences = [np.full(n_points, point) for point in (0, n_points // 2, n_points - 1) for _ in (0, 1)]
        for label in (0, 1):
            shared = np.flatnonzero(table[(table == label).sum(axis=1).argmax()] == label)
            sequences.append(np.resize(shared, n_points))
        points = np.array(sequences, np.int64)
        return points, np.resize([0, 1], len(points))[:, None].repeat(n_points, axis=1)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.hypotheses.feature_names

    def features(self, instance: Any) -> Array:
        return np.asarray(self.hypotheses.features[instance].copy())


class RealGame(ClassificationGame):
    """Classification of real-valued points, in exact arithmetic."""

    title, is_real = "the classification game on a real-valued class", True
    hypotheses: RealClass

    def _set_up(self, horizon: int | None) -> None:
        if horizon is None:
            raise InputError(f"{self.hypotheses.name} needs a horizon: mistakes can be forced for ever")
        if self.noise or self.hides_feedback:
            setting = "noise" if self.noise else "partial or late feedback"
            raise InputError(f"{setting} needs a finite class; the nearest is {self.hypotheses.nearest_finite}")
        self.horizon = limits.whole_number("horizon", horizon, 1, limits.REAL_HORIZON)
        self.positions = Regions(self.hypotheses)

    def legal_instances(self, positions: Array) -> Array:
        raise Refusal(f"{self.hypotheses.name} has infinitely many points, which no mask can list")

    def observe(self, positions: Array) -> Array:
        raise Refusal(f"a position of {self.hypotheses.name} is a region, which only its environments can show")

    def admit(self, state: State, instances: Array) -> Array:
        """A margin can forbid both labels of a point. The last point is then asked again in its place."""
        if not self.hypotheses.margin:
            return instances
        return objects(
            point if region.after(point, 0) or region.after(point, 1) else region.examples[-1].point
            for region, point in zip(state.position, instances, strict=True)
        )

    def checked_instances(self, values: Any, size: int) -> Array:
        if len(values) != size:
            raise InputError(f"expected {size} points; got {len(values)}")
        return objects(map(self.hypotheses.point, values))

    def moves(self, loss_levels: int, work: Budget) -> None:
        return None

    def comparator_losses(self, instances: Array, outcomes: Array) -> Array:
        """Zeros, since some hypothesis is always right."""
        return np.zeros((len(outcomes), self.n_comparators))

    @property
    def width(self) -> int:
        return _EXACT_POINT_WIDTH

    @property
    def subject(self) -> Hashable:
        return self.hypotheses.spec

    @property
    def perceptron_bound(self) -> float:
        """(R/γ)², where R² = p + 1 bounds ‖(x, 1)‖² on the cube."""
        margin = self.hypotheses.margin
        return float(min(self.horizon, (self.hypotheses.dimensions + 1) // margin**2) if margin else self.horizon)

    def why_not(self, needed: type[Game]) -> str:
        if issubclass(needed, FiniteGame):
            return f"it needs a finite class; this one is infinite, and the nearest is {self.hypotheses.nearest_finite}"
        return super().why_not(needed)

    def _theorem_bounds(self) -> tuple[float, float]:
        most = min(self.coin_loss * self.horizon, self.perceptron_bound)
        return (0 if self.hypotheses.margin else most), most

    def degenerate_sequences(self) -> tuple[Array, Array]:
        """A corner or the centre of the cube, repeated with one label."""
        points = self.checked_instances([[place] * self.hypotheses.dimensions for place in (0, 0, 0.5, 0.5, 1, 1)], 6)
        return points[:, None], np.resize([0, 1], 6)[:, None]

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(f"x{axis}" for axis in range(self.hypotheses.dimensions))

    def features(self, instance: Any) -> Array:
        return np.array(coordinates(instance), float)


@functools.cache
def _specialised(declared: type, is_real: bool) -> type[ClassificationGame]:
    """The type of a game that was built as `declared`, which may be a user's subclass."""
    special = RealGame if is_real else FiniteGame
    if issubclass(special, declared):
        return special
    return declared if issubclass(declared, special) else type(declared.__name__, (declared, special), {})


def _blank(declared: type, is_real: bool) -> ClassificationGame:
    return object.__new__(_specialised(declared, is_real))
