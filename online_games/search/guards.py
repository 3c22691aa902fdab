"""What a search needs of a learner: the same answer to the same question, and memory that can be copied by rows."""

from typing import NoReturn, cast

import numpy as np

from online_games.core.errors import InputError
from online_games.core.game import Rng
from online_games.core.match import Match
from online_games.core.players import Learner

_REPEATS = 64


class SecretRandomness(InputError):
    def __init__(self, learner: Learner) -> None:
        super().__init__(
            f"{learner.name} gives different answers in the same position, so no one sequence is its worst case. Make "
            'it deterministic, or let it give its probabilities in mode="mixed" or "sampled". If it keeps state on '
            "its object, return that state as its memory, or use `stateful_learner`"
        )


class UnsearchableMemory(InputError):
    def __init__(self, learner: Learner, problem: str) -> None:
        super().__init__(
            f"{learner.name}'s memory {problem}. A search needs a plain tuple of NumPy arrays of numbers, each with a "
            "row for each game, or () for none. For any other memory, use `stateful_learner`"
        )


class _NoRandomness:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner

    def __getattr__(self, name: str) -> NoReturn:
        raise SecretRandomness(self._learner)


def no_randomness(learner: Learner) -> Rng:
    """Stands in for the generator, which a searched learner may not use."""
    return cast(Rng, _NoRandomness(learner))


def check_memory(match: Match) -> None:
    learner, memory = match.learner, match.learner_memory
    assert learner is not None
    if type(memory) not in (tuple, list):
        raise UnsearchableMemory(learner, f"is of type {type(memory).__name__}")
    for part in memory:
        if not isinstance(part, np.ndarray) or part.dtype.hasobject:
            kind = "an array of objects" if isinstance(part, np.ndarray) else f"a part of type {type(part).__name__}"
            raise UnsearchableMemory(learner, f"holds {kind}")
        if part.shape[:1] != (len(match),):
            raise UnsearchableMemory(learner, f"holds an array of shape {part.shape} for {len(match)} game(s)")


def check_repeatable(asked: Match) -> None:
    """Catches a learner that draws from our generator and, as far as a few repeats can, one that uses its own."""
    assert asked.learner is not None
    rows = np.linspace(0, len(asked) - 1, _REPEATS).astype(np.int64)
    first, second = asked.take(rows), asked.take(rows)
    for repeat in (first, second):
        repeat.play_on(no_randomness(asked.learner))
    if np.any(first.predictions != second.predictions):
        raise SecretRandomness(asked.learner)
