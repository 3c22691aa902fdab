"""Learners side by side: their worst cases, their distances from the game's value, and their mean scores."""

import contextlib
import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from online_games.adapters.players import make_player
from online_games.core import limits, storage
from online_games.core.errors import BudgetExceeded, InputError
from online_games.core.game import Game, require_game
from online_games.core.grades import ROUNDING, Grade
from online_games.core.match import rounds
from online_games.core.players import Adversary, Learner
from online_games.core.progress import progress_bar
from online_games.core.transcript import Transcript, steps
from online_games.search.attack import grade_learner
from online_games.search.exhaustive import check_loss_levels
from online_games.search.values import game_value

FORMAT_VERSION = 1
SUFFIXES = (".json", ".csv", ".png", ".svg")
_CELLS_PER_BATCH = 2**20


class Mean(NamedTuple):
    """An estimate, with Student's 95% confidence interval."""

    mean: float
    low: float
    high: float


class Slip(NamedTuple):
    """The first round in which the learner lets the adversary end above what the position was worth."""

    round: int  # from 1
    position: str
    value_given_up: float


@dataclass(frozen=True)
class Entry:
    name: str
    grade: Grade
    distance: Grade
    slip: Slip | None
    means: dict[str, Mean]

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.grade.fields("worst_case"),
            **self.distance.fields("distance"),
            "attacks": dict(self.grade.beside),
            "means": {name: mean._asdict() for name, mean in self.means.items()},
            "first_slip": self.slip and self.slip._asdict(),
            "hardest": self.grade.transcript and self.grade.transcript.to_dict(),
        }


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns. Read it through `to_dict`, `save` and `print`."""

    game: Game
    _value: Grade
    _entries: list[Entry]
    _episodes: int
    _seed: int

    def to_dict(self) -> dict[str, Any]:
        fields = {"game": self.game.settings(), **self._value.fields("value"), "episodes": self._episodes}
        fields |= {"seed": self._seed, "players": [entry.to_dict() for entry in self._entries]}
        return storage.stamped("comparison", self.game.format_version, fields)

    def save(self, path: storage.PathLike) -> None:
        """As JSON, CSV, PNG or SVG, by the name's suffix."""
        suffix = checked_suffix(path)
        if suffix == ".json":
            storage.write_document(path, self.to_dict())
        elif suffix == ".csv":
            storage.write_whole(path, self._csv().encode())
        else:
            from online_agents.grading.plots import plot_comparisons

            plot_comparisons([self.to_dict()], path)

    def __str__(self) -> str:
        from online_agents.grading.reports import comparison_text

        return comparison_text(self)

    def _csv(self) -> str:
        """A row for each learner and adversary."""
        rows = []
        for entry in self._entries:
            row: dict[str, Any] = {"format_version": FORMAT_VERSION, "game": str(self.game), "name": entry.name}
            for key, grade in (
                ("value", self._value),
                ("worst_case", entry.grade),
                ("distance", entry.distance),
            ):
                row |= grade.fields(key)
                row[f"{key}_lower"], row[f"{key}_upper"] = row.pop(f"{key}_bounds")
            row["first_slip_round"] = entry.slip and entry.slip.round
            means: dict[str, Any] = entry.means or {"": None}
            for adversary, mean in means.items():
                estimate = dict(zip(Mean._fields, mean or (None,) * 3, strict=True))
                rows.append(row | {"adversary": adversary, "episodes": self._episodes, **estimate})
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


def compare(
    game: Game,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    adversaries: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    loss_levels: int = 2,
    budget: int | None = None,
) -> Comparison:
    """Grade each learner, and play it against each adversary. Both default to the baselines that fit the game.

    Give a mapping to choose the names. Where no search reaches, the adversaries also give a lower bound.
    """
    require_game(game)
    episodes = limits.whole_number(
        "episodes", (20 if game.is_real else 200) if episodes is None else episodes, 2, 10**7
    )
    seed = limits.whole_number("seed", seed, 0)
    check_loss_levels(game, loss_levels)
    opponents = _named(game.baselines("adversary").usual() if adversaries is None else adversaries, game, "adversary")
    players = _named(game.baselines("learner").usual() if learners is None else learners, game, "learner")
    if not players:
        raise InputError("name at least one learner")
    value, entries = game_value(game, budget), []
    for name, learner in progress_bar(players.items(), "Comparing", delay=2):
        grade = grade_learner(game, learner, loss_levels, budget, [] if adversaries is None else [*opponents.values()])
        distance = _distance(grade, value)
        gives_up = value.exact and distance.lower > ROUNDING
        slip = first_slip(grade.transcript, loss_levels, budget) if gives_up and grade.transcript else None
        means = {key: _mean(game, learner, opponent, episodes, seed) for key, opponent in opponents.items()}
        entries.append(Entry(name, grade, distance, slip, means))
    return Comparison(game, value, entries, episodes, seed)


def _named(players: Any, game: Game, role: str) -> dict[str, Any]:
    if isinstance(players, Mapping):
        return {str(name): make_player(player, game, role) for name, player in players.items()}
    named: dict[str, Any] = {}
    for player in [players] if isinstance(players, str) else players:
        made = make_player(player, game, role)
        named[made.name if made.name not in named else f"{made.name} ({len(named) + 1})"] = made
    return named


def _distance(worst: Grade, value: Grade) -> Grade:
    lower, upper = worst.lower - value.upper, worst.upper - value.lower
    lower = lower if lower > 1e-12 else 0.0
    return Grade(lower, max(lower, upper), worst.method, on_grid=worst.on_grid and value.exact)


def first_slip(transcript: Transcript, loss_levels: int, budget: int | None) -> Slip | None:
    game = transcript.game
    with contextlib.suppress(BudgetExceeded):
        before = game.start()
        worth = game.position_values(before, loss_levels, budget)
        for after, played in steps(transcript):
            later = game.position_values(after, loss_levels, budget)
            if worth is None or later is None:
                return None
            if (given_up := played.gains[0] + later[0] - worth[0]) > ROUNDING:
                return Slip(after.round, game.notation().position_text(before), float(given_up))
            before, worth = after, later
    return None


def _mean(game: Game, learner: Learner, adversary: Adversary, episodes: int, seed: int) -> Mean:
    from scipy.special import stdtrit

    rng = np.random.default_rng(seed)
    batch = max(1, _CELLS_PER_BATCH // game.width)
    sizes = [min(batch, episodes - first) for first in range(0, episodes, batch)]
    scores = np.hstack([sum(played.gains for played in rounds(game, learner, adversary, size, rng)) for size in sizes])
    if scores.min() == scores.max():
        return Mean(*[float(scores[0])] * 3)
    mean, margin = float(scores.mean()), float(stdtrit(episodes - 1, 0.975) * scores.std(ddof=1) / math.sqrt(episodes))
    return Mean(mean, mean - margin, mean + margin)
