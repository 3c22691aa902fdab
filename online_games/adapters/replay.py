"""The adversary that plays a fixed sequence: a transcript, or the user's own data."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from online_games.core.arrays import Array, objects
from online_games.core.errors import InputError, unknown
from online_games.core.game import Instances, State
from online_games.core.players import Adversary, AnyGame, Memory, Rng
from online_games.core.transcript import Transcript
from online_games.hypotheses import RealClass, hypothesis_class
from online_games.hypotheses.real import exact
from online_games.tables import read_examples, read_labels, read_losses
from online_games.tables.cells import kind_of, normalised, value_of
from online_games.tables.options import Ignore, ReadOptions
from online_games.tables.sheet import Sheet


class Replay(Adversary):
    """Plays the same points and labels, or the same losses, whatever the learner does."""

    def __init__(
        self, instances: Instances, outcomes: Array, sheet: Sheet | None = None, hypotheses: Any = None
    ) -> None:
        self.instances, self.outcomes = instances, outcomes
        self._sheet = sheet  # where the sequence came from, for error messages
        self._point_names = getattr(hypotheses, "point_names", None)  # what its points' numbers stood for

    def misfit(self, game: AnyGame) -> str | None:
        if (self.instances is None) != (game.kind == "experts"):
            return "its sequence belongs to the other game"
        if len(self.outcomes) < game.horizon:
            return f"it has {len(self.outcomes)} rounds, so the horizon cannot be {game.horizon}"
        problem = self._illegal_loss(game) if self.instances is None else self._illegal_label(game)
        if problem is None and len(self.outcomes) > game.horizon:
            warnings.warn(f"only the first {game.horizon} of {len(self.outcomes)} rounds are replayed", stacklevel=2)
        return problem

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Instances, Memory]:
        if self.instances is None:
            return None, memory
        return self.instances[state.round : state.round + 1].repeat(len(state.position)), memory

    def answer(
        self, game: AnyGame, state: State, instances: Instances, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return self.outcomes[state.round : state.round + 1].repeat(len(predictions), axis=0)

    def _illegal_loss(self, game: AnyGame) -> str | None:
        if self.outcomes.shape[1] != game.n_experts:
            return f"it has {self.outcomes.shape[1]} experts, and the game has {game.n_experts}"
        if game.losses == "binary" and len(fractional := np.argwhere(self.outcomes % 1)):
            return self._problem_at(fractional[0, 0], fractional[0, 1], "is not a binary loss")
        return None

    def _illegal_label(self, game: AnyGame) -> str | None:
        if (self.instances.dtype == object) != game.is_real:
            return "its points belong to another class"
        if self._point_names and self._point_names != game.hypotheses.point_names:
            return "it was made for a class whose points have other names, or another order"
        state, instances = game.start(), game.legal_instances(self.instances, len(self.instances))
        for row in range(game.horizon):
            point = instances[row : row + 1]
            if (game.admit(state, point) != point).any():
                return self._problem_at(row, 0, "is a point that the margin forbids, whatever its label")
            state, played = game.step(state, point, np.zeros(1), self.outcomes[row : row + 1])
            if played.overruled[0]:
                promise = f"all but {game.noise} of the labels" if game.noise else "the labels"
                return self._problem_at(row, -1, f"breaks realizability: no hypothesis agrees with {promise} so far")
        return None

    def _problem_at(self, row: int, column: int, problem: str) -> str:
        return str(self._sheet.error_at(row, column, problem)) if self._sheet else f"round {row + 1} {problem}"


def replay(
    source: Any,
    hypotheses: Any = None,
    ignore: Ignore | ReadOptions = (),
    *,
    header: bool | None = None,
    index: bool | None = None,
    encoding: str | None = None,
) -> Replay:
    """The adversary that plays a transcript, a table of losses or, given the class, a table of (point, label) rows.

    `ignore` names the columns to leave out. `header` and `index` say whether the first row and the first column hold
    names; by default the table's look decides. `encoding` is that of a text file, and is UTF-8 by default.
    """
    options = ignore if isinstance(ignore, ReadOptions) else ReadOptions(ignore, header, index, encoding)
    if is_transcript_file(source):
        source = Transcript.load(source)
    if isinstance(source, Transcript):
        if source.game.kind == "experts":
            return Replay(None, source.losses)
        return Replay(source.instances, source.labels, hypotheses=source.game.hypotheses)
    if hypotheses is None:
        return Replay(None, *read_losses(source, options))
    hypotheses = hypothesis_class(hypotheses)
    is_real = isinstance(hypotheses, RealClass)
    coordinates = hypotheses.dimensions if isinstance(hypotheses, RealClass) else 1
    sheet = read_examples(source, options, coordinates, getattr(hypotheses, "point_names", None) or ())
    labels = read_labels(sheet)
    points = _real_points(sheet, hypotheses) if is_real else _finite_points(sheet, hypotheses)
    return Replay(points, labels.astype(np.int64), sheet, hypotheses)


def is_transcript_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json"


def split_replay_options(text: str) -> tuple[str, ReadOptions]:
    """`PATH` or `PATH,ignore=a,b,header=true,index=false,encoding=cp1252` → the path, and how to read it."""
    path, options = ReadOptions.split_spec(text)
    if not path:
        raise InputError("replay needs a file: write it as replay:PATH")
    return path, options


def _finite_points(sheet: Sheet, hypotheses: Any) -> Array:
    """Points are given by name, or by number from 0 unless some point's name is itself a number."""
    names = hypotheses.point_names or ()
    by_number = not any(kind_of(name) == "number" for name in names)
    found: dict[str, int] = {}
    for row, cell in enumerate(map(str, sheet.cells[:, 0])):
        if cell in found:
            continue
        number = value_of(cell) if kind_of(cell) == "number" else np.nan
        matches = [point for point, name in enumerate(names) if name == cell] or [
            point
            for point, name in enumerate(names)
            if name.casefold() == cell.casefold() or (kind_of(name) == "number" and value_of(name) == number)
        ]
        if len(matches) > 1:
            raise sheet.error_at(row, 0, "is the name of more than one point")
        if not matches and not (by_number and number.is_integer() and 0 <= number < hypotheses.n_points):
            choices = unknown("point", cell, names) if names else f"they are numbered 0 to {hypotheses.n_points - 1}"
            raise sheet.error_at(row, 0, f"is not a point of {hypotheses.name}: {choices}")
        found[cell] = matches[0] if matches else int(number)
    return np.array([found[str(cell)] for cell in sheet.cells[:, 0]], np.int64)


def _real_points(sheet: Sheet, hypotheses: Any) -> Array:
    points = []
    for row, cells in enumerate(sheet.cells[:, :-1]):
        column = 0
        try:
            numbers = []
            for column, cell in enumerate(cells):  # noqa: B007 (the handler names it)
                numbers.append(exact(normalised(cell) if isinstance(cell, str) else cell))
            points.append(hypotheses.point(numbers))
        except InputError as error:
            raise sheet.error_at(row, column, f"is not part of a valid point: {error}") from None
    return objects(points)
