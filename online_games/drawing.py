"""Transcripts and trees as PNG or SVG files."""

from functools import singledispatch
from typing import Any

from matplotlib.figure import Figure

from online_games.classification.dimensions.tree_pictures import tree_figure
from online_games.classification.display.pictures import paint_finite_game, paint_real_game
from online_games.classification.players.trees import BisectionTree, StrategyTree
from online_games.classification.rules import FiniteGame, RealGame
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.storage import PathLike
from online_games.core.records.transcript import Transcript
from online_games.display.panels import SIZE, paint_score, titled_grid
from online_games.display.style import save_figure, styled
from online_games.experts.pictures import paint_experts_game
from online_games.experts.rules import ExpertsGame
from online_games.hypotheses import hypothesis_class
from online_games.orders.pictures import paint_order
from online_games.orders.rules import OrderGame


@singledispatch
def paint(game: Game, figure: Figure, transcript: Transcript | None) -> None:
    """The picture of a game so far. A user's game may have a method `paint(figure, transcript)`."""
    if hasattr(game, "paint"):
        game.paint(figure, transcript)
    else:
        axes = figure.add_subplot(titled_grid(figure, game, transcript)[:, :])
        paint_score(axes, game, transcript, "the most possible", game.score_bounds[1])


paint.register(FiniteGame, paint_finite_game)
paint.register(RealGame, paint_real_game)
paint.register(ExpertsGame, paint_experts_game)
paint.register(OrderGame, paint_order)


def draw(subject: Transcript | StrategyTree | BisectionTree, path: PathLike, hypotheses: Any = None) -> None:
    """Save a picture of a transcript, or of a tree's first six levels. `hypotheses` names a tree's points."""
    with styled():
        if isinstance(subject, Transcript):
            figure = Figure(SIZE)
            paint(subject.game, figure, subject)
        elif isinstance(subject, StrategyTree | BisectionTree):
            figure = tree_figure(subject, None if hypotheses is None else hypothesis_class(hypotheses))
        else:
            raise InputError(f"only a transcript or a tree can be drawn; got {subject!r}")
    save_figure(figure, path)
