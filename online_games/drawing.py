"""Transcripts and trees as pictures, and transcripts as animations and web pages."""

import io
from functools import singledispatch
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from online_games.classification.dimensions.tree_pictures import paint_tree, tree_size
from online_games.classification.display.board import class_board
from online_games.classification.display.pictures import paint_finite_game, paint_real_game
from online_games.classification.players.trees import BisectionTree, StrategyTree
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.storage import PathLike, write_whole
from online_games.core.records.transcript import Transcript
from online_games.display.page import board_of, page_of
from online_games.display.panels import SIZE, Panels, paint_score, titled_grid
from online_games.display.style import PICTURE_FORMATS, NotebookFigure, figure_of, panels, save_figure
from online_games.experts.pictures import paint_experts_game
from online_games.experts.rules import ExpertsGame
from online_games.hypotheses import hypothesis_class
from online_games.orders.pictures import paint_order
from online_games.orders.rules import OrderGame


@singledispatch
def paint(game: Game, figure: Figure, transcript: Transcript | None, axes: Panels = ()) -> None:
    """The picture of a game so far. A user's game may have a method `paint(figure, transcript)`."""
    if hasattr(game, "paint"):
        if axes:
            raise InputError(f"{game.kind}.paint lays out a whole figure, so it cannot draw in `ax`")
        game.paint(figure, transcript)
    else:
        axes = axes or [figure.add_subplot(titled_grid(figure, game, transcript)[:, :])]
        paint_score(axes[0], game, transcript, "the most possible", game.score_bounds[1])


paint.register(FiniteGame, paint_finite_game)
paint.register(RealGame, paint_real_game)
paint.register(ExpertsGame, paint_experts_game)
paint.register(OrderGame, paint_order)
board_of.register(FiniteGame, class_board)

_MOST_FRAMES, _FRAME_MS, _LAST_FRAME_MS = 60, 700, 3000
_PANELS = {
    ClassificationGame: ("the class", "the points asked", "the score"),
    ExpertsGame: ("the weights", "the losses", "the score"),
    OrderGame: ("the score", "the classes"),
}


def draw(
    subject: Transcript | StrategyTree | BisectionTree,
    path: PathLike | None = None,
    hypotheses: Any = None,
    *,
    ax: Any = None,
) -> Figure | None:
    """Save a picture of a transcript, or of a tree's first six levels. Without a `path`, its figure is returned.

    Args:
        path: A .png, .svg or .pdf file. A transcript can also be a .gif, or an .html page of its rounds.
        hypotheses: The class that names a tree's points.
        ax: Your own Matplotlib axes to draw in, one for each panel.
    """
    suffix = "" if path is None else Path(path).suffix.lower()
    if path is not None and isinstance(subject, Transcript) and suffix[1:] not in PICTURE_FORMATS:
        if suffix not in (".html", ".gif"):
            raise InputError(f"{path}: the name must end in .png, .svg, .pdf, .gif or .html")
        if ax is not None:
            raise InputError(f"{path} has a view of each round, so it cannot be drawn in `ax`")
        write_whole(path, page_of(subject).encode() if suffix == ".html" else _animation(subject))
        return None
    if isinstance(subject, Transcript):
        names = next((names for kind, names in _PANELS.items() if isinstance(subject.game, kind)), ["the score"])
        with panels(ax, names, list) as axes:
            figure = figure_of(axes[0]) if axes else NotebookFigure(SIZE)
            paint(subject.game, figure, subject, axes)
    elif isinstance(subject, StrategyTree | BisectionTree):
        size = tree_size(subject)
        with panels(ax, ["the tree"], lambda: [NotebookFigure(size, layout="constrained").add_subplot()]) as axes:
            figure = figure_of(axes[0])
            paint_tree(axes[0], subject, None if hypotheses is None else hypothesis_class(hypotheses))
    else:
        raise InputError(f"only a transcript or a tree can be drawn; got {subject!r}")
    if path is None:
        return figure
    save_figure(figure, path)
    return None


def _animation(transcript: Transcript) -> bytes:
    """A GIF of the picture after each round, or after evenly spaced rounds of a long game."""
    lengths = np.linspace(len(transcript), 1, min(len(transcript), _MOST_FRAMES)).round().astype(int)[::-1]
    figures: Any = (draw(transcript[:length]) for length in lengths)
    first, *later = (Image.open(io.BytesIO(figure._repr_png_())).convert("RGB") for figure in figures)
    content, durations = io.BytesIO(), [_FRAME_MS] * len(later) + [_LAST_FRAME_MS]
    first.save(content, "GIF", save_all=True, append_images=later, duration=durations, loop=0)
    return content.getvalue()
