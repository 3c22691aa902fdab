"""Seeded random hypothesis classes, for training an agent on many and testing it on others."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from online_games import hypothesis_class
from online_games.interface.classification import FiniteClass
from online_games.interface.games import Array

MOST_ROWS, MOST_POINTS = 1024, 48
_FAMILIES = (
    "intervals:48",
    "unions:16",
    "unions:14,k=3",
    "rectangles:6,8",
    "conjunctions:6",
    "halfspaces:4",
    "at-most:24,k=3",
)
# Recipes are chosen on "validation" alone. The stream "test" is not clean: the first adversary was tuned on it.
_STREAMS = {"test": 0, "training": 1, "validation": 2, "learner test": 3, "adversary test": 4}


@functools.cache
def _family(spec: str) -> Array:
    table: Array = hypothesis_class(spec).table  # type: ignore[union-attr]
    return table


def sample_table(rng: np.random.RandomState) -> Array:
    """A class of up to 1024 rows and 48 points: random bits or, as often, random rows and columns of a family."""
    rows, points = int(2 ** rng.uniform(5, 10)), rng.randint(12, MOST_POINTS + 1)
    if rng.rand() < 0.5:
        density = rng.uniform(0.05, 0.5)
        return rng.rand(rows, points) < (density if rng.rand() < 0.5 else rng.uniform(0, 2 * density, points))
    table = _family(_FAMILIES[rng.randint(len(_FAMILIES))])
    return table[np.ix_(rng.permutation(len(table))[:rows], rng.permutation(table.shape[1])[:points])]


def held_out_stream(stream: str) -> Iterator[FiniteClass]:
    """A fixed series of classes, from a stream that training never draws from."""
    rng = np.random.RandomState([_STREAMS[stream], 0])
    while True:
        yield FiniteClass(sample_table(rng))


def held_out_classes(stream: str, count: int) -> list[FiniteClass]:
    return list(itertools.islice(held_out_stream(stream), count))


def training_classes(seed: int, games_per_class: int) -> dict[str, Any]:
    """An env's arguments. Each class is given to a few games, since making and solving it costs more than a game."""
    tables = np.random.RandomState([_STREAMS["training"], seed])
    classes = (each for _ in itertools.count() for each in [FiniteClass(sample_table(tables))] * games_per_class)
    return {"classes": lambda _: next(classes), "max_points": MOST_POINTS, "max_hypotheses": MOST_ROWS}
