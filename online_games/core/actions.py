"""How actions become moves. Every action in a space is playable, and a legal move is its own action."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.classification.game import contradiction, rounded
from online_games.classification.real_observations import place_in_gaps
from online_games.core.arrays import Array, objects
from online_games.core.compiling import compiled
from online_games.core.errors import InputError
from online_games.core.game import Instances, State
from online_games.core.players import AnyGame
from online_games.hypotheses.line import LineClass

_INT64 = np.dtype(np.int64)
_ONE = np.array(1)  # NumPy is slow to convert a Python integer
_PLACES = 2**16  # on the line; a finer grid would only make the exact points longer


def action_box(size: int) -> spaces.Box:
    return spaces.Box(-1, 1, (size,), np.float32)


def _numbers(actions: Any, shape: tuple[int, ...]) -> Array:
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError(f"an action must have shape {shape[1:]}; got a ragged one") from None
    if array.shape != shape:
        raise InputError(f"expected {shape[0]} action(s) of shape {shape[1:]}; got an array of shape {array.shape}")
    if array.dtype.kind not in "iufb":
        raise InputError(f"an action must be numbers; got {array.flat[0]!r}")
    return array


def read_indices(actions: Any, shape: tuple[int, ...], n: int) -> Array:
    """int64 values below n, perhaps in the caller's own array; or an InputError."""
    array = _numbers(actions, shape)
    if array.dtype is _INT64 and _all_below(array, n):
        return array
    if not (good := (array >= 0) & (array < n) & (array == np.floor(array))).all():
        raise InputError(f"an action must be a whole number from 0 to {n - 1}; got {array[~good][0]}")
    return array.astype(np.int64)


def read_box(actions: Any, shape: tuple[int, ...], project: Any) -> Array:
    """A new float64 array, projected in place by `project`, or an InputError."""
    values = _numbers(actions, shape).astype(np.float64, order="C")
    if not project(values):
        raise InputError("an action must be finite, with no NaN")
    return values


@compiled
def _all_below(indices: Array, n: int) -> bool:
    good = True
    for index in indices.flat:
        good &= (index >= 0) & (index < n)
    return good


@compiled
def _all_finite(values: Array) -> bool:
    good = True
    for value in values.flat:
        good &= math.isfinite(value)
    return good


@compiled
def _onto_unit_cube(values: Array) -> bool:
    finite = _all_finite(values)
    flat = values.reshape(-1)
    for place in range(len(flat)):
        flat[place] = min(max(flat[place], 0.0), 1.0)
    return finite


@compiled
def _onto_simplex(values: Array) -> bool:
    """Euclidean projection by Michelot's method: raise a cut until what stands above it sums to 1."""
    if not _all_finite(values):
        return False
    by_expert = values.T.copy()  # loops over the batch come innermost, where they are vectorised
    tops, cuts, totals, counts = (
        by_expert[0].copy(),
        np.full(len(values), -1.0),
        np.empty(len(values)),
        np.empty(len(values)),
    )
    for column in by_expert:
        for row in range(len(values)):
            tops[row] = max(tops[row], column[row])
    for row in range(len(values)):  # shifting changes nothing, and keeps huge values from swallowing the 1
        tops[row], cuts[row] = (tops[row], -1.0) if abs(tops[row]) > 2 else (0.0, tops[row] - 1)
    for column in by_expert:
        for row in range(len(values)):
            column[row] = max(column[row] - tops[row], -4.0)
    rising = True
    while rising:
        totals.fill(-1)
        counts.fill(0)
        for column in by_expert:
            for row in range(len(values)):
                above = 1.0 if column[row] > cuts[row] else 0.0
                totals[row] += column[row] * above
                counts[row] += above
        rising = False
        for row in range(len(values)):
            cut = totals[row] / counts[row]
            rising |= cut > cuts[row]
            cuts[row] = max(cuts[row], cut)
    for expert, column in enumerate(by_expert):
        for row in range(len(values)):
            values[row, expert] = min(max(column[row] - cuts[row], 0.0), 1.0)
    return True


class Actions:
    space: Any

    def __init__(self, game: AnyGame) -> None:
        self.game = game

    def masks(self, state: State) -> Array:
        """int8 [batch, actions]: 0 for an action that duplicates another."""
        if isinstance(self.space, spaces.Box):
            raise InputError("only discrete actions have masks")
        count = self.space.n if isinstance(self.space, spaces.Discrete) else self.space.nvec.sum()
        return np.ones((len(state.position), count), np.int8)


class LearnerActions(Actions):
    """A label or an expert in pure mode. Otherwise a probability, which is clipped, or weights, which are projected."""

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self._classifies, self._pure = game.kind == "classification", game.mode == "pure"
        self._choices = 2 if self._classifies else game.n_experts
        self.space = (
            spaces.Discrete(self._choices) if self._pure else action_box(1 if self._classifies else self._choices)
        )

    def decode(self, actions: Any, size: int) -> Array:
        if self._pure:
            choices = read_indices(actions, (size,), self._choices)
            return choices.astype(float) if self._classifies else self.game.one_hot(choices)
        if self._classifies:
            return read_box(actions, (size, 1), _onto_unit_cube).ravel()
        return read_box(actions, (size, self._choices), _onto_simplex)

    def encode(self, predictions: Array) -> Array:
        if self._pure:
            return predictions.astype(np.int64) if self._classifies else predictions.argmax(axis=1)
        return predictions.reshape(len(predictions), -1).astype(np.float32)


class AdversaryActions(Actions, ABC):
    """One action fixes the whole round: the point, and an intent from which the outcome follows."""

    @abstractmethod
    def decode(self, actions: Any, state: State) -> tuple[Instances, Array]: ...

    @abstractmethod
    def encode(self, state: State, instances: Instances, predictions: Array, outcomes: Array) -> Array: ...

    def outcomes(self, intents: Array, predictions: Array) -> Array:
        """An odd intent contradicts the rounded prediction, and an even one confirms it."""
        labels = intents.copy()
        _follow_intents(labels, predictions)
        return labels


@compiled
def _follow_intents(intents: Array, predictions: Array) -> None:
    for row in range(len(intents)):
        intents[row] = (intents[row] ^ rounded(predictions[row])) & 1


class PointActions(AdversaryActions):
    """2·x + c asks point x, with intent c."""

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self._count = 2 * game.hypotheses.n_points
        self.space = spaces.Discrete(self._count)

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        indices = read_indices(actions, (len(state.position),), self._count)
        return indices >> _ONE, indices

    def encode(self, state: State, instances: Array, predictions: Array, outcomes: Array) -> Array:
        return 2 * instances + (outcomes == contradiction(predictions))

    def masks(self, state: State) -> Array:
        """Both intents give a settled point the same label, so only contradiction is left in."""
        if self.game.noise == "any":
            return super().masks(state)
        masks = np.empty((len(state.position), self._count), np.int8)
        _mask_points(self.game.ledger.alive(state.position), self.game.hypotheses.columns, masks)
        return masks


@compiled
def _mask_points(spaces: Array, columns: Array, masks: Array) -> None:
    for row in range(len(spaces)):
        for point in range(len(columns)):
            ones = zeros = np.uint64(0)
            for word in range(spaces.shape[1]):
                ones |= spaces[row, word] & columns[point, word]
                zeros |= spaces[row, word] & ~columns[point, word]
            masks[row, 2 * point], masks[row, 2 * point + 1] = (ones != 0) & (zeros != 0), 1


class RealPointActions(AdversaryActions):
    """The point, then an entry that contradicts if it is above 0.

    On the line the point is its place in the gaps still in dispute, from -1 to 1. Elsewhere it is its coordinates.
    """

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self._on_line = isinstance(game.hypotheses, LineClass)
        self.space = action_box(game.hypotheses.dimensions + 1)

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        values = read_box(actions, (len(state.position), *self.space.shape), _all_finite).clip(-1, 1)
        if self._on_line:
            points = objects(map(_point_at, state.position, values[:, 0]))
        else:
            points = objects(map(self.game.hypotheses.point, values[:, :-1].astype(np.float32)))
        return points, (values[:, -1] > 0).astype(np.int64)

    def encode(self, state: State, instances: Array, predictions: Array, outcomes: Array) -> Array:
        if self._on_line:
            points = np.array(list(map(place_in_gaps, state.position, instances))) * 2 - 1
        else:
            points = np.array(list(instances), float).clip(-1, 1)
        return np.column_stack([points, np.where(outcomes == contradiction(predictions), 1, -1)]).astype(np.float32)


def _point_at(region: Any, entry: float) -> Fraction:
    gaps = region.gaps
    place = Fraction(round((entry + 1) / 2 * _PLACES), _PLACES) * len(gaps)
    number = min(int(place), len(gaps) - 1)
    low, high = gaps[number]
    return low + (place - number) * (high - low)


class LossActions(AdversaryActions):
    """The losses: clipped to [0, 1], or one bit for each expert."""

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self.space = (
            spaces.MultiDiscrete([2] * game.n_experts) if game.losses == "binary" else action_box(game.n_experts)
        )

    def decode(self, actions: Any, state: State) -> tuple[None, Array]:
        if self.game.losses == "binary":
            return None, read_indices(actions, state.position.shape, 2).astype(float)
        return None, read_box(actions, state.position.shape, _onto_unit_cube)

    def encode(self, state: State, instances: Instances, predictions: Array, outcomes: Array) -> Array:
        return outcomes.astype(self.space.dtype)

    def outcomes(self, intents: Array, predictions: Array) -> Array:
        return intents
