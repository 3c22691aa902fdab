"""The picture of a classification game so far."""

import textwrap
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.markers import CARETLEFT, CARETRIGHT
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from online_games.classification.display.notation import distinct_points, survivors
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.io.text import printable
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array
from online_games.core.records.summaries import MISTAKE
from online_games.core.records.transcript import Transcript, steps
from online_games.core.referee import final_state
from online_games.display.panels import (
    MOST_COLUMNS,
    MOST_ROWS,
    Panels,
    by_round,
    mwu_bound,
    paint_score,
    rounds_drawn,
    thinned,
    titled_grid,
)
from online_games.display.style import BLUE, ORANGE, figure_of, short
from online_games.hypotheses.line import LineClass

_MOST_TICKS, _MOST_POINTS_NAMED, _MOST_MARKS = 20, 18, 4096
_FEWEST_SHARE = 30  # the surviving rows take at least about 1/30 of the table
_LAYOUT = {
    "width_ratios": (1, 2.3),
    "height_ratios": (2.7, 1),
    "wspace": 0.3,
    "hspace": 0.42,
    "bottom": 0.12,
    "right": 0.98,
}
_CELLS = ListedColormap(["#f7f7f7", "#d5d9de", ORANGE, BLUE])  # ruled out 0 and 1; surviving 0 and 1


def paint_finite_game(game: FiniteGame, figure: Figure, transcript: Transcript | None, axes: Panels = ()) -> None:
    left, above, below = axes or _laid_out(figure, game, transcript, 0.15)
    _paint_table(left, game, transcript)
    _paint_questions(above, game, transcript)
    paint_score(below, game, transcript, *_classic_bound(game))


def paint_real_game(game: RealGame, figure: Figure, transcript: Transcript | None, axes: Panels = ()) -> None:
    left, above, below = axes or _laid_out(figure, game, transcript, 0.07)
    paint_points = _paint_line if isinstance(game.hypotheses, LineClass) else _paint_plane
    paint_points(left, game, transcript)
    _paint_questions(above, game, transcript)
    name = "Perceptron's bound" if game.hypotheses.margin else "every round"
    paint_score(below, game, transcript, name, game.perceptron_bound)


def _laid_out(figure: Figure, game: ClassificationGame, transcript: Transcript | None, margin: float) -> Panels:
    grid = titled_grid(figure, game, transcript, left=margin, **_LAYOUT)
    return [figure.add_subplot(place) for place in (grid[:, 0], grid[0, 1], grid[1, 1])]


def _classic_bound(game: FiniteGame) -> tuple[str, float]:
    if game.is_agnostic:
        return mwu_bound(len(game.hypotheses), game.horizon)
    bound = theorems.binomial_weights_bound(len(game.hypotheses), game.allowed_errors)
    return "Binomial Weights' bound" if game.noise else "Halving's bound", bound


def _paint_table(axes: Axes, game: FiniteGame, transcript: Transcript | None) -> None:
    hypotheses, alive = game.hypotheses, survivors(game, final_state(game, transcript.rounds if transcript else None))
    living = np.flatnonzero(alive)
    rows = np.union1d(thinned(len(alive), MOST_ROWS), living[thinned(len(living), MOST_ROWS // 2)])
    is_sample = len(rows) < len(alive) or hypotheses.n_points > MOST_COLUMNS
    height = max(1, len(rows) // (_FEWEST_SHARE * len(living)))  # or a lone survivor would be too thin to see
    rows = rows.repeat(np.where(alive[rows], height, 1))
    points = thinned(hypotheses.n_points, MOST_COLUMNS)
    cells = hypotheses.table[np.ix_(rows, points)] + 2 * alive[rows, None]
    axes.imshow(cells, cmap=_CELLS, vmin=0, vmax=3, aspect="auto", interpolation="nearest")
    verb = "lead" if game.is_agnostic else "left"
    sample = " (a sample)" * is_sample
    axes.set_title(f"{len(living)} of {len(alive)} hypotheses {verb}{sample}")
    named = _spaced(np.flatnonzero(alive[rows])[height // 2 :: height], len(rows) / _MOST_TICKS)
    names = [printable(hypotheses.hypothesis_name(rows[place])) for place in named]
    lines = 4 if len(named) == 1 else 2  # the target has room for its whole name
    axes.set_yticks(named, [textwrap.fill(name, 21, max_lines=lines, placeholder=" …") for name in names], size=7.5)
    is_numbered = hypotheses.numbers_points
    ticks = thinned(len(points), 12 if hypotheses.n_points <= 100 or not is_numbered else 5)
    slant: dict[str, Any] = {} if is_numbered else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(ticks, [short(hypotheses.point_name(points[tick]), 12) for tick in ticks], size=7.5, **slant)
    axes.set_xlabel("point" if is_numbered else "")


def _paint_line(axes: Axes, game: RealGame, transcript: Transcript | None) -> None:
    axes.set(title="the points, and what stays in dispute", xlabel="x", ylabel="round")
    axes.set_ylim(rounds_drawn(game, transcript) + 0.5, 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.update_datalim([(0, 1), (1, 1)])
    if transcript:
        gaps = [(state.round, *map(float, gap)) for state, _ in steps(transcript) for gap in state.position[0].gaps]
        axes.hlines(*zip(*gaps, strict=True), color="#d5d9de", linewidth=5)
        _paint_examples(axes, transcript.instances.astype(float), np.arange(len(transcript)) + 1, transcript.labels)


def _paint_plane(axes: Axes, game: RealGame, transcript: Transcript | None) -> None:
    dimensions = game.hypotheses.dimensions
    axes.set(title="the points", xlabel="x0", ylabel="x1" if dimensions > 1 else "")
    points = np.zeros((len(transcript or ()), max(2, dimensions)))
    if transcript:
        points[:, :dimensions] = list(transcript.instances)
        _paint_examples(axes, points[:, 0], points[:, 1], transcript.labels)
    reach = 1.1 * np.abs(points).max(initial=1)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    if transcript and dimensions <= 2:
        witness = transcript.witness
        largest = max(map(abs, (*witness.weights, witness.bias))) or 1
        bias, across, up = (float(value / largest) for value in (witness.bias, *witness.weights, 0)[:3])
        x, y = np.meshgrid(*[np.linspace(-reach, reach, 200)] * 2)
        extent = (-reach, reach, -reach, reach)
        sides: Any = across * x + up * y + bias >= 0
        axes.imshow(2 + sides, cmap=_CELLS, vmin=0, vmax=3, extent=extent, origin="lower", aspect="auto", alpha=0.2)
        axes.set_title("the points, and a consistent halfspace")


def _paint_examples(axes: Axes, x: Array, y: Array, labels: Array) -> None:
    axes.scatter(x, y, float(np.clip(1200 / len(labels), 6, 36)), np.where(labels, BLUE, ORANGE), zorder=3)


def _paint_questions(axes: Axes, game: ClassificationGame, transcript: Transcript | None) -> None:
    """A row for each point that was asked. A mark grows with the learner's loss, so no mistake is hidden."""
    by_round(axes, game, transcript)
    axes.set(title="point asked (blue 1, orange 0; large if the learner erred)", xlabel="", yticks=[])
    if not transcript:
        return
    points, rows = distinct_points(transcript.instances)
    losses, rounds = game.learner_loss(transcript.rounds), rounds_drawn(game, transcript)
    large = float(np.clip(1600 / max(rounds, 2 * len(points)), 14, 70))
    for is_wrong in (False, True):
        shown = np.flatnonzero((losses >= MISTAKE) == is_wrong)
        shown = shown[thinned(len(shown), _MOST_MARKS)]
        sizes, colours = large * (0.2 + 0.8 * losses[shown]), np.where(transcript.labels[shown], BLUE, ORANGE)
        axes.scatter(shown + 1, rows[shown], sizes, colours, edgecolors="black", linewidths=0.5 * is_wrong, zorder=3)
    if transcript.rounds.rival is not None:
        _paint_predictions(axes, transcript, rows, large)
    named = _spaced(np.argsort(-np.bincount(rows, losses), kind="stable"), len(points) / _MOST_POINTS_NAMED)
    names = [short(_brief_name(game, points[row]), 14) for row in named]
    if game.is_real and len(set(names)) < len(names):  # too close for a few digits to tell apart
        axes.set_ylabel(f"{len(points)} points, from least to greatest")
    else:
        axes.set_yticks(named, names, size=7.5)
    margin = max(0.5, len(points) / 40)
    axes.set_ylim(-margin, len(points) - 1 + margin)
    axes.grid(axis="y", color="#e8eaed", linewidth=0.6)


def _paint_predictions(axes: Axes, transcript: Transcript, rows: Array, size: float) -> None:
    """A triangle on each side of a round's mark."""
    shown, (_, _, rival) = thinned(len(rows), _MOST_MARKS), transcript.learner.rpartition(" versus ")
    style: dict[str, Any] = {"clip_on": False, "linewidths": 0, "zorder": 3}
    for shift, marker, predictions in (-1, CARETRIGHT, transcript.predictions), (1, CARETLEFT, transcript.rounds.rival):
        beside = offset_copy(axes.transData, figure_of(axes), x=shift * 0.7 * size**0.5, units="points")
        colours = np.where(np.asarray(predictions)[shown] > 0.5, BLUE, ORANGE)
        axes.scatter(shown + 1, rows[shown], size / 2, colours, marker=cast(Any, marker), transform=beside, **style)
    axes.set_title(f"{axes.get_title()}\ntriangles are predictions (left: the learner; right: {short(rival)})")


def _brief_name(game: ClassificationGame, point: Any) -> str:
    is_vector = isinstance(point, tuple)
    return " ".join(f"{float(x):.2g}" for x in point) if is_vector else game.hypotheses.point_name(point)


def _spaced(places: Array, distance: float) -> list[int]:
    """As many of these places as leave room for their names, with the first ones preferred."""
    kept: list[int] = []
    for place in places.tolist():
        if all(abs(place - other) >= distance for other in kept):
            kept.append(place)
    return sorted(kept)
