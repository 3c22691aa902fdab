"""A class's dimensions with their certificates, as JSON fields and as lines of text."""

import math
from collections.abc import Callable
from typing import Any

from online_games.classification.dimensions.certificates import (
    littlestone_dimension,
    shattered_set,
    shattered_tree,
    vc_dimension,
)
from online_games.classification.players.trees import BisectionTree, StrategyTree, tree_text
from online_games.core.errors import BudgetExceeded
from online_games.core.io.text import printable
from online_games.hypotheses import FiniteClass, HypothesisClass
from online_games.hypotheses.real import Point, exact_texts

_REAL_TREE_DEPTH = 4


class DimensionReport:
    def __init__(self, hypotheses: HypothesisClass, budget: int | None) -> None:
        self.hypotheses, self._budget = hypotheses, budget
        self.fields: dict[str, Any] = {}
        self.lines: list[str] = []
        self.tree: StrategyTree | BisectionTree | None = None  # if the budget reaches it
        if isinstance(hypotheses, FiniteClass):
            self.fields |= {"n_hypotheses": len(hypotheses), "n_points": hypotheses.n_points}
            self.fields["point_names"] = hypotheses.point_names
            self.lines.append(f"{len(hypotheses)} hypotheses on {hypotheses.n_points} points")
            self._add_dimensions(hypotheses.point_name, None)
        elif hypotheses.margin:
            self.fields |= {"littlestone": None, "vc": None}
            self.lines.append("dimensions under a margin are not computed")
        else:
            self._add_dimensions(hypotheses.point_name, _REAL_TREE_DEPTH)

    def _add_dimensions(self, point_name: Callable[[Any], str], depth: int | None) -> None:
        if self._add_dimension("vc", "VC dimension", vc_dimension):
            points = shattered_set(self.hypotheses)
            self.fields["shattered_set"] = list(map(_plain, points))
            self.lines.append(f"shattered set: {', '.join(printable(point_name(x)) for x in points) or 'empty'}")
        if self._add_dimension("littlestone", "Littlestone dimension", littlestone_dimension):
            self.tree = shattered_tree(self.hypotheses, depth, budget=self._budget)
            self.fields["shattered_tree"] = list(map(_plain, self.tree.points))
            self.lines.append("shattered tree (0→ and 1→ give the label of the point above):")
            self.lines.append(tree_text(self.tree, self.hypotheses.point_name))

    def _add_dimension(self, key: str, title: str, solver: Callable[..., float]) -> bool:
        """Adds the dimension or its bounds, and returns whether the budget sufficed."""
        try:
            size = solver(self.hypotheses, budget=self._budget)
        except BudgetExceeded as error:
            self.fields |= {key: None, f"{key}_bounds": [error.lower, error.upper]}
            self.lines.append(printable(error))
            return False
        self.fields[key] = "inf" if size == math.inf else size  # JSON has no infinity
        self.lines.append(f"{title}: {'infinite' if size == math.inf else size}")
        return True


def _plain(point: Point) -> int | list[str]:
    return point if isinstance(point, int) else exact_texts(point)
