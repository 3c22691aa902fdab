"""The picture of an experts game so far."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.display.panels import Panels, by_round, mwu_bound, paint_score, titled_grid
from online_games.display.style import GREEN, ORANGE
from online_games.experts.rules import ExpertsGame

_MOST_EXPERTS, _MOST_COLUMNS = 32, 512  # so that each cell has a pixel


def paint_experts_game(game: ExpertsGame, figure: Figure, transcript: Transcript | None, axes: Panels = ()) -> None:
    if not axes:
        grid = titled_grid(
            figure, game, transcript, left=0.08, bottom=0.11, hspace=0.35, wspace=0.12, width_ratios=(5, 3)
        )
        axes = [figure.add_subplot(place) for place in (grid[0, 0], grid[1, 0], grid[:, 1])]
    (above, below, right), experts = axes, _experts_drawn(game, transcript)
    _paint_experts(above, game, transcript, experts, "weights", "Blues")
    _paint_experts(below, game, transcript, experts, "losses", "Reds")
    above.set_xlabel("")
    if transcript and transcript.rounds.rival is not None and len(transcript) <= _MOST_COLUMNS:
        rounds, rows = np.indices((len(transcript), len(experts))).reshape(2, -1)
        size = min(60, (160 / len(experts)) ** 2 / 8, (350 / len(transcript)) ** 2 / 2)
        above.scatter(
            rounds + 1, rows - 0.25, size * transcript.rounds.rival[rounds, experts[rows]], ORANGE, linewidths=0
        )
        above.set_title(f"{above.get_title()}\nthe rival's weights are the areas of the dots")
    bound = ("bound on the value", game.value_bounds()[1]) if game.switches else mwu_bound(game.n_experts, game.horizon)
    paint_score(right, game, transcript, *bound)


def _experts_drawn(game: ExpertsGame, transcript: Transcript | None) -> Array:
    """The experts to draw. If not all fit: those on the best path, and then those that the learner trusted most."""
    if not transcript or game.n_experts <= _MOST_EXPERTS:
        return np.arange(min(game.n_experts, _MOST_EXPERTS))
    on_path = np.bincount(transcript.witness, minlength=game.n_experts)
    return np.sort(np.lexsort((-transcript.weights.sum(axis=0), -on_path))[:_MOST_EXPERTS])


def _paint_experts(
    axes: Axes, game: ExpertsGame, transcript: Transcript | None, experts: Array, name: str, colours: str
) -> None:
    title, is_crowded = name, len(experts) > _MOST_EXPERTS // 3
    noun = "arm" if game.feedback == "bandit" else "expert"
    if transcript:
        # Rounds are averaged, since every other round alone would hide half of an alternating sequence.
        starts = np.unique(np.arange(_MOST_COLUMNS) * len(transcript) // _MOST_COLUMNS)
        sums = np.add.reduceat(getattr(transcript, name)[:, experts], starts)
        values = sums / np.diff(starts, append=len(transcript))[:, None]
        extent = (0.5, len(transcript) + 0.5, len(experts) - 0.5, -0.5)
        dark = values.max() if is_crowded and values.any() else 1  # weights spread over many would all be pale
        axes.imshow(values.T, cmap=colours, vmin=0, vmax=dark, aspect="auto", interpolation="nearest", extent=extent)
        rows = np.where(np.isin(transcript.witness, experts), np.searchsorted(experts, transcript.witness), np.nan)
        line = np.arange(len(rows) + 1) + 0.5, np.append(rows, rows[-1])
        for colour, width in [(GREEN, 1)] if is_crowded else [("white", 3.5), (GREEN, 2)]:
            axes.plot(*line, color=colour, linewidth=width, drawstyle="steps-post", solid_capstyle="butt")
        if game.feedback == "bandit" and name == "losses" and len(transcript) <= _MOST_COLUMNS:
            is_drawn = np.isin(draws := np.asarray(transcript.draws), experts)
            dots = np.flatnonzero(is_drawn) + 1, np.searchsorted(experts, draws[is_drawn]) + 0.25
            for colour, size in [("white", 6), ("black", 3)]:  # so that they show on dark cells too
                axes.plot(*dots, ".", color=colour, markersize=size * min(1, 100 / len(transcript)) ** 0.5)
            title += ", draws as dots"
        title += f" (pale 0, dark {dark:.2g}), and the best {'path' if game.switches else noun} (green)"
    by_round(axes, game, transcript)
    label = noun if len(experts) == game.n_experts else f"{len(experts)} of the {noun}s"
    axes.set(title=title, ylabel=label, ylim=(len(experts) - 0.5, -0.5))
    axes.yaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda row, _: str(experts[int(np.clip(row, 0, len(experts) - 1))])))
