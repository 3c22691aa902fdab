"""A transcript as one HTML file, in which a reader steps through the rounds."""

import json
from collections.abc import Callable
from functools import singledispatch
from importlib.resources import files
from itertools import chain
from typing import Any

import numpy as np

from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.io.text import printable
from online_games.core.records.notation import notation_of
from online_games.core.records.transcript import ONE_SAMPLE, Transcript, steps, text_columns
from online_games.core.rounds import State

_MOST_ROUNDS, _MOST_BARS = 50_000, 32
Board = tuple[dict[str, Any], Callable[[State], str] | None]  # what is drawn; and which rows a state leaves, if any go


@singledispatch
def board_of(game: Game, transcript: Transcript) -> Board:
    """What the page draws in each round. By default it is a bar for each weight of the learner's."""
    weights, outcomes = transcript.rounds.predictions, transcript.outcomes
    if weights.ndim == 1:
        return {}, None
    shown = np.sort(np.argsort(-weights.sum(axis=0), kind="stable")[:_MOST_BARS])
    return {
        "caption": "The learner's weights" + f", for the {len(shown)} with the most" * (len(shown) < weights.shape[1]),
        "rows": list(map(printable, notation_of(game).action_names(shown))),
        "weights": weights[:, shown].round(3).tolist(),
        "losses": outcomes[:, shown].round(3).tolist() if outcomes.ndim > 1 else None,
    }, None


def page_of(transcript: Transcript) -> str:
    game, notation = transcript.game, notation_of(transcript.game)
    if len(transcript) > _MOST_ROUNDS:
        raise InputError(f"a page holds at most {_MOST_ROUNDS:,} rounds; draw a slice, such as `transcript[:1000]`")
    (board, rows_left), positions = board_of(game, transcript), []
    # One replay serves both, and keeps no state, since a long game's would not fit in memory.
    for state in chain([game.start()], (state for state, _ in steps(transcript))):
        positions.append(notation.position_text(state))
        if rows_left:
            board.setdefault("left", []).append(rows_left(state))
    data = {
        "title": transcript.title,
        "warning": ONE_SAMPLE * game.has_chance,
        "target": list(map(printable, notation.target(transcript.rounds))),
        "columns": list(text_columns(transcript, len(transcript)).items()),
        "scores": [0, *transcript.scores.round(6).tolist()],
        "positions": positions,
        "board": board,
    }
    # Without a "<", no name can end the element that holds the data. The page sets all of it as plain text.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")
    return files(__package__).joinpath("page.html").read_text("utf-8").replace("{{data}}", embedded)
