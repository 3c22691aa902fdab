"""Strategy trees as pictures."""

import itertools
from typing import Any

from matplotlib.axes import Axes

from online_games.classification.players.trees import BisectionTree, StrategyTree
from online_games.display.style import BLUE, GREY, ORANGE, short

_MOST_LEVELS_DRAWN = 6


def tree_size(tree: StrategyTree | BisectionTree) -> tuple[float, float]:
    levels = min(tree.depth, _MOST_LEVELS_DRAWN)
    return max(6.0, 1.5 * levels), max(2.0, 0.8 + 0.15 * 2**levels)


def paint_tree(axes: Axes, tree: StrategyTree | BisectionTree, hypotheses: Any) -> None:
    """Draws the tree from left to right, which leaves room for names."""
    levels = min(tree.depth, _MOST_LEVELS_DRAWN)
    axes.set(xlim=(-0.5, max(levels, 1) - 0.5), ylim=(1, 0))
    axes.set_axis_off()
    owner = "" if hypotheses is None else f"{short(hypotheses.name, 30)}: "
    cut = f", first {levels} levels" if levels < tree.depth else ""
    axes.set_title(f"{owner}a tree of depth {tree.depth}{cut} (orange: label 0, blue: label 1)")
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": GREY}
    for level in range(levels):
        for place, path in enumerate(itertools.product((0, 1), repeat=level)):
            point, height = tree.point(path), (place + 0.5) / 2**level
            if hypotheses is not None:
                point = hypotheses.point_name(point)
            name = " ".join(map(str, point)) if isinstance(point, tuple) else point
            axes.text(level, height, short(name, 16), ha="center", va="center", bbox=box)
            if path:
                parent = (place // 2 + 0.5) / 2 ** (level - 1)
                axes.plot((level - 1, level), (parent, height), color=BLUE if path[-1] else ORANGE)
