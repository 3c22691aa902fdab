"""A finite class as the HTML page of a game draws it."""

import numpy as np

from online_games.classification.display.notation import survivors
from online_games.classification.rules import FiniteGame
from online_games.core.io.text import printable
from online_games.core.numeric.arrays import Array
from online_games.core.records.transcript import Transcript
from online_games.display.page import Board
from online_games.display.panels import thinned

_MOST_ROWS, _MOST_POINTS = 128, 64


def class_board(game: FiniteGame, transcript: Transcript) -> Board:
    """Of a large class it has a sample of the rows with the target's, and the points that were asked most."""
    hypotheses, asked = game.hypotheses, transcript.instances
    rows = np.union1d(thinned(len(hypotheses), _MOST_ROWS), [transcript.witness])
    points = np.sort(np.argsort(-np.bincount(asked, minlength=hypotheses.n_points), kind="stable")[:_MOST_POINTS])
    places = {point: place for place, point in enumerate(points.tolist())}
    is_part = len(rows) < len(hypotheses) or len(points) < hypotheses.n_points
    faded = "are not in the lead" if game.is_agnostic else "are ruled out"
    return {
        "caption": f"{'A part of the' if is_part else 'The'} class after this round. Faded hypotheses {faded}.",
        "rows": [printable(hypotheses.hypothesis_name(row)) for row in rows],
        "points": [printable(hypotheses.point_name(point)) for point in points],
        "labels": list(map(_digits, hypotheses.table[np.ix_(rows, points)])),
        "asked": [places.get(point) for point in asked.tolist()],
    }, lambda state: _digits(survivors(game, state)[rows])


def _digits(bits: Array) -> str:
    return "".join(map(str, bits.astype(int).tolist()))
