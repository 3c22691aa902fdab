"""Draws an environment for the render modes "rgb_array" and "human"."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.display.panels import SIZE
from online_games.display.style import styled
from online_games.drawing import paint


def _paint(game: Game, figure: Figure, shown: Transcript | str | None) -> None:
    """Text is what a learner was told, where the game's picture would show more."""
    if isinstance(shown, str):
        figure.text(0.03, 0.97, shown, family="monospace", verticalalignment="top")
    else:
        paint(game, figure, shown)


def frame(game: Game, shown: Transcript | str | None) -> Array:
    """The picture of the game, as uint8 [height, width, 3]."""
    with styled():
        canvas = FigureCanvasAgg(Figure(SIZE, dpi=100))
        _paint(game, canvas.figure, shown)
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())[:, :, :3].copy()


class Window:
    """A Matplotlib window. On a machine with no display, it is drawn and not shown."""

    def __init__(self, frames_per_second: float) -> None:
        from matplotlib import pyplot

        self._pyplot, self._pause = pyplot, 1 / frames_per_second
        self.figure = pyplot.figure(figsize=SIZE)

    def show(self, game: Game, shown: Transcript | str | None) -> None:
        canvas = self.figure.canvas
        with styled():
            self.figure.clear()
            _paint(game, self.figure, shown)
            canvas.draw()
        if canvas.required_interactive_framework:
            self.figure.show()
            canvas.start_event_loop(self._pause)

    def close(self) -> None:
        self._pyplot.close(self.figure)
