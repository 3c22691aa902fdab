"""What both games share. A round is: the adversary asks, the learner predicts, the adversary gives the outcome."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from online_games.core.arrays import Array
from online_games.core.errors import InputError, unknown

MODES = ("pure", "mixed", "sampled")
Instances = Any  # [batch] points in classification; None in the experts game, which has no question


class State(NamedTuple):
    """A batch of games at the same round. Nothing writes to `position`."""

    round: int  # rounds finished
    position: Array  # [batch, ...]; what it holds is up to the game


class Round(NamedTuple):
    """One finished round of a batch of games."""

    instances: Instances
    predictions: Array  # [batch] probabilities of label 1, or [batch, experts] weights
    outcomes: Array  # [batch] labels, or [batch, experts] losses
    draws: Array | None  # [batch] label or expert drawn, in sampled mode
    overruled: Array | None  # [batch] whether the class forbade the label that was offered
    gains: Array  # [batch] increase of the score


class Game(ABC):
    """Rules as pure functions over a batch of states. Immutable."""

    kind: str
    horizon: int
    mode: str
    is_real = False  # whether the instances are real-valued points

    @abstractmethod
    def start(self, size: int = 1) -> State: ...

    @abstractmethod
    def step(
        self, state: State, instances: Instances, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        """Finish a round. Without `draws`, the learner is charged its expected loss."""

    @abstractmethod
    def draw(self, predictions: Array, rng: np.random.Generator) -> Array:
        """Sample a label or an expert from each prediction."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as JSON values."""

    @abstractmethod
    def replace(self, **changes: Any) -> "Game":
        """The same game with other settings."""

    @abstractmethod
    def legal_predictions(self, values: Any, size: int) -> Array:
        """A player's output as the array that `step` takes, or an InputError."""

    @abstractmethod
    def legal_outcomes(self, values: Any, size: int) -> Array: ...

    def legal_instances(self, values: Any, size: int) -> Instances:
        return None

    def admit(self, state: State, instances: Instances) -> Instances:
        """The points that the learner is shown, given those asked."""
        return instances

    def resolve(
        self, state: State, instances: Instances, predictions: Array, outcomes: Array, rng: np.random.Generator
    ) -> tuple[State, Round]:
        """`step`, with the draw of sampled mode, which is made only now that the adversary has moved."""
        draws = self.draw(predictions, rng) if self.mode == "sampled" else None
        return self.step(state, instances, predictions, outcomes, draws)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self.settings() == other.settings()

    def __hash__(self) -> int:
        return hash(tuple(self.settings().items()))

    def __repr__(self) -> str:
        return f"<{self}>"


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)
    return value


def numbers_in(name: str, values: Any, shape: tuple[int, ...], most: float = 1, whole: bool = False) -> Array:
    """float64 of this shape within [0, most], or an InputError."""
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers; got {values!r}") from None
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}; got {array.shape}")
    good = (array >= 0) & (array <= most) & ((array == np.floor(array)) | (not whole))
    if not good.all():
        raise InputError(f"{name} must be {'whole numbers ' * whole}in [0, {most}]; got {array[~good][0]}")
    return array
