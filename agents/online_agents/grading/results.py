"""What `compare` returns, and the forms in which it can be read."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from online_agents.grading import frames, tables
from online_agents.grading.findings import Entry, Findings
from online_agents.grading.markup import latex_table, markdown_table
from online_agents.grading.seeds import by_learner
from online_games import Game, InputError
from online_games.interface.files import data_frame, storage
from online_games.interface.games import Grade, game_fields, one_of

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

FORMAT_VERSION = 4
SUFFIXES = (".json", ".csv", ".tex", ".md", ".png", ".svg", ".pdf")


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns. Print it, or let a notebook show it, to see its tables."""

    _found: Findings

    @property
    def game(self) -> Game:
        """The game in which the learners were compared."""
        return self._found.game

    def grade(self, name: str) -> Grade:
        """A learner's worst case, with its sequence. The seeds under the name `mine` are `mine[0]`, `mine[1]`, …"""
        return self._entry(name).grade

    def gaps(self, name: str) -> tuple[Grade, Grade]:
        """A learner's gap over the one given as `versus`, and that one's gap over it, each with its sequence."""
        if not (gaps := self._entry(name).gaps):
            raise InputError(f"{name!r} has no gaps; give `compare` another learner as `versus`")
        return gaps[0], gaps[1]

    def to_dict(self) -> dict[str, Any]:
        """The grades, the means and the sequences, as `save` writes them to a JSON file."""
        found = self._found
        fields = {**game_fields(found.game), **found.value.fields("value"), "episodes": found.episodes}
        fields |= {"seed": found.seed, "versus": found.versus}
        fields |= {"max_calls": found.max_calls, "versus_calls": found.versus_calls}
        fields["players"] = [entry.to_dict(found.episodes) for entry in found.entries]
        seeds = [entry for entry in found.entries if entry.key.seed is not None]
        fields["groups"] = [group.to_dict() for group in by_learner(seeds)]
        return storage.stamped("comparison", FORMAT_VERSION, fields)

    def to_frame(self, rows: str = "players", columns: str = "main") -> "pandas.DataFrame":
        """A tidy table, which needs pandas.

        Args:
            rows: "players" gives a row for each learner, with its worst case, or the mean and the spread of its seeds'.
                "seeds" gives a row for each seed. "episodes" gives a row for each learner, seed, adversary and episode,
                with its score. "rounds" gives a row for each round of those, with its gain and the score so far. Seeds
                and episodes count from 0, and rounds from 1.
            columns: For players and seeds, "all" adds the game's value, every grade's method and bounds, the first
                slip, and the sequences behind the gaps and the estimates.
        """
        one_of("kind of row", rows, ("players", "seeds", "episodes", "rounds"))
        one_of("choice of columns", columns, ("main", "all"))
        if rows in ("players", "seeds"):
            return data_frame(frames.player_rows(self._found, rows == "seeds", columns == "all"))
        return data_frame(frames.episode_columns(self._found, rows == "rounds"))

    def plot(self, path: storage.PathLike | None = None, *, kind: str | None = None, ax: Any = None) -> "Figure":
        """A Matplotlib figure that you can restyle. It is also saved if you give the path of a PNG, SVG or PDF file.

        Args:
            kind: "rounds" draws the score by round: one panel has each learner on its own hardest sequence, and one for
                each adversary has the means with their 95% bands. "grades" has a panel of the worst cases, one of the
                gaps if there is a `versus`, and one of the final means if there are adversaries. The default is
                "grades", or "rounds" if you give `ax`.
            ax: Your own axes to draw in, one for each panel. Their figure is returned.
        """
        from online_agents.grading.plots import grades_figure, rounds_figure
        from online_games.interface.pictures import save_figure

        draw = {"rounds": rounds_figure, "grades": grades_figure}
        if kind is None:
            kind = "grades" if ax is None else "rounds"
        figure = draw[one_of("kind of plot", kind, draw)](self._found, ax)
        if path is not None:
            save_figure(figure, path)
        return figure

    def save(self, path: storage.PathLike, *, table: str = "grades") -> None:
        """Write the results as .json or .csv, a table as .tex or .md, or the plot of the grades as .png, .svg or .pdf.

        Args:
            table: The table for LaTeX or Markdown: "grades", "seeds" for the grades of each seed, or "means".
        """
        suffix = checked_suffix(path)
        if one_of("table", table, tables.TABLES) != "grades" and suffix not in (".tex", ".md"):
            raise InputError(f"{path}: `table` chooses what a .tex or .md file holds")
        if table == "means" and not self._found.adversaries:
            raise InputError("this comparison has no means, since no adversary played; name some in `adversaries`")
        if suffix == ".json":
            storage.write_document(path, self.to_dict())
        elif suffix == ".csv":
            storage.write_whole(path, frames.csv_text(self._found).encode())
        elif suffix in (".tex", ".md"):
            markup = latex_table if suffix == ".tex" else markdown_table
            storage.write_whole(path, markup(*tables.table(self._found, table, for_paper=True)).encode())
        else:
            self.plot(path)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(group.name for group in by_learner(self._found.entries))} in {self.game}>"

    def __str__(self) -> str:
        return tables.text(self._found)

    def _repr_html_(self) -> str:
        return tables.page(self._found)

    def _entry(self, name: str) -> Entry:
        entries = {entry.name: entry for entry in self._found.entries}
        return entries[one_of("learner", name, entries)]


def checked_suffix(path: storage.PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    return suffix
