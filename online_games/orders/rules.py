"""The rules of showing labelled data in a chosen order."""

import copy
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from typing_extensions import Self

from online_games.core import limits
from online_games.core.baselines.catalogue import usual_players
from online_games.core.checks import indices_below, one_of
from online_games.core.errors import InputError
from online_games.core.game import MODES, Game
from online_games.core.game_checks import check_feedback
from online_games.core.numeric.arrays import Array, objects
from online_games.core.rounds import Round, State
from online_games.core.telling import feedback_settings
from online_games.orders.scaling import scaled_features
from online_games.tables.labelled import LabelledData, labelled_data

EMPTY = -1


class OrderGame(Game[Array]):
    """The adversary shows each row of a data set once, with its true label. The learner predicts, and then learns.

    An instance is a row's number, from 0. An outcome or an action is a position in `data.classes`. A learner that
    gives no answer is wrong.

    Args:
        data: The result of `labelled_data`, or anything that it reads with no options.
        window: The adversary chooses among this many rows: the first of the file that it has not shown. By default it
            chooses among all.
        mode: "pure" for one class, "mixed" for probabilities that are charged their expected loss, or "sampled" for
            probabilities from which a class is drawn.
        delay: The learner is told of round t only after round t + delay.
    """

    kind, title = "order", "the game of ordering labelled data"
    is_played_whole = True

    def __init__(self, data: Any = "blobs:40", window: int | None = None, mode: str = "pure", delay: int = 0) -> None:
        is_stored = isinstance(data, Mapping) and "columns" in data
        self.data = LabelledData.from_dict(dict(data)) if is_stored else labelled_data(data)
        self.window = None if window is None else limits.whole_number("window", window)
        self.mode, self.delay = one_of("mode", mode, MODES), delay
        check_feedback(self)
        self.horizon = self.n_instances = len(self.data)
        self.n_actions = self.n_outcomes = len(self.data.classes)
        self.n_slots = min(self.window or self.horizon, self.horizon)
        self._arguments = (), {}  # the source may be large, or may not survive pickling

    # A position is a row number for each slot of the window, or EMPTY; and then the next row of the file to enter.

    def first_position(self) -> Array:
        return np.arange(self.n_slots + 1, dtype=np.int32)

    def on_offer(self, positions: Array) -> Array:
        """[batch, slots]: the row in each slot. A row keeps its slot, and with no window that is its own number."""
        return positions[:, :-1]

    def legal_instances(self, positions: Array) -> Array:
        legal = np.zeros((len(positions), self.horizon + 1), bool)
        np.put_along_axis(legal, self.on_offer(positions), True, axis=1)
        return legal[:, :EMPTY]

    def legal_outcomes(self, positions: Array, instances: Array) -> Array:
        return np.asarray(self.data.labels[instances, None] == np.arange(self.n_outcomes))

    def action_losses(self, instances: Array, outcomes: Array) -> Array:
        return np.asarray(outcomes[:, None] != np.arange(self.n_actions), float)

    def advance(self, positions: Array, instances: Array, outcomes: Array) -> Array:
        after, entering = positions.copy(), positions[:, -1]
        has_more = entering < self.horizon
        after[np.arange(len(after)), self.slots_of(positions, instances)] = np.where(has_more, entering, EMPTY)
        after[:, -1] += has_more
        return after

    def observe(self, positions: Array) -> Array:
        """Which rows are on offer."""
        return self.legal_instances(positions).astype(float)

    def baselines(self, role: str) -> Mapping[str, Any]:
        return usual_players(self, role)

    # Game's own versions of these methods take time in the number of rows. These take it in the size of the window.

    def slots_of(self, positions: Array, instances: Array) -> Array:
        """The slots of these rows, if they are on offer."""
        if self.n_slots == self.horizon:
            return instances
        return np.asarray((self.on_offer(positions) == instances[:, None]).argmax(axis=1))

    def admit(self, state: State, instances: Array) -> Array:
        """The earliest row on offer stands in for one that is not."""
        offered = self.on_offer(state.position)
        is_offered = offered[np.arange(len(offered)), self.slots_of(state.position, instances)] == instances
        is_offered &= instances != EMPTY
        if is_offered.all():
            return instances
        earliest = offered.view(np.uint32).min(axis=1)  # without a sign, EMPTY is the largest
        return np.where(is_offered, instances, earliest.astype(np.int64))

    def step(
        self, state: State, instances: Array, predictions: Array, outcomes: Array, draws: Array | None = None
    ) -> tuple[State, Round]:
        labels, rows = self.data.labels[instances], np.arange(len(instances))
        right = predictions[rows, labels] if draws is None else (draws == labels) & predictions.any(axis=1)
        played = Round(instances, predictions, labels, draws, outcomes != labels, 1.0 - right)
        return State(state.round + 1, self.advance(state.position, instances, labels)), played

    def learner_loss(self, played: Round) -> Array:
        loss = super().learner_loss(played)
        return np.where(played.predictions.any(axis=1), loss, 1.0)

    def contradiction(self, state: State, instances: Array, predictions: Array) -> Array:
        return np.asarray(self.data.labels[instances])

    def checked_predictions(self, values: Any, size: int) -> Array:
        """None is no answer, and is held as weights of 0. Of two classes, one number is the second's probability."""
        if isinstance(values, list | tuple) and len(values) == size and any(value is None for value in values):
            blank = np.zeros((1, self.n_actions))
            return np.concatenate([blank if each is None else self.checked_predictions([each], 1) for each in values])
        if self.mode != "pure" and np.ndim(values) == 1:
            if self.n_actions > 2:
                return self.one_hot(indices_below("classes", values, size, self.n_actions))
            values = [[1 - chance, chance] for chance in np.asarray(values, float)]
        return super().checked_predictions(values, size)

    @property
    def can_idle(self) -> bool:
        return False

    def _theorem_bounds(self) -> tuple[float, float]:
        """A learner that knew the file would never err."""
        return 0, 0

    def _bound_under_feedback(self) -> float:
        return 0

    def degenerate_sequences(self) -> tuple[Array, Array]:
        rows = np.arange(self.horizon, dtype=np.int64)[None]
        return rows, self.data.labels[rows]

    @property
    def width(self) -> int:
        return self.n_slots + self.n_actions

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.data.feature_names

    def features(self, instance: Any) -> Array:
        """NaN stands for a missing number. If a column holds text, they are objects, and None is missing text."""
        if not self.data.text_columns:
            return np.array(self.matrix[instance])
        columns = zip(self.data.feature_columns, self.data.own_columns, strict=True)
        return objects(own[instance] if plain.dtype == object else plain.item(instance) for plain, own in columns)

    @cached_property
    def matrix(self) -> Array:
        return self.data.matrix()

    @cached_property
    def scaled(self) -> Array:
        return scaled_features(self.data)

    def settings(self) -> dict[str, Any]:
        return {"data": self.data.to_dict(), "window": self.window, "mode": self.mode} | feedback_settings(self)

    def _rebuilt(self, changes: dict[str, Any]) -> Self:
        if unknown := changes.keys() - {"data", "window", "mode", "delay"}:
            raise InputError(f"`{min(unknown)}` does not apply to {self.title}, whose horizon is its number of rows")
        other = copy.copy(self)
        if "data" in changes:
            vars(other).pop("matrix", None), vars(other).pop("scaled", None)
        own: dict[str, Any] = {"data": self.data, "window": self.window, "mode": self.mode, "delay": self.delay}
        OrderGame.__init__(other, **own | changes)
        return other

    @property
    def subject(self) -> Hashable:
        return self.data.digest, self.n_slots

    def __str__(self) -> str:
        window = f", window {self.window}" if self.window else ""
        return f"orders of {self.data.name} ({self.horizon:,} rows){window}, {self.mode}{self.feedback_text()}"
