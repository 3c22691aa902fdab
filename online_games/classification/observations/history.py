"""The learner's "history" and "sequence" observations: the examples so far, and nothing of the class."""

import numpy as np

from online_games.classification.rules import FiniteGame, RealGame
from online_games.core import limits
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending
from online_games.hypotheses.real import coordinates

MARKS = 3  # the entries of a slot that follow its features


def history_size(n_slots: int, n_features: int, observation: str) -> int:
    size = n_slots * (n_features + MARKS) + n_features + CLOCK
    return limits.checked_history(observation, size, f"{n_slots:,} examples of {n_features:,} features", "features")


class HistoryObserver(Observer[FiniteGame]):
    """The learner's "history" of a finite class: a list of slots, the features of the point asked, and the clock.

    A slot holds an example's features, its label, 1 if the learner erred on it, and a 1. Each feature is scaled to run
    from 0 to 1 over the points. A probability has erred if it rounds to the wrong label, and ½ rounds to 0. Unused
    slots are zeros, and come last.

    The order of the examples says nothing about the target, so they are sorted: mistakes first, then by point and
    label. With noise there is a slot for each round. Without it a repeat says nothing either, so a point has one slot,
    marked if the learner ever erred on it, and there are min(T, points) slots. A search can then merge histories that
    differ in no other way.
    """

    content, shows_features, padding = "examples", True, 0.0
    name = "history"

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game, shows_pending=True)
        n_points = game.hypotheses.n_points
        self.n_slots = self._count_slots()
        self.items = game.hypotheses.features.shape[1]
        self.size = history_size(self.n_slots, self.items, self.name)
        self._features = _scaled(game.hypotheses.features)
        # An example's code is 2·point + label, plus `_correct` unless the learner erred on it.
        self._correct, self._unused = 2 * n_points, 4 * n_points

    def _count_slots(self) -> int:
        return self.game.horizon if self.game.noise else min(self.game.horizon, self.game.hypotheses.n_points)

    def start(self, size: int) -> Memory:
        return (np.full((size, self.n_slots), self._unused, np.min_scalar_type(self._unused)),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        assert played.instances is not None
        examples, codes = 2 * played.instances + played.outcomes, memory[0].copy()
        rows, slots = np.arange(len(codes)), np.full(len(codes), self.n_slots - 1)  # the last, which is unused
        if not self.game.noise:
            same = (codes < self._unused) & (codes % self._correct == examples[:, None])
            slots = np.where(same.any(axis=1), same.argmax(axis=1), slots)
        codes[rows, slots] = np.minimum(codes[rows, slots], examples + self._correct * ~_erred(played))
        codes.sort(axis=1)
        return (codes,)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        codes = memory[0]
        slots = np.zeros((*codes.shape, self.items + MARKS), np.float32)
        used = codes < self._unused
        shown = codes[used]
        points, labels = np.divmod(shown % self._correct, 2)
        slots[used] = np.column_stack([self._features[points], labels, shown < self._correct, np.ones(len(shown))])
        asked = np.zeros((len(codes), self.items)) if pending is None else self._features[pending]
        return self._with_clock(state, slots.reshape(len(codes), -1), asked)

    def places_in(self, wide: "HistoryObserver") -> Array | None:
        if self.n_slots > wide.n_slots or self.items > wide.items:
            return None
        slot, width = np.r_[: self.items, wide.items : wide.items + MARKS], wide.items + MARKS
        slots = (width * np.arange(self.n_slots)[:, None] + slot).ravel()
        return np.r_[slots, width * wide.n_slots + np.arange(self.items), wide.size - CLOCK : wide.size]


class SequenceObserver(HistoryObserver):
    """The learner's "sequence" of a finite class: T slots, the features of the point asked, and the clock.

    There is a slot for each round, in order, so a search can merge no two histories. It holds the point's features, its
    label, 1 if the learner erred, and a 1, all as in "history". The slots of rounds still to come are zeros.
    """

    name = "sequence"

    def _count_slots(self) -> int:
        return self.game.horizon

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        assert played.instances is not None
        codes = memory[0].copy()
        codes[:, state.round] = 2 * played.instances + played.outcomes + self._correct * ~_erred(played)
        return (codes,)


class RealHistoryObserver(Observer[RealGame]):
    """The learner's "history" and "sequence" of a real-valued class: T slots, the point asked, and the clock.

    There is a slot for each round, in order. It holds the point's coordinates, its label, 1 if the learner erred, and a
    1. Each coordinate is clipped to [−1, 1] and then scaled to [0, 1]. A probability has erred if it rounds to the
    wrong label, and ½ rounds to 0. The slots of rounds still to come are zeros.
    """

    content = "examples"

    def __init__(self, game: RealGame, name: str) -> None:
        super().__init__(game, shows_pending=True)
        self.items = game.hypotheses.dimensions
        self.size = history_size(game.horizon, self.items, name)

    def start(self, size: int) -> Memory:
        return (np.zeros((size, self.game.horizon, self.items + MARKS), np.float32),)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        assert played.instances is not None
        slots = memory[0].copy()
        marks = played.outcomes, _erred(played), np.ones(len(slots))
        slots[:, state.round] = np.column_stack([_in_unit_cube(played.instances), *marks])
        return (slots,)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        slots = memory[0]
        asked = np.zeros((len(slots), self.items)) if pending is None else _in_unit_cube(pending)
        return self._with_clock(state, slots.reshape(len(slots), -1), asked)


def _erred(played: Round) -> Array:
    """Whether the learner erred. A probability counts as the label that it rounds to, and a half as 0."""
    return (played.predictions > 0.5) != played.outcomes


def _scaled(features: Array) -> Array:
    shifted = features / 2 - features.min(axis=0) / 2  # halved, so that no difference overflows
    spans = shifted.max(axis=0)
    return (shifted / np.where(spans > 0, spans, 1)).astype(np.float32)


def _in_unit_cube(points: Array) -> Array:
    return (np.array([coordinates(point) for point in points], float).clip(-1, 1) + 1) / 2
