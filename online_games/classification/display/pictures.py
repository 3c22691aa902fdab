"""The picture of a classification game so far."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from online_games.classification.display.notation import survivors
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.numeric import theorems
from online_games.core.records.replays import final_state
from online_games.core.records.transcript import Transcript, steps
from online_games.display.panels import MOST_COLUMNS, MOST_ROWS, by_round, mwu_bound, paint_score, thinned, titled_grid
from online_games.display.style import BLUE, GREEN, GREY, ORANGE, RED, short
from online_games.hypotheses.line import LineClass

_MOST_TICKS, _MOST_MARKED_ROUNDS = 24, 32
_CELLS = ListedColormap(["#f7f7f7", "#d5d9de", ORANGE, BLUE])  # ruled out 0 and 1; surviving 0 and 1


def paint_finite_game(game: FiniteGame, figure: Figure, transcript: Transcript | None) -> None:
    grid = titled_grid(figure, game, transcript)
    _paint_table(figure.add_subplot(grid[:, 0]), game, transcript)
    axes = figure.add_subplot(grid[0, 1])
    _paint_predictions(axes, game, transcript)
    if transcript and game.horizon <= _MOST_MARKED_ROUNDS // 2:
        _name_points(axes, game, transcript)
    paint_score(figure.add_subplot(grid[1, 1]), game, transcript, *_classic_bound(game))


def paint_real_game(game: RealGame, figure: Figure, transcript: Transcript | None) -> None:
    grid = titled_grid(figure, game, transcript)
    paint_points = _paint_line if isinstance(game.hypotheses, LineClass) else _paint_plane
    paint_points(figure.add_subplot(grid[:, 0]), game, transcript)
    _paint_predictions(figure.add_subplot(grid[0, 1]), game, transcript)
    name = "Perceptron's bound" if game.hypotheses.margin else "every round"
    paint_score(figure.add_subplot(grid[1, 1]), game, transcript, name, game.perceptron_bound)


def _classic_bound(game: FiniteGame) -> tuple[str, float]:
    if game.is_agnostic:
        return mwu_bound(len(game.hypotheses), game.horizon)
    bound = theorems.binomial_weights_bound(len(game.hypotheses), game.allowed_errors)
    return "Binomial Weights' bound" if game.noise else "Halving's bound", bound


def _paint_table(axes: Axes, game: FiniteGame, transcript: Transcript | None) -> None:
    hypotheses, alive = game.hypotheses, survivors(game, final_state(game, transcript.rounds if transcript else None))
    living = np.flatnonzero(alive)
    rows = np.union1d(thinned(len(alive), MOST_ROWS), living[thinned(len(living), MOST_ROWS // 2)])
    points = thinned(hypotheses.n_points, MOST_COLUMNS)
    cells = hypotheses.table[np.ix_(rows, points)] + 2 * alive[rows, None]
    axes.imshow(cells, cmap=_CELLS, vmin=0, vmax=3, aspect="auto", interpolation="nearest")
    verb = "lead" if game.is_agnostic else "left"
    sample = "" if cells.shape == hypotheses.table.shape else "; a sample"
    axes.set_title(f"{len(living)} of {len(alive)} hypotheses {verb} (blue 1, orange 0{sample})")
    named, last = [], -math.inf
    for place in np.flatnonzero(alive[rows]).tolist():
        if place - last >= len(rows) / _MOST_TICKS:
            named.append(last := place)
    axes.set_yticks(named, [short(hypotheses.hypothesis_name(rows[place]), 14) for place in named])
    ticks = thinned(len(points), _MOST_TICKS if hypotheses.point_names else 16)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if hypotheses.point_names else {}
    axes.set_xticks(ticks, [short(hypotheses.point_name(points[tick]), 12) for tick in ticks], **slant)
    axes.set_xlabel("" if hypotheses.point_names else "point")


def _paint_line(axes: Axes, game: RealGame, transcript: Transcript | None) -> None:
    axes.set(title="points asked (blue 1, orange 0), and what stays in dispute", xlabel="x", ylabel="round")
    axes.set_ylim(game.horizon + 0.5, 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.update_datalim([(0, 1), (1, 1)])
    if transcript:
        gaps = [(state.round, *map(float, gap)) for state, _ in steps(transcript) for gap in state.position[0].gaps]
        axes.hlines(*zip(*gaps, strict=True), color="#d5d9de", linewidth=5)
        colours = np.where(transcript.labels, BLUE, ORANGE)
        axes.scatter(transcript.instances.astype(float), np.arange(len(transcript)) + 1, c=colours, zorder=3)


def _paint_plane(axes: Axes, game: RealGame, transcript: Transcript | None) -> None:
    dimensions = game.hypotheses.dimensions
    axes.set(title="points asked (blue 1, orange 0)", xlabel="x₁", ylabel="x₂" if dimensions > 1 else "")
    points = np.zeros((len(transcript or ()), max(2, dimensions)))
    if transcript:
        points[:, :dimensions] = list(transcript.instances)
        axes.scatter(points[:, 0], points[:, 1], c=np.where(transcript.labels, BLUE, ORANGE), zorder=3)
    reach = 1.1 * np.abs(points).max(initial=1)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    if transcript and dimensions <= 2:
        witness = transcript.witness
        largest = max(map(abs, (*witness.weights, witness.bias))) or 1
        bias, across, up = (float(value / largest) for value in (witness.bias, *witness.weights, 0)[:3])
        x, y = np.meshgrid(*[np.linspace(-reach, reach, 200)] * 2)
        extent = (-reach, reach, -reach, reach)
        sides = across * x + up * y + bias >= 0
        axes.imshow(2 + sides, cmap=_CELLS, vmin=0, vmax=3, extent=extent, origin="lower", aspect="auto", alpha=0.2)
        axes.set_title("points asked (blue 1, orange 0), and a consistent halfspace")


def _paint_predictions(axes: Axes, game: ClassificationGame, transcript: Transcript | None) -> None:
    by_round(axes, game)
    axes.set(title="labels (rings) and predictions (dots, red if wrong)", ylim=(-0.3, 1.3), yticks=[0, 1], xlabel="")
    if transcript:
        shown = thinned(len(transcript), MOST_COLUMNS)
        labels, predictions = transcript.labels[shown], transcript.predictions[shown]
        size = 90 if game.horizon <= _MOST_MARKED_ROUNDS else 20
        axes.scatter(shown + 1, labels, s=size, facecolors="none", edgecolors=GREY)
        axes.scatter(shown + 1, predictions, s=size / 3, c=np.where(np.abs(predictions - labels) >= 0.5, RED, GREEN))


def _name_points(axes: Axes, game: FiniteGame, transcript: Transcript) -> None:
    names = [short(game.hypotheses.point_name(point), 9) for point in transcript.instances]
    if game.hypotheses.point_names:
        axes.set_xticks(np.arange(len(names)) + 1, names, rotation=30, ha="right", size=7)
    else:
        axes.set_xticks(np.arange(len(names)) + 1, names)
        axes.set_xlabel("point asked")
