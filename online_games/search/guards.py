"""What a search needs of a learner: the same answer to the same question, and memory that can be copied by rows."""

import math
import time
from collections.abc import Callable
from typing import NoReturn, cast

import numpy as np

from online_games.core.budget import Budget
from online_games.core.errors import InputError, Refusal
from online_games.core.game import Game
from online_games.core.match import Match, has_rows, memory_problem
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex, as_keys
from online_games.core.players import Learner, take
from online_games.core.probes import probe_of
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.wrappers.base import Wrapper

_MOST_REPEATS, _REPEATS_COST = 64, 200  # how many rows are asked twice in one check, and at what cost
_FIRST_CALLS, _FIRST_CALLS_COST = 32, 20_000  # how many of a search's first calls are all checked, and at what cost
_ROWS_BETWEEN_CHECKS = 4096
_QUICK_SECONDS = 0.02


class SecretRandomness(Refusal):
    def __init__(self, learner: Learner) -> None:
        super().__init__(
            f"{learner.name} draws random numbers or gives different answers in the same position, so no one sequence "
            "is its worst case. Give it a seed of its own, as in `random_state=0`, or let it give its probabilities in "
            'mode="mixed" or "sampled". There a Stable-Baselines3 model of the pure game, passed as it is, gets its '
            "exact expectation, unless its observation shows its own earlier moves. If it keeps state on its object, "
            "return that state as its memory, or use `stateful_learner`"
        )


class UnsearchableMemory(Refusal):
    def __init__(self, learner: Learner, problem: str) -> None:
        super().__init__(
            f"{learner.name}'s memory {problem}. A search needs a plain tuple of NumPy arrays of numbers, each with a "
            "row for each game, or () for none. For any other memory, use `stateful_learner`"
        )


class _NoRandomness:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # as pickle asks for
            raise AttributeError(name)
        raise SecretRandomness(self._learner)


def no_randomness(learner: Learner) -> Rng:
    """Stands in for the generator, which a searched learner may not use."""
    return cast(Rng, _NoRandomness(learner))


def check_memory(match: Match) -> None:
    assert match.learner is not None
    if problem := memory_problem(match.learner_memory, len(match)):
        raise UnsearchableMemory(match.learner, problem)
    if match.score_memory and (problem := memory_problem(match.score_memory, len(match))):
        raise Refusal(f"the score's memory {problem}; it must be a tuple of arrays with a row for each game")


class Keys:
    """Turns positions and memory into rows of words, which are equal only if all their parts are."""

    def __init__(self, learner: Learner, work: Budget) -> None:
        self._learner, self._work = learner, work
        self._numbers: dict[bytes, int] = {}

    def of(self, parts: tuple[Array, ...], index: RowIndex | None = None) -> Array:
        """uint64 [batch, words], as wide as the index that they are for."""
        keys = as_keys([self._numbered(part) if part.dtype.hasobject else part for part in parts])
        if index is not None and keys.shape[1] != index.keys.shape[1]:
            raise UnsearchableMemory(self._learner, "differs in its shape or its type between games")
        return keys

    def _numbered(self, part: Array) -> Array:
        numbers, items = self._numbers, part.ravel().tolist()
        if not all(issubclass(kind, bytes) for kind in set(map(type, items))):
            raise UnsearchableMemory(self._learner, "holds an array of objects")
        self._work.charge(len(items) / 5)
        return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int32).reshape(len(part), -1)


class GuardedCalls(Wrapper, built_in=True):
    """Charges a learner's calls to the budget, and catches it if it draws from our generator.

    Some questions are asked twice, which may catch a learner that has a generator of its own.
    """

    def __init__(self, learner: Learner, game: Game, work: Budget, prepaid: float = 0) -> None:
        """`prepaid` is how much of each row's cost the search's own charges cover."""
        super().__init__(learner)
        self._work, self._rng, cost = work, no_randomness(learner), learner.search_cost(game)
        self._cost = cost._replace(row=max(0, cost.row - prepaid))
        self._repeats = int(np.clip(_REPEATS_COST / (cost.row + game.width / 1000), 1, _MOST_REPEATS))
        self._first_calls = int(min(_FIRST_CALLS, _FIRST_CALLS_COST / max(1, self._cost.of(1))))
        self._calls = self._unchecked_rows = 0
        self._rows_at_once = 1

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return self.learner.start(game, size, self._rng)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        size = len(state.position)
        self._calls += 1
        self._unchecked_rows += size
        is_due = self._calls <= self._first_calls or self._calls.bit_count() == 1
        if (is_due or self._unchecked_rows > _ROWS_BETWEEN_CHECKS) and not memory_problem(memory, size):
            self._unchecked_rows = 0
            # Under a deadline both must fit in one part, since a network's rounding depends on its batch.
            repeats = (
                self._repeats if self._work.whole.seconds is None else min(self._repeats, size, self._rows_at_once)
            )
            rows = np.linspace(0, size - 1, repeats).astype(np.int64)
            question = State(state.round, state.position[rows]), None if instances is None else instances[rows]
            first, second = (self._charged(game, *question, take(memory, rows)) for _ in range(2))
            if np.any(first[0] != second[0]) or np.any(
                self.rival_predictions(first[1]) != self.rival_predictions(second[1])
            ):
                raise SecretRandomness(self)
        return self._charged(game, state, instances, memory)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        def remember(rows: slice, part: State, own: Memory) -> Memory:
            return self.learner.remember(game, part, played.take(rows), own)

        if self._is_split(state, memory) and memory:
            return self._in_parts(remember, state, memory)
        return remember(slice(None), state, memory)

    def logits_at(self, game: Game, state: State, instances: Array, memory: Memory) -> Array | None:
        return self.learner.logits_at(game, state, instances, memory)

    def rival_predictions(self, memory: Memory) -> Array | None:
        return self.learner.rival_predictions(memory)

    def _charged(self, game: Game, state: State, instances: Instances, memory: Memory) -> tuple[Array, Memory]:
        self._work.charge(self._cost.of(len(state.position)))

        def act(rows: slice, part: State, own: Memory) -> tuple[Array, ...]:
            asked = None if instances is None else instances[rows]
            predictions, own = self.learner.act(game, part, asked, own, self._rng)
            return predictions, *own

        try:
            if not self._is_split(state, memory):
                return self.learner.act(game, state, instances, memory, self._rng)
            predictions, *after = self._in_parts(act, state, memory)
        except InputError:  # one game hides a misplaced batch axis, and copies of that game break the learner
            if len(state.position) > 1 and (problem := memory_problem(self.start(game, 2, self._rng), 2, True)):
                raise UnsearchableMemory(self, problem) from None
            raise
        return predictions, tuple(after)

    def _is_split(self, state: State, memory: Memory) -> bool:
        size = len(state.position)
        return size > 1 and bool(self.users_code) and self._work.seconds_left < math.inf and has_rows(memory, size)

    def _in_parts(self, call: Callable[[slice, State, Memory], Memory], state: State, memory: Memory) -> Memory:
        """A user's call cannot be stopped, so under a deadline it is given only as many rows as it answers quickly."""
        parts, first = [], 0
        while first < len(state.position):
            self._work.charge(0)
            rows, began = slice(first, first + self._rows_at_once), time.monotonic()
            parts.append(call(rows, State(state.round, state.position[rows]), take(memory, rows)))
            is_quick = time.monotonic() - began < max(_QUICK_SECONDS, self._work.seconds_left / 32)
            self._rows_at_once *= 4 if is_quick and rows.stop <= len(state.position) else 1
            first = rows.stop
        if problem := next(filter(None, (memory_problem(part, len(part[0])) for part in parts if part)), None):
            raise UnsearchableMemory(self, problem)
        return tuple(map(np.concatenate, zip(*parts, strict=True)))


probe_of.register(GuardedCalls, lambda guarded, game: probe_of(guarded.learner, game))
