"""The adversary that plays a fixed sequence: a transcript, or the user's own data."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from online_games.classification.players.adversaries import ExampleReplay
from online_games.core.baselines.replay import Replay, replay_of, replay_of_moves
from online_games.core.errors import InputError, unknown
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array, objects
from online_games.core.records.transcript import Transcript
from online_games.experts.players.adversaries import LossReplay
from online_games.hypotheses import FiniteClass, RealClass, hypothesis_class
from online_games.hypotheses.real import exact
from online_games.tables import as_bits, read_examples, read_losses
from online_games.tables.cells import kind_of, normalised, value_of
from online_games.tables.options import Ignore, ReadOptions
from online_games.tables.sheet import Sheet

_SPEC_OPTION = re.compile(r",\s*(ignore|header|index|encoding)=")
_SWITCHES = {"true": True, "yes": True, "false": False, "no": False}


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
        return replay_of(source)
    if hypotheses is None:
        losses, sheet = read_losses(source, options)
        return LossReplay(losses, sheet.error_at)
    hypotheses = hypothesis_class(hypotheses)
    coordinates = hypotheses.dimensions if isinstance(hypotheses, RealClass) else 1
    sheet = read_examples(source, options, coordinates, getattr(hypotheses, "point_names", None) or ())
    labels = as_bits(sheet.with_columns([coordinates]))[:, 0]
    points = _real_points(sheet, hypotheses) if isinstance(hypotheses, RealClass) else _finite_points(sheet, hypotheses)
    return ExampleReplay(points, labels.astype(np.int64), hypotheses, sheet.error_at)


def is_transcript_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json"


def split_replay_options(text: str) -> tuple[str, ReadOptions]:
    """`PATH` or `PATH,ignore=a,b,header=true,index=false,encoding=cp1252` → the path, and how to read it."""
    path, *parts = _SPEC_OPTION.split(text)
    if not path:
        raise InputError("replay needs a file: write it as replay:PATH")
    values: dict[str, Any] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        if name in values:
            raise InputError(f"replay: the option {name} is given twice")
        values[name] = _SWITCHES.get(value.strip().lower(), value) if name in ("header", "index") else value
    return path, ReadOptions(**values, set_in="spec")


def _finite_points(sheet: Sheet, hypotheses: FiniteClass) -> Array:
    """The first column's points: by name, or by number from 0 unless some point's name is itself a number."""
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
    return np.fromiter((found[str(cell)] for cell in sheet.cells[:, 0]), np.int64, len(sheet.cells))


def _real_points(sheet: Sheet, hypotheses: RealClass) -> Array:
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


class _FixedSequence:
    def __init__(self, instances: Any, outcomes: Any) -> None:
        self._instances, self._outcomes = instances, outcomes

    def as_player(self, game: Game, role: str) -> Replay:
        length = len(self._outcomes)
        if not length or (self._instances is None) == game.asks_questions:
            needed = "`instances` and `outcomes`" if game.asks_questions else "`outcomes` alone"
            raise InputError(f"a fixed sequence for this game ({game}) needs {needed}, with at least one round")
        moves = game.checked_instances(self._instances, length), game.checked_outcomes(self._outcomes, length)
        return replay_of_moves(game, *moves)


def fixed_sequence(outcomes: Any, instances: Any = None) -> Any:
    """The adversary that plays these moves, which are written as a transcript holds them. They may end before the game.

    Args:
        outcomes: The label of each round, or in the experts game its losses.
        instances: The point or the row number of each round.
    """
    return _FixedSequence(instances, outcomes)
