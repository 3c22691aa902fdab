"""The dimensions of a class, the certificates that prove them, and the checker for those."""

import math
from collections.abc import Sequence
from typing import Any

from online_games.classification.players.trees import BisectionTree, StrategyTree, all_paths_legal
from online_games.classification.rules import ClassificationGame
from online_games.core import limits
from online_games.core.errors import InputError
from online_games.hypotheses import RealClass, hypothesis_class
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.hypotheses.real import Point
from online_games.hypotheses.vc import largest_shattered_set

_MOST_CHECKED_REAL_DEPTH = 14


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
    if isinstance(game.hypotheses, RealClass) and depth > _MOST_CHECKED_REAL_DEPTH:
        raise InputError(
            f"checking every path is limited to depth {_MOST_CHECKED_REAL_DEPTH} on a real-valued class; play "
            "`bisection` and read the transcript's witness to check one path"
        )
    if not isinstance(game.hypotheses, RealClass) and 2**depth > len(game.hypotheses):
        return False
    if isinstance(certificate, BisectionTree):
        certificate = StrategyTree(certificate.points)
    elif not isinstance(certificate, StrategyTree):
        certificate = StrategyTree(point for level, point in enumerate(certificate) for _ in range(2**level))
    return all_paths_legal(game, certificate)


def _refuse_margin(hypotheses: RealClass) -> None:
    if hypotheses.margin:
        bound = math.floor((hypotheses.dimensions + 1) / hypotheses.margin**2)
        raise InputError(f"dimensions under a margin are not computed; by Perceptron's bound they are at most {bound}")
