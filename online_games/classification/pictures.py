"""The picture of a game so far."""

import math
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from online_games.core import theorems
from online_games.core.arrays import Array
from online_games.core.players import AnyGame
from online_games.core.transcript import Transcript, steps
from online_games.display.style import BLUE, GREEN, GREY, ORANGE, RED, short
from online_games.display.text import final_state, score_name, score_text, survivors
from online_games.hypotheses.line import LineClass

SIZE = (9.6, 4.8)  # inches at 100 dpi: video codecs want even sides
_MOST_ROWS, _MOST_COLUMNS, _MOST_TICKS, _MOST_MARKED_ROUNDS = 256, 1024, 24, 32
_CELLS = ListedColormap(["#f7f7f7", "#d5d9de", ORANGE, BLUE])  # ruled out 0 and 1; surviving 0 and 1


def paint_game(figure: Figure, game: AnyGame, transcript: Transcript | None) -> None:
    figure.suptitle(f"{short(game, 80)}: round {len(transcript or ())}")
    grid = figure.add_gridspec(2, 2, left=0.12, right=0.97, top=0.86, bottom=0.16, hspace=0.6, wspace=0.22)
    if game.kind == "experts":
        for row, (name, colours) in enumerate((("weights", "Blues"), ("losses", "Reds"))):
            _paint_experts(figure.add_subplot(grid[row, 0]), game, transcript, name, colours)
        _paint_score(figure.add_subplot(grid[:, 1]), game, transcript)
        return
    paint = (
        _paint_table if not game.is_real else _paint_line if isinstance(game.hypotheses, LineClass) else _paint_plane
    )
    paint(figure.add_subplot(grid[:, 0]), game, transcript)
    _paint_predictions(figure.add_subplot(grid[0, 1]), game, transcript)
    _paint_score(figure.add_subplot(grid[1, 1]), game, transcript)


def _thinned(count: int, most: int) -> Array:
    return np.arange(0, count, max(1, math.ceil(count / most)))


def _by_round(axes: Any, game: AnyGame) -> None:
    axes.set(xlim=(0.5, game.horizon + 0.5), xlabel="round")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _paint_table(axes: Any, game: AnyGame, transcript: Transcript | None) -> None:
    hypotheses, alive = game.hypotheses, survivors(game, final_state(game, transcript))
    living = np.flatnonzero(alive)
    rows = np.union1d(_thinned(len(alive), _MOST_ROWS), living[_thinned(len(living), _MOST_ROWS // 2)])
    points = _thinned(hypotheses.n_points, _MOST_COLUMNS)
    cells = hypotheses.table[np.ix_(rows, points)] + 2 * alive[rows, None]
    axes.imshow(cells, cmap=_CELLS, vmin=0, vmax=3, aspect="auto", interpolation="nearest")
    verb = "lead" if game.noise == "any" else "left"
    sample = "" if cells.shape == hypotheses.table.shape else "; a sample"
    axes.set_title(f"{len(living)} of {len(alive)} hypotheses {verb} (blue 1, orange 0{sample})")
    named, last = [], -math.inf
    for place in np.flatnonzero(alive[rows]).tolist():
        if place - last >= len(rows) / _MOST_TICKS:
            named.append(last := place)
    axes.set_yticks(named, [short(hypotheses.hypothesis_name(rows[place]), 14) for place in named])
    ticks = _thinned(len(points), _MOST_TICKS if hypotheses.point_names else 16)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if hypotheses.point_names else {}
    axes.set_xticks(ticks, [short(hypotheses.point_name(points[tick]), 12) for tick in ticks], **slant)
    axes.set_xlabel("" if hypotheses.point_names else "point")


def _paint_line(axes: Any, game: AnyGame, transcript: Transcript | None) -> None:
    axes.set(title="points asked (blue 1, orange 0), and what stays in dispute", xlabel="x", ylabel="round")
    axes.set_ylim(game.horizon + 0.5, 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.update_datalim([(0, 1), (1, 1)])
    if transcript:
        gaps = [(state.round, *map(float, gap)) for state, _ in steps(transcript) for gap in state.position[0].gaps]
        axes.hlines(*zip(*gaps, strict=True), color="#d5d9de", linewidth=5)
        colours = np.where(transcript.labels, BLUE, ORANGE)
        axes.scatter(transcript.instances.astype(float), np.arange(len(transcript)) + 1, c=colours, zorder=3)


def _paint_plane(axes: Any, game: AnyGame, transcript: Transcript | None) -> None:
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


def _paint_predictions(axes: Any, game: AnyGame, transcript: Transcript | None) -> None:
    _by_round(axes, game)
    axes.set(title="labels (rings) and predictions (dots, red if wrong)", ylim=(-0.3, 1.3), yticks=[0, 1], xlabel="")
    if transcript:
        shown = _thinned(len(transcript), _MOST_COLUMNS)
        labels, predictions = transcript.labels[shown], transcript.predictions[shown]
        size = 90 if game.horizon <= _MOST_MARKED_ROUNDS else 20
        axes.scatter(shown + 1, labels, s=size, facecolors="none", edgecolors=GREY)
        axes.scatter(shown + 1, predictions, s=size / 3, c=np.where(np.abs(predictions - labels) >= 0.5, RED, GREEN))
        if game.horizon <= _MOST_MARKED_ROUNDS // 2 and not game.is_real:
            slant = {"rotation": 30, "ha": "right", "size": 7} if game.hypotheses.point_names else {}
            axes.set_xticks(shown + 1, [short(game.hypotheses.point_name(x), 9) for x in transcript.instances], **slant)
            axes.set_xlabel("" if slant else "point asked")


def _paint_experts(axes: Any, game: AnyGame, transcript: Transcript | None, name: str, colours: str) -> None:
    if transcript:
        values = getattr(transcript, name)
        values = values[np.ix_(_thinned(len(values), _MOST_COLUMNS), _thinned(game.n_experts, _MOST_ROWS))]
        extent = (0.5, len(transcript) + 0.5, game.n_experts - 0.5, -0.5)
        axes.imshow(values.T, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest", extent=extent)
    _by_round(axes, game)
    axes.set(title=f"{name} (pale 0, dark 1)", ylabel="expert", ylim=(game.n_experts - 0.5, -0.5))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))


def _paint_score(axes: Any, game: AnyGame, transcript: Transcript | None) -> None:
    scores = np.append(0, transcript.scores if transcript else [])
    name, bound = _classic_bound(game)
    axes.plot(scores, color=RED)
    axes.axhline(bound, color=GREY, linestyle="--", label=f"{name}: {bound:.3g}")
    _by_round(axes, game)
    axes.set(title=f"{score_name(game)}: {score_text(scores[-1], 3)}", xlim=(0, game.horizon))
    axes.set_ylim(min(0, 1.1 * scores.min()), 1.35 * max(bound, scores.max(), 0.5))
    axes.legend(loc="upper left", borderaxespad=0)


def _classic_bound(game: AnyGame) -> tuple[str, float]:
    if game.kind == "experts" or game.noise == "any":
        experts = game.n_experts if game.kind == "experts" else len(game.hypotheses)
        return "mixed MWU's bound √(2T ln d)", math.sqrt(2 * game.horizon * math.log(experts))
    if game.is_real:
        return "Perceptron's bound" if game.hypotheses.margin else "every round", theorems.perceptron_bound(game)
    bound = theorems.binomial_weights_bound(len(game.hypotheses), game.noise)
    return "Binomial Weights' bound" if game.noise else "Halving's bound", bound
