"""Plots of comparisons and of learning curves, from their JSON."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from online_games.catalogue import make_game
from online_games.core.grades import TOLERANCE
from online_games.core.storage import PathLike
from online_games.display.style import BLUE, GREEN, GREY, save_figure, short, styled

_MARKERS = "osD^vP*X"


def plot_comparisons(comparisons: Sequence[dict[str, Any]], path: PathLike) -> None:
    """A row for each comparison: worst cases against the game's value, and mean scores with their intervals."""
    with styled():
        heights = [1.3 + 0.45 * len(comparison["players"]) for comparison in comparisons]
        figure = Figure((10, sum(heights)), layout="constrained")
        rows = figure.subplots(len(comparisons), 2, squeeze=False, sharey="row", height_ratios=heights)
        for (left, right), comparison in zip(rows, comparisons, strict=True):
            paint_worst_cases(left, comparison)
            _paint_means(right, comparison)
    save_figure(figure, path)


def paint_worst_cases(axes: Any, comparison: dict[str, Any]) -> None:
    game, players = make_game(comparison["game"]), comparison["players"]
    lowers = [player["worst_case_bounds"][0] for player in players]
    colours = [BLUE if player["name"].startswith("trained") else "#a0aec0" for player in players]
    bars = axes.barh(range(len(players)), lowers, color=colours, height=0.6)
    labels = [("≥ " if p["worst_case"] is None else "") + f"{p['worst_case_bounds'][0]:.4g}" for p in players]
    axes.bar_label(bars, labels, padding=4, zorder=4, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
    axes.set_yticks(range(len(players)), [short(player["name"], 30) for player in players])
    grids = {p["worst_case_method"] for p in players if p["worst_case"] is not None and not p["worst_case_exact"]}
    axes.set(title=short(game, 60), ylim=(len(players) - 0.5, -1.2))
    axes.set_xlabel(f"worst-case {game.score_name}" + "".join(f" over {grid}" for grid in grids))
    axes.margins(x=0.15)
    _paint_optimum(axes.axvline, axes.axvspan, "value of the game", comparison["value_bounds"])
    axes.legend(loc="upper right", borderaxespad=0, frameon=True, edgecolor="none", framealpha=1)


def _paint_optimum(line: Any, band: Any, name: str, bounds: Sequence[float]) -> None:
    if bounds[1] - bounds[0] <= TOLERANCE:
        line(bounds[0], color=GREEN, linestyle="--", label=f"{name}: {bounds[0]:.4g}")
    else:
        band(*bounds, color=GREEN, alpha=0.15, label=f"{name}: between {bounds[0]:.4g} and {bounds[1]:.4g}")


def _paint_means(axes: Any, comparison: dict[str, Any]) -> None:
    players = comparison["players"]
    adversaries, handles = list(players[0]["means"]), []
    for number, adversary in enumerate(adversaries):
        mean, low, high = np.array([[p["means"][adversary][key] for p in players] for key in ("mean", "low", "high")])
        places = np.arange(len(players)) + 0.6 * ((number + 0.5) / len(adversaries) - 0.5)
        marker = _MARKERS[number % len(_MARKERS)]
        handles.append(axes.errorbar(mean, places, xerr=(mean - low, high - mean), fmt=marker, markersize=4))
    axes.set(title=f"mean of {comparison['episodes']} games, with 95% interval", xlabel="score")
    axes.legend(handles, [short(name) for name in adversaries], loc="center left", bbox_to_anchor=(1, 0.5))


def plot_curves(runs: Sequence[dict[str, Any]], path: PathLike) -> None:
    with styled():
        columns = min(2, len(runs))
        rows = math.ceil(len(runs) / columns)
        figure = Figure((5 * columns, 3.2 * rows), layout="constrained")
        for number, run in enumerate(runs, 1):
            axes, game = figure.add_subplot(rows, columns, number), make_game(run["game"])
            steps, scores = np.array(run["curve"]).T
            best = np.maximum if run["role"] == "adversary" else np.minimum
            axes.plot(steps, scores, color=GREY, linewidth=1, marker=".", markersize=3, label="as it stands")
            axes.plot(steps, best.accumulate(scores), color=BLUE, drawstyle="steps-post", label="best so far")
            grid = run["optimum"] is not None and not run["optimum_exact"]
            name = f"optimum over {run['optimum_method']}" if grid else "optimum"
            _paint_optimum(axes.axhline, axes.axhspan, name, [run["optimum"]] * 2 if grid else run["optimum_bounds"])
            axes.set(title=f"{run['role']} against {short(run['opponent'])}\n{short(game, 50)}", xlabel="steps")
            axes.set_ylabel("worst-case " * (run["role"] == "learner") + game.score_name)
            axes.legend()
    save_figure(figure, path)
