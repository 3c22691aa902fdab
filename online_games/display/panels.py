"""What the pictures of all games share."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.ticker import MaxNLocator

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript, score_text
from online_games.display.style import GREY, RED, short

SIZE = (9.6, 4.8)  # inches at 100 dpi: video codecs want even sides
MOST_ROWS, MOST_COLUMNS = 256, 1024


def titled_grid(figure: Figure, game: Game, transcript: Transcript | None) -> GridSpec:
    figure.suptitle(f"{short(game, 80)}: round {len(transcript or ())}")
    return figure.add_gridspec(2, 2, left=0.12, right=0.97, top=0.86, bottom=0.16, hspace=0.6, wspace=0.22)


def thinned(count: int, most: int) -> Array:
    return np.arange(0, count, max(1, math.ceil(count / most)))


def by_round(axes: Axes, game: Game) -> None:
    axes.set(xlim=(0.5, game.horizon + 0.5), xlabel="round")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def paint_score(axes: Axes, game: Game, transcript: Transcript | None, name: str, bound: float) -> None:
    scores = np.append(0, transcript.scores if transcript else [])
    axes.plot(scores, color=RED)
    axes.axhline(bound, color=GREY, linestyle="--", label=f"{name}: {bound:.3g}")
    by_round(axes, game)
    axes.set(title=f"{game.score.name}: {score_text(scores[-1], 3)}", xlim=(0, game.horizon))
    axes.set_ylim(min(0, 1.1 * scores.min()), 1.35 * max(bound, scores.max(), 0.5))
    axes.legend(loc="upper left", borderaxespad=0)


def mwu_bound(n_experts: int, horizon: int) -> tuple[str, float]:
    return "mixed MWU's bound √(2T ln d)", math.sqrt(2 * horizon * math.log(n_experts))
