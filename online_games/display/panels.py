"""What the pictures of all games share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.ticker import MaxNLocator

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.records.summaries import score_text
from online_games.core.records.transcript import Transcript
from online_games.core.rounding import to_digits
from online_games.display.style import GREY, RED, short

SIZE = (9.6, 4.8)  # inches at 100 dpi: video codecs want even sides
MOST_ROWS, MOST_COLUMNS = 256, 1024
_FEWEST_ROUNDS = 32
Panels = Sequence[Axes]  # a `paint_` function that is given none lays out its own


def titled_grid(figure: Figure, game: Game, transcript: Transcript | None, **layout: Any) -> GridSpec:
    figure.suptitle(f"{short(game, 80)}: round {len(transcript or ())}")
    usual: dict[str, Any] = {"left": 0.12, "right": 0.97, "top": 0.86, "bottom": 0.16, "hspace": 0.6, "wspace": 0.22}
    return figure.add_gridspec(2, 2, **usual | layout)


def thinned(count: int, most: int) -> Array:
    return np.arange(0, count, max(1, math.ceil(count / most)))


def rounds_drawn(game: Game, transcript: Transcript | None) -> int:
    """The horizon, unless a short game would be squeezed into a corner of it."""
    return min(game.horizon, max(_FEWEST_ROUNDS, 2 * len(transcript or ())))


def by_round(axes: Axes, game: Game, transcript: Transcript | None) -> None:
    axes.set(xlim=(0.5, rounds_drawn(game, transcript) + 0.5), xlabel="round")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def paint_score(axes: Axes, game: Game, transcript: Transcript | None, name: str, bound: float) -> None:
    """Plots the score by round, and `bound`. A game with a changed score gets the trivial bound instead."""
    scores = np.append(0, transcript.scores if transcript else [])
    axes.plot(scores, color=RED)
    if not game.has_known_score:
        name, bound = "the most possible", game.score_bounds[1]
    elif game.hides_feedback:
        name, bound = "bound on the value", game.value_bounds()[1]
    axes.axhline(bound, color=GREY, linestyle="--", label=f"{name}: {to_digits(bound, 4, math.ceil)}")
    by_round(axes, game, transcript)
    axes.set(title=f"{game.score.name}: {score_text(scores[-1], 3)}", xlim=(0, rounds_drawn(game, transcript) + 0.5))
    top = max(scores.max(), 0.5)
    top = max(top, bound) if bound <= 8 * top or game.horizon <= _FEWEST_ROUNDS else top  # or the curve would lie flat
    bottom = min(0, 1.1 * scores.min())
    axes.set_ylim(bottom, top + 0.45 * (top - bottom))
    axes.legend(loc="upper left", borderaxespad=0)


def mwu_bound(n_experts: int, horizon: int) -> tuple[str, float]:
    return "mixed MWU's bound √(2T ln d)", math.sqrt(2 * horizon * math.log(n_experts))
