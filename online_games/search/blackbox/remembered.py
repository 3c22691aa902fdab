"""A stand-in for a learner, which asks it each question once."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from typing_extensions import Self

from online_games.core.budget import BYTES_PER_UNIT, charge, current_budget
from online_games.core.errors import OutOfWork
from online_games.core.game import Game
from online_games.core.inspection.randomness import unwatched
from online_games.core.match import has_rows
from online_games.core.numeric.arrays import Array
from online_games.core.players import Cost, Learner, take
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.wrappers.base import InOwnGame

_ENTRY_BYTES = 400


class Remembered(InOwnGame, built_in=True):
    """A cache of a learner's answers. Its memory numbers a node, which holds the learner's memory in `copies` games.

    It predicts the mean of those copies, so a search sees a random learner as one that gives probabilities. The learner
    always plays the game given here, whatever its score and its mode are in the search.
    """

    def __init__(self, learner: Learner, game: Game, rng: Rng, copies: int = 1) -> None:
        super().__init__(learner, game)
        self._rng, self._copies = rng, copies
        self.is_conservative = learner.is_conservative and copies == 1
        self.rows_asked = 0
        self._nodes: list[Memory] = []  # between `act` and `remember`, the predictions come first
        self._numbers: dict[Hashable, int] = {}
        self._answers: dict[Hashable, tuple[Array, int] | Exception] = {}
        self._children: dict[Hashable, int] = {}

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        self._reserve(1)
        if not self._nodes:
            self._node(tuple(self._call(self.learner.start, self._copies, self._rng)))
        return (np.zeros(size, np.int64),)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        size = len(memory[0])
        clock = [None if self.ignores_round else state.round] * size
        seen = _rows(state.position if self.reads_position and not game.is_real else None, size)
        keys = list(zip(memory[0].tolist(), clock, seen, _rows(instances, size), strict=True))
        self._reserve(state.round + 1)
        if new := {key: row for row, key in enumerate(keys) if key not in self._answers}:
            self._ask(new, state, instances, memory[0])
        answers = [self._answer(key) for key in keys]
        return np.array([mean for mean, _ in answers]), (np.array([node for _, node in answers], np.int64),)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        keys = list(zip(memory[0].tolist(), _rows(played.outcomes, len(memory[0])), strict=True))
        if new := {key: row for row, key in enumerate(keys) if key not in self._children}:
            before, instances, (predictions, *own) = self._repeated(new, state, played.instances, memory[0])
            outcomes = played.outcomes[list(new.values())].repeat(self._copies, axis=0)
            theirs = self._game.step(before, instances, predictions, outcomes)[1]
            after = self._call(self.learner.remember, before, theirs, tuple(own))
            for key, rows in zip(new, self._slices(len(new)), strict=True):
                self._children[key] = self._node(take(after, rows))
        return (np.array([self._children[key] for key in keys], np.int64),)

    def search_cost(self, game: Game) -> Cost:
        """The cost of looking up answers. The learner's own calls are charged as they are made."""
        return Cost(40, 3)

    def caveat(self, game: Game) -> str | None:
        """A mean of several copies needs no caveat, since its bounds are never reported."""
        return super().caveat(game) if self._copies == 1 else None

    def around(self, change: Callable[[Learner], Learner]) -> Self:
        """Every view and copy is this same object, so that no cached answer is lost."""
        return self

    def _answer(self, key: Hashable) -> tuple[Array, int]:
        if isinstance(answer := self._answers[key], Exception):
            raise answer
        return answer

    def _ask(self, new: dict[Any, int], state: State, instances: Instances, nodes: Array) -> None:
        charge(self.learner.search_cost(self._game).of(len(new) * self._copies))
        try:
            predictions, after = self._call(self.learner.act, *self._repeated(new, state, instances, nodes), self._rng)
        except OutOfWork:
            raise
        except Exception as error:
            if len(new) == 1:  # so that to report the failure costs no further call
                self._answers[next(iter(new))] = error
            raise
        self.rows_asked += len(predictions)
        for key, rows in zip(new, self._slices(len(new)), strict=True):
            self._nodes.append((predictions[rows], *take(after, rows)))
            self._answers[key] = predictions[rows].mean(axis=0), len(self._nodes) - 1
        self._charge_for((predictions, *after), len(new))

    def _call(self, method: Any, *arguments: Any) -> Any:
        if self._copies == 1:
            return method(self._game, *arguments)
        with unwatched():
            return method(self._game, *arguments)

    def _reserve(self, rounds: int) -> None:
        """Keeps calls back, since any sequence may turn out to be the hardest, which is played again to confirm it."""
        if self._copies == 1 and not self.learner.keeps_answers:
            current_budget().reserve(id(self), rounds)

    def _repeated(self, new: dict[Any, int], state: State, instances: Instances, nodes: Array) -> tuple[Any, ...]:
        """The state, the instances and the nodes' arrays, with a row for each copy in each of these games."""
        rows = np.array(list(new.values()))
        held = tuple(map(np.concatenate, zip(*(self._nodes[node] for node in nodes[rows]), strict=True)))
        rows = rows.repeat(self._copies)
        return State(state.round, state.position[rows]), None if instances is None else instances[rows], held

    def _slices(self, count: int) -> list[slice]:
        return [slice(first, first + self._copies) for first in range(0, count * self._copies, self._copies)]

    def _node(self, memory: Memory) -> int:
        """Equal memories are one node, unless positions are objects: then only the history tells them apart."""
        number = len(self._nodes)
        if has_rows(memory, self._copies) and not self._game.is_real:
            key = tuple((part.shape, tuple(part.flat) if part.dtype.hasobject else part.tobytes()) for part in memory)
            number = self._numbers.setdefault(key, number)
        if number == len(self._nodes):
            self._nodes.append(memory)
            self._charge_for(memory, 1)
        return number

    def _charge_for(self, arrays: Memory, entries: int) -> None:
        charge((entries * _ENTRY_BYTES + 2 * sum(array.nbytes for array in arrays)) / BYTES_PER_UNIT)


def _rows(array: Array | None, size: int) -> list[Any]:
    if array is None:
        return [None] * size
    return array.tolist() if array.ndim == 1 else [row.tobytes() for row in array]
