"""Asks a learner what it would predict at every point of a finite class, and leaves its games as they were."""

import copy
import random
from typing import Any

import numpy as np

from online_games.core.match import Match, has_rows
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng

_MOST_BYTES_PER_CALL = 2**24
_OWN_STREAM = 0x6F70706F  # a spawn key, so that no seed of a user's gives the same draws


def predictions_everywhere(match: Match) -> Array:
    """The predictions [batch, points]. A random learner's draws here are independent of those of its game."""
    game: Any = match.game
    learner, state, memory = match.learner, match.state, match.learner_memory
    assert learner is not None
    if (predictions := learner.act_everywhere(game, state, memory)) is not None:
        return predictions
    rng = np.random.default_rng(np.random.SeedSequence(state.round, spawn_key=(_OWN_STREAM,)))
    size, points = len(match), np.arange(game.hypotheses.n_points, dtype=np.int64)
    if not has_rows(memory, size):
        columns = [learner.act(game, state, point.repeat(size), _copied(memory, rng), rng)[0] for point in points]
        return np.stack(columns, axis=1)
    step = max(1, _MOST_BYTES_PER_CALL // sum(part.nbytes for part in (state.position, *memory)))
    return np.hstack([_at_points(match, points[first : first + step], rng) for first in points[::step]])


def _at_points(match: Match, points: Array, rng: Rng) -> Array:
    asked = match.with_rows(match.state.round, (part.repeat(len(points), axis=0) for part in match.rows()))
    asked.learner_memory = type(match.learner_memory)(asked.learner_memory)
    asked.ask(np.tile(points, len(match)))
    asked.play_on(rng)
    assert asked.predictions is not None
    return asked.predictions.reshape(len(match), -1)


def _copied(memory: object, rng: Rng) -> object:
    """A generator in the memory is seeded afresh, since its copy would give away the learner's next draw."""
    copies: dict[int, Any] = {}
    memory = copy.deepcopy(memory, copies)
    for part in copies.values():
        if isinstance(part, np.random.Generator):  # NumPy 1 copies one without listing its bit generator
            part = part.bit_generator
        if isinstance(part, np.random.BitGenerator):
            part.state = type(part)(rng.integers(2**32)).state
        elif isinstance(part, random.Random | np.random.RandomState):
            part.seed(int(rng.integers(2**32)))
    return memory
