"""Plots of comparisons and of learning curves."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from online_agents.grading.cells import rounded
from online_agents.grading.findings import GAP_KEYS, Findings
from online_agents.grading.seeds import Group, Spread, by_learner
from online_games import OrderGame
from online_games.interface.files import storage
from online_games.interface.games import TOLERANCE, Grade, stored_game
from online_games.interface.pictures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    NotebookFigure,
    figure_of,
    panels,
    save_figure,
    short,
)

_MARKERS = "osD^vP*X"
_LINES = ("-", "--", "-.", ":")
_PALE, _BROWN = "#a0aec0", "#975a16"
_PANEL_INCHES = {"worst cases": 5.5, "gaps": 3.5, "means": 2.2}
_ESTIMATE: dict[str, Any] = {"fmt": "D", "color": RED, "markersize": 4, "markerfacecolor": "white", "zorder": 5}
_LEGEND: dict[str, Any] = {"borderaxespad": 0, "frameon": True, "edgecolor": "none", "framealpha": 1}


def grades_figure(found: Findings, ax: Any) -> Figure:
    """A row for each learner: its worst case against the game's value, its gaps, and its mean scores."""
    groups, painters = by_learner(found.entries), {"worst cases": _paint_worst_cases}
    painters |= {"gaps": _paint_gaps} if found.versus else {}
    painters |= {"means": _paint_means} if found.adversaries else {}

    extra_lines = max(found.has_seeds + found.has_estimates, bool(found.versus))  # the legend's lines beyond its first

    def new() -> Any:
        widths = [_PANEL_INCHES[name] for name in painters]
        figure = NotebookFigure((2 + sum(widths), 1.5 + 0.2 * extra_lines + 0.5 * len(groups)), layout="constrained")
        return figure.subplots(1, len(painters), squeeze=False, sharey=True, width_ratios=widths)[0]

    with panels(ax, list(painters), new) as all_axes:
        for axes, paint in zip(all_axes, painters.values(), strict=True):
            paint(axes, found, groups)
            axes.set_yticks(range(len(groups)), [short(group.name, 30) for group in groups])
            axes.set_ylim(len(groups) - 0.5, -1.2 - 0.35 * extra_lines)
    return figure_of(all_axes[0])


def _paint_worst_cases(axes: Any, found: Findings, groups: Sequence[Group]) -> None:
    game, spreads = found.game, [group.spreads["worst_case"] for group in groups]
    for place, (group, spread) in enumerate(zip(groups, spreads, strict=True)):
        _paint_bar(axes, place, 0.6, spread, BLUE if group.name.startswith("trained") else _PALE)
    axes.set(title=short(game, 60), xlabel=f"worst-case {game.score.name}{_qualifications(spreads)}")
    axes.margins(x=0.6 if found.has_estimates else 0.3)
    if not isinstance(game, OrderGame):  # an order game's value is always 0
        _paint_optimum(axes.axvline, axes.axvspan, "value of the game", (found.value.lower, found.value.upper))
    if any(len(spread.grades) > 1 for spread in spreads):
        axes.plot([], [], "o", color="black", markersize=3, label="each seed; the bar is their mean")
    if any(spread.mean.estimate is not None for spread in spreads):
        axes.errorbar([], [], xerr=[], label="estimate, with 95% interval", **_ESTIMATE)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper right", **_LEGEND)


def _paint_gaps(axes: Any, found: Findings, groups: Sequence[Group]) -> None:
    rival, bars, spreads = short(found.versus), {}, []
    for place, group in enumerate(groups):
        for key, shift, colour in zip(GAP_KEYS, (-0.19, 0.19), (ORANGE, _BROWN), strict=True):
            if key in group.spreads:
                spreads.append(group.spreads[key])
                bars[key] = _paint_bar(axes, place + shift, 0.36, spreads[-1], colour)
    axes.set(title=f"gaps to {rival}", xlabel=f"extra loss on one sequence{_qualifications(spreads)}")
    axes.margins(x=0.3)
    if bars:
        axes.legend(
            bars.values(), [f"its loss beyond {rival}'s", f"{rival}'s loss beyond its"], loc="upper right", **_LEGEND
        )


def _paint_bar(axes: Any, place: float, height: float, spread: Spread, colour: str) -> Any:
    """A bar for the mean, hatched unless it is exact. Each seed has an arrowhead for a lower bound, or else a dot."""
    is_void = spread.mean.of_random_learner and spread.mean.lower < 0  # a trivial bound, which gets no bar
    fill = {} if spread.mean.exact else {"facecolor": "white", "edgecolor": colour, "hatch": "////"}
    bar, seeds = axes.barh(place, 0 if is_void else spread.mean.lower, height, color=colour, **fill), spread.grades
    if len(seeds) > 1 and not is_void:
        for grade, shift in zip(seeds, np.linspace(-0.3, 0.3, len(seeds)) * height, strict=True):
            marker = ">" if grade.number is None else "o"
            axes.plot(grade.lower, place + shift, marker, color="black", markersize=3, zorder=5, clip_on=False)
    end, mean = max(0, *(grade.lower for grade in seeds)), spread.mean
    label = f"{'mean ' * (len(seeds) > 1)}{_bar_label(mean)}"
    if mean.estimate is not None and mean.interval is not None:
        low, high = mean.interval
        axes.errorbar(mean.estimate, place, xerr=[[mean.estimate - low], [high - mean.estimate]], **_ESTIMATE)
        end, label = max(end, high), f"{label}; " * (not is_void) + f"estimate {mean.estimate:.3g}"
    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    axes.annotate(label, (end, place), (5, 0), textcoords="offset points", va="center", bbox=box)
    return bar


def _qualifications(spreads: Sequence[Spread]) -> str:
    """Lines for below an axis's label."""
    means = [spread.mean for spread in spreads]
    lines = ["a hatched bar is a lower bound" for mean in means if not mean.exact]
    lines += [mean.scope for mean in means if mean.scope]
    return "".join(f"\n({line})" for line in dict.fromkeys(lines))


def _bar_label(grade: Grade) -> str:
    label = rounded(grade.lower, round if grade.exact else math.floor)
    if not grade.exact:
        label = f"{label} ({grade.method})" if grade.on_grid and not grade.caveat else f"≥ {label}"
    return f"{label} (horizon)" if grade.capped else label


def _paint_optimum(line: Any, band: Any, name: str, bounds: Sequence[float]) -> None:
    if bounds[1] - bounds[0] <= TOLERANCE:
        line(bounds[0], color=GREEN, linestyle="--", label=f"{name}: {bounds[0]:.4g}")
    else:
        label = f"{name}: between {rounded(bounds[0], math.floor)} and {rounded(bounds[1], math.ceil)}"
        band(*bounds, color=GREEN, alpha=0.15, label=label)


def _paint_means(axes: Any, found: Findings, groups: Sequence[Group]) -> None:
    """Each adversary has a strip of a learner's row, and each seed a line of that strip."""
    adversaries, handles = found.adversaries, []
    rows = np.repeat(range(len(groups)), [len(group.entries) for group in groups])
    lines = np.concatenate([(np.arange(len(group.entries)) + 0.5) / len(group.entries) for group in groups])
    for number, adversary in enumerate(adversaries):
        mean, low, high = np.array([entry.means[adversary] for entry in found.entries]).T
        places = rows + 0.6 * ((number + lines) / len(adversaries) - 0.5)
        marker = _MARKERS[number % len(_MARKERS)]
        handles.append(axes.errorbar(mean, places, xerr=np.array([mean - low, high - mean]), fmt=marker, markersize=4))
    axes.set(title="against each adversary", xlabel=f"mean of {found.episodes} games,\nwith 95% interval")
    axes.legend(handles, [short(name) for name in adversaries], loc="center left", bbox_to_anchor=(1, 0.5))


def plot_curves(runs: Sequence[dict[str, Any]], path: storage.PathLike | None, ax: Any = None) -> Figure:
    def new() -> Any:
        columns = min(2, len(runs))
        rows = math.ceil(len(runs) / columns)
        figure = NotebookFigure((5 * columns, 3.2 * rows), layout="constrained")
        return [figure.add_subplot(rows, columns, number + 1) for number in range(len(runs))]

    with panels(ax, ["learning curve"] * len(runs), new) as all_axes:
        for axes, run in zip(all_axes, runs, strict=True):
            game, (steps, scores) = stored_game(run), np.array(run["curve"]).T
            best = np.maximum if run["role"] == "adversary" else np.minimum
            axes.plot(steps, scores, color=GREY, linewidth=1, marker=".", markersize=3, label="agent, as it stands")
            axes.plot(steps, best.accumulate(scores), color=BLUE, drawstyle="steps-post", label="agent, best so far")
            if (hardest := run["hardest_score"]) is not None:
                axes.axhline(hardest, color=RED, linestyle=":", label=f"hardest sequence: {hardest:.4g}")
            grid = run["optimum"] is not None and not run["optimum_exact"]
            name = f"optimum over {run['optimum_method']}" if grid else "optimum"
            _paint_optimum(axes.axhline, axes.axhspan, name, [run["optimum"]] * 2 if grid else run["optimum_bounds"])
            axes.set(title=f"{run['role']} against {short(run['opponent'])}\n{short(game, 50)}", xlabel="steps")
            axes.set_ylabel("worst-case " * (run["role"] == "learner") + game.score.name)
            axes.legend()
    if path is not None:
        save_figure(figure_of(all_axes[0]), path)
    return figure_of(all_axes[0])


def _legend_name(group: Group) -> str:
    notes = [f"{len(group.entries)} seeds"] * (len(group.entries) > 1)
    notes += ["random: one run on its sequence"] * any(entry.grade.runs for entry in group.entries)
    return short(group.name, 30) + f" ({'; '.join(notes)})" * bool(notes)


def rounds_figure(found: Findings, ax: Any) -> Figure:
    """Scores by round: on each learner's hardest sequence, and then on average against each adversary.

    Each seed has a line of its own, in the colour of its learner.
    """
    game, adversaries, groups = found.game, found.adversaries, by_learner(found.entries)
    rounds, columns = np.arange(game.horizon + 1), min(3, 1 + len(adversaries))

    def new() -> Any:
        rows = math.ceil((1 + len(adversaries)) / columns)
        figure = NotebookFigure((max(5.5, 3.4 * columns), 2.7 * rows + 0.7), layout="constrained")
        figure.suptitle(short(game, 80))
        first = figure.add_subplot(rows, columns, 1)
        return [first, *(figure.add_subplot(rows, columns, n + 2, sharey=first) for n in range(len(adversaries)))]

    with panels(ax, ["hardest sequences", *(f"against {name}" for name in adversaries)], new) as (hardest, *others):
        title = "one game against its witness" if game.has_chance else "on its own hardest sequence found"
        hardest.set(title=title, xlabel="round", ylabel=game.score.name)
        handles = []
        for number, group in enumerate(groups):
            style: dict[str, Any] = {"color": f"C{number}", "linestyle": _LINES[number % len(_LINES)]}
            style |= {"linewidth": 1} if len(group.entries) > 1 else {}
            band: dict[str, Any] = {"color": style["color"], "alpha": 0.2 / len(group.entries) ** 0.5, "linewidth": 0}
            for entry in group.entries:
                transcript = entry.grade.transcript
                (line,) = hardest.plot(np.zeros(0) if transcript is None else np.append(0, transcript.scores), **style)
                for axes, played in zip(others, entry.episodes.values(), strict=True):
                    axes.plot(rounds, np.append(0, played.means), **style)
                    axes.fill_between(rounds, np.append(0, played.lows), np.append(0, played.highs), **band)
            handles.append(line)
        for axes, adversary in zip(others, adversaries, strict=True):
            axes.set(title=f"against {short(adversary)}\nmean of {found.episodes} games, with 95% band", xlabel="round")
        for axes in (hardest, *others):
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        names = list(map(_legend_name, groups))
        if ax is None:
            figure_of(hardest).legend(handles, names, loc="outside lower center", ncols=min(len(names), 2 * columns))
        else:
            hardest.legend(handles, names)
    return figure_of(hardest)
