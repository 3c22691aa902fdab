"""A list of classes as one game, in which each row of a batch has a class of its own.

This is the fast way to play a list of classes. It serves the realizable game, the basic observation and the scripted
opponents named here, which reach the class only through the game's `positions`.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from online_games.classification.actions import PointActions
from online_games.classification.positions.error_counts import VersionSpaces
from online_games.classification.positions.vote_counts import POINTS, VoteCounter
from online_games.classification.rules import FiniteGame
from online_games.core.io.specs import split_spec
from online_games.core.numeric.arrays import Array, pack
from online_games.core.numeric.compiling import lean
from online_games.core.rounds import State
from online_games.core.spaces.actions import read_indices
from online_games.hypotheses import FiniteClass
from online_games.hypotheses.littlestone import ClassBatchSolver

_OPPONENTS = ("soa", "halving", "mixture", "greedy", "random", "contrarian")
_MOST_CELLS = 2**27  # a larger list is played one class at a time


class ClassBatchGame(FiniteGame):
    """Its `hypotheses` is the made-up widest class, which gives the spaces their size."""

    positions: "_BatchedVersionSpaces"

    def __init__(self, widest: FiniteGame, classes: Sequence[FiniteClass]) -> None:
        super().__init__(widest.hypotheses, widest.horizon, widest.mode)
        self.positions = _BatchedVersionSpaces(widest.hypotheses, classes)

    @staticmethod
    def can_hold(widest: FiniteGame, n_classes: int, observation: str) -> bool:
        rows, points = widest.hypotheses.table.shape
        cells = n_classes * max(rows, 64) * max(points, 32)  # about what its solver's table takes
        return observation == "basic" and not widest.noise and n_classes > 1 and cells <= _MOST_CELLS

    @staticmethod
    def can_seat(opponent: object) -> bool:
        return opponent is None or (isinstance(opponent, str) and split_spec(opponent)[0] in _OPPONENTS)

    def start_on(self, numbers: Array) -> State:
        """A new game on each of these classes."""
        return State(0, self.positions.firsts.take(numbers, axis=0))


class _BatchedVersionSpaces(VersionSpaces):
    """A position is a bitset, and then the number of its class. The classes' columns are laid end to end."""

    def __init__(self, widest: FiniteClass, classes: Sequence[FiniteClass]) -> None:
        self.hypotheses, self._classes, self.stride = widest, classes, widest.n_points
        self.votes = VoteCounter(classes, widest.n_points)
        n_words = self.votes.blocks.shape[2]
        columns = self.votes.blocks.swapaxes(2, 3).reshape(len(classes), -1, n_words)[:, : widest.n_points]
        self.columns = np.ascontiguousarray(columns.reshape(-1, n_words))
        members = pack(np.arange(64 * n_words) < np.array([len(each) for each in classes])[:, None])
        self.firsts = np.column_stack([members, np.arange(len(classes), dtype=np.uint64)])
        self.first = self.firsts[:1]

    def larger_side(self, position: Array, instances: Array) -> Array:
        places = position[:, -1].view(np.int64) * self.stride + instances
        return self._solver.larger_side(position, self.columns, places)

    @functools.cached_property
    def _solver(self) -> ClassBatchSolver:
        return ClassBatchSolver([each.table for each in self._classes], self.hypotheses.n_points)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_solver"}


class WrappedPointActions(PointActions):
    """Actions past a class's own wrap around to them, as in PaddedActions."""

    def decode(self, actions: Any, state: State) -> tuple[Array, Array]:
        indices = read_indices(actions, (len(state.position),), len(self.choices))
        points = np.empty(len(indices), np.int64)
        _wrap_points(state.position, self.game.positions.votes.sizes, indices, points)
        return points, indices


@lean
def _wrap_points(spaces: Array, sizes: Array, actions: Array, points: Array) -> None:
    for row in range(len(spaces)):
        point, n_points = actions[row] >> 1, sizes[spaces[row, -1], POINTS]
        points[row] = point if point < n_points else point % n_points
