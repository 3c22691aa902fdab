"""Online binary classification."""

from typing import Any, cast

import numpy as np

from online_games.classification.ledgers import ErrorCounts, ErrorGaps, FiniteLedger, Regions, VersionSpaces
from online_games.core import limits
from online_games.core.arrays import Array, objects
from online_games.core.compiling import compiled
from online_games.core.errors import InputError
from online_games.core.game import MODES, Game, Round, State, numbers_in, one_of
from online_games.hypotheses import RealClass, hypothesis_class


class ClassificationGame(Game):
    """Each round the adversary picks a point, the learner predicts, and the adversary gives the label.

    With `noise=k`, some hypothesis must disagree with at most k labels, and the score is the learner's mistakes. With
    `noise="any"` every label is allowed, and the score is the regret. The horizon defaults to 2·⌊log₂|H|⌋, at least 1.
    """

    kind = "classification"
    hypotheses: Any  # whether it is finite is checked once, when a player or solver is matched with the game

    def __init__(
        self, hypotheses: Any = "intervals:11", horizon: int | None = None, mode: str = "pure", noise: int | str = 0
    ) -> None:
        self.hypotheses = cast(Any, hypothesis_class(hypotheses))
        self.is_real = isinstance(self.hypotheses, RealClass)
        self.mode = one_of("mode", mode, MODES)
        self.noise: Any = noise if noise == "any" else limits.whole_number('noise (or "any")', noise, 0, limits.NOISE)
        if self.is_real and horizon is None:
            raise InputError(f"{self.hypotheses.name} needs a horizon: mistakes can be forced for ever")
        if self.is_real and self.noise:
            raise InputError(f"noise needs a finite class; the nearest is {self.hypotheses.nearest_finite}")
        if horizon is None:
            horizon = max(1, 2 * (len(self.hypotheses).bit_length() - 1))
        self.horizon = limits.whole_number(
            "horizon", horizon, 1, limits.REAL_HORIZON if self.is_real else limits.HORIZON
        )
        self.ledger: Any = Regions(self.hypotheses) if self.is_real else self._finite_ledger()

    def _finite_ledger(self) -> FiniteLedger:
        if self.noise == "any":
            return ErrorGaps(self.hypotheses)
        return ErrorCounts(self.hypotheses, self.noise) if self.noise else VersionSpaces(self.hypotheses)

    def start(self, size: int = 1) -> State:
        return State(0, self.ledger.first.repeat(size, axis=0))

    def admit(self, state: State, instances: Array) -> Array:
        """A margin can forbid both labels of a point. The last point is then asked again in its place."""
        if not (self.is_real and self.hypotheses.margin):
            return instances
        return objects(
            point if region.after(point, 0) or region.after(point, 1) else region.examples[-1].point
            for region, point in zip(state.position, instances, strict=True)
        )

    def step(
        self, state: State, instances: Array, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        position, labels, best_loss = self.ledger.record(state.position, instances, outcomes)
        gains, overruled = predictions.copy() if draws is None else draws.astype(float), np.empty(len(labels), bool)
        _charge(gains, labels, outcomes, overruled)
        if best_loss is not None:
            gains -= best_loss
        return State(state.round + 1, position), Round(instances, predictions, labels, draws, overruled, gains)

    def draw(self, predictions: Array, rng: np.random.Generator) -> Array:
        return (rng.random(len(predictions)) < predictions).astype(np.int64)

    def legal_instances(self, values: Any, size: int) -> Array:
        if not self.is_real:
            return numbers_in("points", values, (size,), self.hypotheses.n_points - 1, whole=True).astype(np.int64)
        if len(values) != size:
            raise InputError(f"expected {size} points; got {len(values)}")
        return objects(map(self.hypotheses.point, values))

    def legal_predictions(self, values: Any, size: int) -> Array:
        return numbers_in(f"predictions in {self.mode} mode", values, (size,), whole=self.mode == "pure")

    def legal_outcomes(self, values: Any, size: int) -> Array:
        return numbers_in("labels", values, (size,), whole=True).astype(np.int64)

    def settings(self) -> dict[str, Any]:
        return {"hypotheses": self.hypotheses.spec, "horizon": self.horizon, "mode": self.mode, "noise": self.noise}

    def replace(self, **changes: Any) -> "ClassificationGame":
        return ClassificationGame(**{**self.settings(), "hypotheses": self.hypotheses, **changes})

    def __str__(self) -> str:
        noise = f", noise {self.noise}" if self.noise else ""
        return f"{self.hypotheses.name}, horizon {self.horizon}, {self.mode}{noise}"


@compiled
def _charge(played: Array, labels: Array, offered: Array, overruled: Array) -> None:
    """Turns each move played into its loss."""
    for row in range(len(labels)):
        played[row], overruled[row] = abs(played[row] - labels[row]), labels[row] != offered[row]


@compiled
def rounded(prediction: float) -> int:
    """A half rounds to 0."""
    return int(prediction > 0.5)


@compiled
def contradiction(predictions: Array) -> Array:
    """The label against each prediction."""
    labels = np.empty(len(predictions), np.int64)
    for row in range(len(predictions)):
        labels[row] = 1 - rounded(predictions[row])
    return labels
