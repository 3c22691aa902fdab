"""Strategy trees, and the check that a class allows all their paths."""

import html
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from online_games.classification.rules import ClassificationGame
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.core.io.text import printable
from online_games.core.rounds import State
from online_games.hypotheses.real import Point, exact_texts

_MOST_LISTED_DEPTH, _MOST_LEVELS_WRITTEN = 20, 5


class _Tree:
    def _repr_html_(self: Any) -> str:
        """A tree does not know its class, so it cannot use the points' names."""
        is_numbered = self.depth > 0 and isinstance(self.point(), int | np.integer)
        text = tree_text(self, str if is_numbered else lambda point: ", ".join(exact_texts(point)))
        note = "\nPoints are numbered from 0." * is_numbered
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(text + note)}</pre>'


@dataclass(frozen=True, init=False)
class StrategyTree(_Tree):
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
class BisectionTree(_Tree):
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


def tree_text(tree: StrategyTree | BisectionTree, point_name: Callable[[Any], str]) -> str:
    """Each point, above what is asked after label 0 and after label 1."""
    levels = min(tree.depth, _MOST_LEVELS_WRITTEN)

    def lines(path: Sequence[int], indent: str) -> Iterator[str]:
        for label, branch, stem in ((0, "├─", "│    "), (1, "└─", "     ")) if len(path) + 1 < levels else ():
            yield f"{indent}{branch}{label}→ {printable(point_name(tree.point((*path, label))))}"
            yield from lines((*path, label), indent + stem)

    if not levels:
        return "(the empty tree)"
    cut = [f"(the first {levels} of {tree.depth} levels)"] if levels < tree.depth else []
    return "\n".join([printable(point_name(tree.point())), *lines((), ""), *cut])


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
