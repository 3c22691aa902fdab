"""The dimensions of a class, the certificates that prove them, and the checker for those."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from online_games.classification.game import ClassificationGame
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.game import State
from online_games.hypotheses import RealClass, hypothesis_class
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.hypotheses.real import Point
from online_games.hypotheses.vc import largest_shattered_set

_MOST_CHECKED_REAL_DEPTH, _MOST_LISTED_DEPTH = 14, 20


@dataclass(frozen=True, init=False)
class StrategyTree:
    """A complete binary tree of points, level by level: after label y, node i leads to node 2i + 1 + y."""

    points: tuple[Point, ...]

    def __init__(self, points: Iterable[Point]) -> None:
        object.__setattr__(self, "points", tuple(points))
        if len(self.points) != 2**self.depth - 1:
            raise InputError(f"a complete tree has 0, 1, 3, 7, 15, … points; got {len(self.points)}")

    @property
    def depth(self) -> int:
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
        """All 2^depth - 1 of them, level by level, as in a StrategyTree."""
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


def littlestone_dimension(hypotheses: Any, *, budget: int | None = None) -> int | float:
    """The greatest depth of a shattered tree, exactly. Real-valued classes have `math.inf`."""
    hypotheses = hypothesis_class(hypotheses)
    if isinstance(hypotheses, RealClass):
        _refuse_margin(hypotheses)
        return math.inf
    return littlestone_solver(hypotheses).dimension(budget)


def shattered_tree(
    hypotheses: Any, depth: int | None = None, *, budget: int | None = None
) -> StrategyTree | BisectionTree:
    """A shattered tree: the deepest, or one of the given depth, which a real-valued class requires."""
    hypotheses = hypothesis_class(hypotheses)
    if isinstance(hypotheses, RealClass):
        _refuse_margin(hypotheses)
        if depth is None:
            raise InputError(f"{hypotheses.name} shatters trees of every depth; say which with `depth`")
        on_line = not isinstance(hypotheses.whole().midpoint(), tuple)
        return BisectionTree(None if on_line else hypotheses.dimensions, limits.whole_number("depth", depth, 0))
    tree = StrategyTree(littlestone_solver(hypotheses).tree(budget))
    if depth is None:
        return tree
    if limits.whole_number("depth", depth, 0) > tree.depth:
        raise InputError(f"{hypotheses.name} shatters no tree deeper than {tree.depth}")
    return StrategyTree(tree.points[: 2**depth - 1])


def vc_dimension(hypotheses: Any, *, budget: int | None = None) -> int:
    """The size of a largest shattered set, exactly."""
    return len(shattered_set(hypotheses, budget=budget))


def shattered_set(hypotheses: Any, *, budget: int | None = None) -> tuple[Point, ...]:
    """A largest set of points on which the class takes every labelling."""
    hypotheses = hypothesis_class(hypotheses)
    if not isinstance(hypotheses, RealClass):
        return largest_shattered_set(hypotheses, budget)
    _refuse_margin(hypotheses)
    return hypotheses.shattered_set()


def shatters(hypotheses: Any, certificate: StrategyTree | BisectionTree | Sequence[Point]) -> bool:
    """Check a tree or a set of points by playing every labelling through the rules, with no help from a solver."""
    game = ClassificationGame(hypotheses, horizon=1)
    depth = certificate.depth if isinstance(certificate, StrategyTree | BisectionTree) else len(certificate)
    if game.is_real and depth > _MOST_CHECKED_REAL_DEPTH:
        raise InputError(
            f"checking every path is limited to depth {_MOST_CHECKED_REAL_DEPTH} on a real-valued class; play "
            "`bisection` and read the transcript's witness to check one path"
        )
    if not game.is_real and 2**depth > len(game.hypotheses):
        return False
    if isinstance(certificate, BisectionTree):
        certificate = StrategyTree(certificate.points)
    elif not isinstance(certificate, StrategyTree):
        certificate = StrategyTree(point for level, point in enumerate(certificate) for _ in range(2**level))
    return all_paths_legal(game, certificate)


def all_paths_legal(game: ClassificationGame, tree: StrategyTree) -> bool:
    points = game.legal_instances(tree.points, len(tree.points))
    most_rows = max(1, 2**22 // game.ledger.first.nbytes)
    pending = [(game.start(), np.zeros(1, np.int64))] if tree.depth else []
    while pending:
        state, nodes = pending.pop()
        nodes, labels = nodes.repeat(2), np.tile([0, 1], len(nodes))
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


def _refuse_margin(hypotheses: RealClass) -> None:
    if hypotheses.margin:
        bound = math.floor((hypotheses.dimensions + 1) / hypotheses.margin**2)
        raise InputError(f"dimensions under a margin are not computed; by Perceptron's bound they are at most {bound}")
