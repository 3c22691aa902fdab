"""Transcripts and trees as PNG or SVG files."""

from typing import Any

from matplotlib.figure import Figure

from online_games.classification.dimensions.tree_pictures import tree_figure
from online_games.classification.dimensions.trees import BisectionTree, StrategyTree
from online_games.core.errors import InputError
from online_games.core.io.storage import PathLike
from online_games.core.transcript import Transcript
from online_games.display.panels import SIZE
from online_games.display.style import save_figure, styled
from online_games.hypotheses import hypothesis_class


def draw(subject: Transcript | StrategyTree | BisectionTree, path: PathLike, hypotheses: Any = None) -> None:
    """Save a picture of a transcript, or of a tree's first six levels. `hypotheses` names a tree's points."""
    with styled():
        if isinstance(subject, Transcript):
            figure = Figure(SIZE)
            subject.game.paint(figure, subject)
        elif isinstance(subject, StrategyTree | BisectionTree):
            figure = tree_figure(subject, None if hypotheses is None else hypothesis_class(hypotheses))
        else:
            raise InputError(f"only a transcript or a tree can be drawn; got {subject!r}")
    save_figure(figure, path)
