"""The picture of an experts game so far."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from online_games.core.records.transcript import Transcript
from online_games.display.panels import MOST_COLUMNS, MOST_ROWS, by_round, mwu_bound, paint_score, thinned, titled_grid
from online_games.experts.rules import ExpertsGame


def paint_experts_game(game: ExpertsGame, figure: Figure, transcript: Transcript | None) -> None:
    grid = titled_grid(figure, game, transcript)
    _paint_experts(figure.add_subplot(grid[0, 0]), game, transcript, "weights", "Blues")
    _paint_experts(figure.add_subplot(grid[1, 0]), game, transcript, "losses", "Reds")
    paint_score(figure.add_subplot(grid[:, 1]), game, transcript, *mwu_bound(game.n_experts, game.horizon))


def _paint_experts(axes: Axes, game: ExpertsGame, transcript: Transcript | None, name: str, colours: str) -> None:
    if transcript:
        values = getattr(transcript, name)
        values = values[np.ix_(thinned(len(values), MOST_COLUMNS), thinned(game.n_experts, MOST_ROWS))]
        extent = (0.5, len(transcript) + 0.5, game.n_experts - 0.5, -0.5)
        axes.imshow(values.T, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest", extent=extent)
    by_round(axes, game)
    axes.set(title=f"{name} (pale 0, dark 1)", ylabel="expert", ylim=(game.n_experts - 0.5, -0.5))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
