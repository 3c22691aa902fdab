"""Strategy trees, and the check that a class allows all their paths."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from online_games.classification.rules import ClassificationGame
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.rounds import State
from online_games.hypotheses.real import Point

_MOST_LISTED_DEPTH = 20


@dataclass(frozen=True, init=False)
class StrategyTree:
    """A complete binary tree of points, level by level: after label y, node i leads to node 2i + 1 + y.

    As an adversary it asks its node's point, contradicts the prediction, and moves to the child of that label.
    """

    points: tuple[Point, ...]

    def __init__(self, points: Iterable[Point]) -> None:
        object.__setattr__(self, "points", tuple(points))
        if len(self.points) != 2**self.depth - 1:
            raise InputError(f"a complete tree has 0, 1, 3, 7, 15, … points; got {len(self.points)}")

    @property
    def depth(self) -> int:
        """The number of levels."""
        return len(self.points).bit_length()

    def point(self, labels: Sequence[int] = ()) -> Point:
        """The point that is asked after these labels."""
        _check_path(labels, self.depth)
        node = 0
        for label in labels:
            node = 2 * node + 1 + int(label)
        return self.points[node]


@dataclass(frozen=True)
class BisectionTree:
    """The shattered tree of a real-valued class. Its points are computed on demand, so any depth will do."""

    dimensions: int | None  # None on the line, where a point is a bare number
    depth: int

    @property
    def points(self) -> tuple[Point, ...]:
        """All 2^depth - 1 points, level by level, as in a StrategyTree."""
        limits.whole_number("the depth of a tree that is listed whole", self.depth, 0, _MOST_LISTED_DEPTH)
        return tuple(
            self.point(path) for level in range(self.depth) for path in itertools.product((0, 1), repeat=level)
        )

    def point(self, labels: Sequence[int] = ()) -> Point:
        _check_path(labels, self.depth)
        middle = Fraction(int("".join(str(int(label)) for label in labels) + "1", 2), 2 ** (len(labels) + 1))
        return middle if self.dimensions is None else (middle, *[Fraction(0)] * (self.dimensions - 1))


def _check_path(labels: Sequence[int], depth: int) -> None:
    if len(labels) >= depth or not set(labels) <= {0, 1}:
        raise InputError(f"a path to a node is fewer than {depth} labels, each 0 or 1")


def all_paths_legal(game: ClassificationGame, tree: StrategyTree) -> bool:
    points = game.checked_instances(tree.points, len(tree.points))
    most_rows = max(1, 2**22 // game.positions.first.nbytes)
    pending = [(game.start(), np.zeros(1, np.int64))] if tree.depth else []
    while pending:
        state, nodes = pending.pop()
        nodes, labels = nodes.repeat(2), np.tile(np.arange(2, dtype=np.int64), len(nodes))
        state = State(state.round, state.position.repeat(2, axis=0))
        if (game.admit(state, points[nodes]) != points[nodes]).any():
            return False
        state, played = game.step(state, points[nodes], np.zeros(len(nodes)), labels)
        if (played.outcomes != labels).any():
            return False
        children = 2 * nodes + 1 + labels
        for first in range(0, len(nodes) if state.round < tree.depth else 0, most_rows):
            rows = slice(first, first + most_rows)
            pending.append((State(state.round, state.position[rows]), children[rows]))
    return True
