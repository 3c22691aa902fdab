"""Plots of comparisons and of learning curves."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from online_agents.grading.entries import Entry
from online_games.interface.files import PathLike
from online_games.interface.games import TOLERANCE, Game, Grade, stored_game
from online_games.interface.orders import OrderGame
from online_games.interface.pictures import BLUE, GREEN, GREY, NotebookFigure, save_figure, short, styled

_MARKERS = "osD^vP*X"
_LINES = ("-", "--", "-.", ":")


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
    game, players = stored_game(comparison), comparison["players"]
    lowers = [player["worst_case_bounds"][0] for player in players]
    colours = [BLUE if player["name"].startswith("trained") else "#a0aec0" for player in players]
    bars = axes.barh(range(len(players)), lowers, color=colours, height=0.6)
    labels = [_bar_label(Grade.from_fields(player, "worst_case")) for player in players]
    axes.bar_label(bars, labels, padding=4, zorder=4, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
    axes.set_yticks(range(len(players)), [short(player["name"], 30) for player in players])
    grids = {p["worst_case_method"] for p in players if p["worst_case"] is not None and not p["worst_case_exact"]}
    axes.set(title=short(game, 60), ylim=(len(players) - 0.5, -1.2))
    axes.set_xlabel(f"worst-case {game.score.name}" + "".join(f" over {grid}" for grid in grids))
    axes.margins(x=0.15)
    if not isinstance(game, OrderGame):  # whose value is always 0
        _paint_optimum(axes.axvline, axes.axvspan, "value of the game", comparison["value_bounds"])
        axes.legend(loc="upper right", borderaxespad=0, frameon=True, edgecolor="none", framealpha=1)


def _bar_label(grade: Grade) -> str:
    label = f"{grade.lower:.4g}" if grade.number is not None else f"≥ {grade.lower:.4g}"
    return f"{label} (horizon)" if grade.capped else label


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
        handles.append(axes.errorbar(mean, places, xerr=np.array([mean - low, high - mean]), fmt=marker, markersize=4))
    axes.set(title=f"mean of {comparison['episodes']} games, with 95% interval", xlabel="score")
    axes.legend(handles, [short(name) for name in adversaries], loc="center left", bbox_to_anchor=(1, 0.5))


def plot_curves(runs: Sequence[dict[str, Any]], path: PathLike | None) -> Figure:
    with styled():
        columns = min(2, len(runs))
        rows = math.ceil(len(runs) / columns)
        figure = NotebookFigure((5 * columns, 3.2 * rows), layout="constrained")
        for number, run in enumerate(runs, 1):
            axes, game = figure.add_subplot(rows, columns, number), stored_game(run)
            steps, scores = np.array(run["curve"]).T
            best = np.maximum if run["role"] == "adversary" else np.minimum
            axes.plot(steps, scores, color=GREY, linewidth=1, marker=".", markersize=3, label="as it stands")
            axes.plot(steps, best.accumulate(scores), color=BLUE, drawstyle="steps-post", label="best so far")
            grid = run["optimum"] is not None and not run["optimum_exact"]
            name = f"optimum over {run['optimum_method']}" if grid else "optimum"
            _paint_optimum(axes.axhline, axes.axhspan, name, [run["optimum"]] * 2 if grid else run["optimum_bounds"])
            axes.set(title=f"{run['role']} against {short(run['opponent'])}\n{short(game, 50)}", xlabel="steps")
            axes.set_ylabel("worst-case " * (run["role"] == "learner") + game.score.name)
            axes.legend()
    if path is not None:
        save_figure(figure, path)
    return figure


def rounds_figure(game: Game, entries: Sequence[Entry], episodes: int) -> Figure:
    """Scores by round: on each learner's hardest sequence, and then on average against each adversary."""
    adversaries, rounds = list(entries[0].episodes), np.arange(game.horizon + 1)
    columns = min(3, 1 + len(adversaries))
    rows = math.ceil((1 + len(adversaries)) / columns)
    with styled():
        figure = NotebookFigure((max(5.5, 3.4 * columns), 2.7 * rows + 0.7), layout="constrained")
        figure.suptitle(short(game, 80))
        hardest = figure.add_subplot(rows, columns, 1, title="on its own hardest sequence found")
        hardest.set(xlabel="round", ylabel=game.score.name)
        panels = [
            figure.add_subplot(rows, columns, number, sharey=hardest) for number in range(2, len(adversaries) + 2)
        ]
        handles = []
        for number, entry in enumerate(entries):
            style: dict[str, Any] = {"color": f"C{number}", "linestyle": _LINES[number % len(_LINES)]}
            transcript = entry.grade.transcript
            scores = np.zeros(0) if transcript is None else np.append(0, transcript.scores)
            handles += hardest.plot(scores, **style)
            for axes, played in zip(panels, entry.episodes.values(), strict=True):
                means, margins = np.append(0, played.means), np.append(0, played.margins)
                axes.plot(rounds, means, **style)
                axes.fill_between(
                    rounds, means - margins, means + margins, color=style["color"], alpha=0.2, linewidth=0
                )
        for axes, adversary in zip(panels, adversaries, strict=True):
            axes.set(title=f"against {short(adversary)}\nmean of {episodes} games, with 95% band", xlabel="round")
        for axes in figure.axes:
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        names = [short(entry.name, 30) for entry in entries]
        figure.legend(handles, names, loc="outside lower center", ncols=min(len(names), 2 * columns))
    return figure
