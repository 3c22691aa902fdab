"""The random classes on which the generalist adversary and the generalist learner train."""

import itertools
from typing import Any

from online_agents.random_classes import MOST_POINTS, MOST_ROWS, sample_table, training_stream
from online_games.interface.classification import FiniteClass


def training_classes(seed: int, games_per_class: int) -> dict[str, Any]:
    """An env's arguments. Each class is given to a few games, since making and solving it costs more than a game."""
    tables = training_stream(seed)
    classes = (each for _ in itertools.count() for each in [FiniteClass(sample_table(tables))] * games_per_class)
    return {"classes": lambda _: next(classes), "max_points": MOST_POINTS, "max_hypotheses": MOST_ROWS}
