"""Transcripts and trees as PNG or SVG files."""

import itertools
from typing import Any

from matplotlib.figure import Figure

from online_games.classification.certificates import BisectionTree, StrategyTree
from online_games.classification.pictures import SIZE, paint_game
from online_games.core.errors import InputError
from online_games.core.storage import PathLike
from online_games.core.transcript import Transcript
from online_games.display.style import BLUE, GREY, ORANGE, save_figure, short, styled
from online_games.hypotheses import hypothesis_class

_MOST_LEVELS = 6


def draw(subject: Transcript | StrategyTree | BisectionTree, path: PathLike, hypotheses: Any = None) -> None:
    """Save a picture of a transcript, or of a tree's first six levels. `hypotheses` names a tree's points."""
    with styled():
        if isinstance(subject, Transcript):
            figure = Figure(SIZE)
            paint_game(figure, subject.game, subject)
        elif isinstance(subject, StrategyTree | BisectionTree):
            figure = _tree_figure(subject, None if hypotheses is None else hypothesis_class(hypotheses))
        else:
            raise InputError(f"only a transcript or a tree can be drawn; got {subject!r}")
    save_figure(figure, path)


def _tree_figure(tree: StrategyTree | BisectionTree, hypotheses: Any) -> Figure:
    """Grows to the right, which leaves room for names."""
    levels = min(tree.depth, _MOST_LEVELS)
    figure = Figure((max(6.0, 1.5 * levels), max(2.0, 0.8 + 0.15 * 2**levels)), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.5, max(levels, 1) - 0.5), ylim=(1, 0))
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
    return figure
