"""What `growth` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from online_games.claims.bounds import allowance
from online_games.core.game import Game
from online_games.core.io import storage
from online_games.core.io.frames import data_frame, html_table
from online_games.core.io.text import printable, table_text
from online_games.core.records.grades import Grade
from online_games.core.records.stored_games import game_fields

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMAT_VERSION = 1


class SizeResult(NamedTuple):
    size: int
    game: Game
    grade: Grade
    value: Grade
    bound: float | None

    @property
    def is_broken(self) -> bool:
        return self.bound is not None and bool(self.grade.lower > self.bound + allowance(self.game.horizon))

    def columns(self) -> dict[str, Any]:
        bound = self.bound if self.bound is not None and math.isfinite(self.bound) else None
        low, high = self.grade.interval or (None, None)
        estimate = {"estimate": self.grade.estimate, "estimate_low": low, "estimate_high": high}
        return {"size": self.size, "bound": bound, "broken": self.is_broken, **estimate}


@dataclass(frozen=True, repr=False)
class Growth:
    """What can be forced on a learner at each size. Print it to see its table.

    Attributes:
        interrupted: Whether Ctrl-C ended it early.
    """

    learner: str
    varied: str
    _results: list[SizeResult]
    interrupted: bool = False

    @property
    def grades(self) -> dict[int, Grade]:
        """The result of the attack at each size, with its sequence."""
        return {result.size: result.grade for result in self._results}

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each size, with the worst case, the game's value and the bound. It needs pandas."""
        return data_frame(
            [s.columns() | s.grade.columns("worst_case") | s.value.columns("value") for s in self._results]
        )

    def to_dict(self) -> dict[str, Any]:
        """The table as JSON values, with each game and its hardest sequence."""
        results = [
            {**result.columns(), **game_fields(result.game), **result.grade.fields("worst_case")}
            | {**result.value.fields("value"), "hardest": result.grade.transcript and result.grade.transcript.to_dict()}
            for result in self._results
        ]
        fields = {"learner": self.learner, "varied": self.varied, "interrupted": self.interrupted, "sizes": results}
        return storage.stamped("growth", FORMAT_VERSION, fields)

    def plot(self, path: storage.PathLike | None = None, *, ax: Any = None) -> "Figure":
        """What was forced, beside the bound and the game's value. Filled marks are exact, and open ones lower bounds.

        The figure is returned, and is also saved if you give the path of a PNG, SVG or PDF file. `ax` is your own axes.
        """
        from online_games.display import style

        with style.panels(
            ax, ["the growth"], lambda: [style.NotebookFigure(layout="constrained").add_subplot()]
        ) as made:
            _paint(made[0], self._results, style.short(self.learner, 60), self.varied)
        if path is not None:
            style.save_figure(style.figure_of(made[0]), path)
        return style.figure_of(made[0])

    def _table(self) -> tuple[list[str], list[list[object]]]:
        header = [self.varied, f"worst-case {self._results[0].game.score.name}", "value of the game"]
        rows: list[list[object]] = [[result.size, result.grade, result.value] for result in self._results]
        if any(result.bound is not None for result in self._results):
            header.append("claimed bound")
            for row, result in zip(rows, self._results, strict=True):
                row.append("" if result.bound is None else f"{result.bound:.7g}" + " (broken)" * result.is_broken)
        return header, rows

    def _repr_html_(self) -> str:
        return html_table(self.learner, *self._table())

    def __str__(self) -> str:
        return f"{printable(self.learner)}\n{table_text(*self._table())}" + "\nStopped early." * self.interrupted

    def __repr__(self) -> str:
        return f"<Growth of {self.learner} over the {self.varied}s {list(self.grades)}>"


def _paint(axes: "Axes", results: list[SizeResult], learner: str, varied: str) -> None:
    from matplotlib.ticker import MaxNLocator

    from online_games.display.style import BLUE, GREY, RED

    sizes, values = [result.size for result in results], [result.value for result in results]
    if any(result.bound is not None for result in results):
        bounds = [math.nan if result.bound is None else result.bound for result in results]
        axes.plot(sizes, bounds, "--", color=GREY, marker="_", label="claimed bound")
    if fixed := [(result.size, result.grade) for result in results if not result.grade.of_random_learner]:
        axes.plot([size for size, _ in fixed], [grade.lower for _, grade in fixed], color=RED)
        _mark(axes, fixed, "o", RED, "forced, exact", "forced, a lower bound")
    if means := [(s.size, s.grade.estimate, *s.grade.interval) for s in results if s.grade.interval]:
        at, mean, low, high = map(np.array, zip(*means, strict=True))
        label = "estimated mean, with its 95% interval"
        axes.errorbar(at, mean, [mean - low, high - mean], color=RED, marker="x", linestyle=":", label=label)
    axes.plot(sizes, [value.lower for value in values], color=BLUE)
    axes.fill_between(sizes, [v.lower for v in values], [v.upper for v in values], color=BLUE, alpha=0.15, linewidth=0)
    _mark(
        axes, list(zip(sizes, values, strict=True)), "s", BLUE, "the game's value, exact", "the game's value, a bracket"
    )
    axes.set(xlabel=varied, ylabel=results[0].game.score.name, title=learner)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()


def _mark(axes: "Axes", points: list[tuple[int, Grade]], marker: str, color: str, exact: str, inexact: str) -> None:
    for is_exact, label, fill in ((True, exact, color), (False, inexact, "white")):
        if chosen := [(size, grade.lower) for size, grade in points if grade.exact == is_exact]:
            axes.plot(*zip(*chosen, strict=True), marker, color=color, markerfacecolor=fill, label=label)
