"""Transcripts and trees as PNG, SVG or PDF files."""

from functools import singledispatch
from typing import Any

from matplotlib.figure import Figure

from online_games.classification.dimensions.tree_pictures import paint_tree, tree_size
from online_games.classification.display.pictures import paint_finite_game, paint_real_game
from online_games.classification.players.trees import BisectionTree, StrategyTree
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.storage import PathLike
from online_games.core.records.transcript import Transcript
from online_games.display.panels import SIZE, Panels, paint_score, titled_grid
from online_games.display.style import NotebookFigure, figure_of, panels, save_figure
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
        hypotheses: The class that names a tree's points.
        ax: Your own Matplotlib axes to draw in, one for each panel.
    """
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
