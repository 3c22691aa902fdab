"""What `compare` returns, and the forms in which it can be read."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from online_agents.grading import reports
from online_agents.grading.entries import Entry
from online_agents.grading.episodes import Mean
from online_games.interface.files import data_frame, storage
from online_games.interface.games import Game, Grade, InputError, game_fields, limits, one_of

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

FORMAT_VERSION, CSV_FORMAT_VERSION = 3, 1
SUFFIXES = (".json", ".csv", ".png", ".svg")


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns. Print it, or let a notebook show it, to see its tables.

    Attributes:
        game: The game in which the learners were compared.
    """

    game: Game
    _value: Grade
    _entries: list[Entry]
    _episodes: int
    _seed: int

    def to_dict(self) -> dict[str, Any]:
        """The grades, the means and the hardest sequences, as `save` writes them to a JSON file."""
        fields = {**game_fields(self.game), **self._value.fields("value"), "episodes": self._episodes}
        fields |= {"seed": self._seed, "players": [entry.to_dict(self._episodes) for entry in self._entries]}
        return storage.stamped("comparison", FORMAT_VERSION, fields)

    def to_frame(self, rows: str = "players") -> "pandas.DataFrame":
        """A tidy table, which needs pandas.

        Args:
            rows: "players" gives a row for each learner, with its worst case. "episodes" gives a row for each learner,
                adversary and episode, with its score. "rounds" gives a row for each round of those, with its gain and
                the score so far. Episodes count from 0, and rounds from 1.
        """
        if one_of("kind of row", rows, ("players", "episodes", "rounds")) == "players":
            return data_frame(
                [{"learner": e.name} | e.grade.columns("worst_case") | self._grades(e) for e in self._entries]
            )
        if rows == "rounds":
            self._check_rounds_were_kept()
        pairs = [(entry.name, *against) for entry in self._entries for against in entry.episodes.items()]
        horizon = self.game.horizon if rows == "rounds" else 1
        columns = {
            "learner": np.repeat([learner for learner, _, _ in pairs], self._episodes * horizon),
            "adversary": np.repeat([adversary for _, adversary, _ in pairs], self._episodes * horizon),
            "episode": np.tile(np.arange(self._episodes).repeat(horizon), len(pairs)),
        }
        if rows == "episodes":
            return data_frame(columns | {"score": np.ravel([played.scores for _, _, played in pairs])})
        gains = np.array([played.gains for _, _, played in pairs], float).reshape(-1, horizon)
        columns["round"] = np.tile(np.arange(1, horizon + 1), len(gains))
        return data_frame(columns | {"gain": gains.ravel(), "score": gains.cumsum(axis=1).ravel()})

    def plot(self, path: storage.PathLike | None = None) -> "Figure":
        """Each learner's mean score by round, with its 95% confidence band, in a panel for each adversary.

        The first panel shows each learner on its own hardest sequence. The Matplotlib figure is returned, so that you
        can restyle it, and is also saved if you give the path of a PNG or SVG file.
        """
        from online_agents.grading.plots import rounds_figure
        from online_games.interface.pictures import save_figure

        figure = rounds_figure(self.game, self._entries, self._episodes)
        if path is not None:
            save_figure(figure, path)
        return figure

    def save(self, path: storage.PathLike) -> None:
        """Write a .json or .csv file, or a .png or .svg picture of the worst cases and the final means."""
        suffix = checked_suffix(path)
        if suffix == ".json":
            storage.write_document(path, self.to_dict())
        elif suffix == ".csv":
            storage.write_whole(path, self._csv().encode())
        else:
            from online_agents.grading.plots import plot_comparisons

            plot_comparisons([self.to_dict()], path)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(entry.name for entry in self._entries)} in {self.game}>"

    def __str__(self) -> str:
        return reports.comparison_text(self.game, self._value, self._entries, self._episodes)

    def _repr_html_(self) -> str:
        return "".join(
            table.html() for table in reports.comparison_tables(self.game, self._value, self._entries, self._episodes)
        )

    def _check_rounds_were_kept(self) -> None:
        if any(played.gains is None for entry in self._entries for played in entry.episodes.values()):
            raise InputError(
                f"a comparison keeps each round only up to {limits.COMPARISON_ROUNDS:,} of them (learners × "
                "adversaries × episodes × horizon); use fewer episodes"
            )

    def _grades(self, entry: Entry) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for key, grade in (("value", self._value), ("worst_case", entry.grade), ("distance", entry.distance)):
            row |= grade.columns(key)
        return row | {"first_slip_round": entry.slip and entry.slip.round}

    def _csv(self) -> str:
        """A row for each learner and adversary."""
        rows = []
        for entry in self._entries:
            row = {"format_version": CSV_FORMAT_VERSION, "game": str(self.game), "name": entry.name}
            row |= self._grades(entry)
            capped = {key: row.pop(key) for key in list(row) if key.endswith("_capped")}  # newer columns go last
            means: dict[str, Any] = entry.means or {"": None}
            for adversary, mean in means.items():
                estimate = dict(zip(Mean._fields, mean or (None,) * 3, strict=True))
                rows.append(row | {"adversary": adversary, "episodes": self._episodes, **estimate, **capped})
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows({key: _inert(cell) for key, cell in row.items()} for row in rows)
        return text.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run such text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def checked_suffix(path: storage.PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    return suffix
