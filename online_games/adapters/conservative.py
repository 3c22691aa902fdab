"""A learner that is shown only the rounds on which it erred."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from online_games.classification.rules import ClassificationGame
from online_games.core.budget import BYTES_PER_UNIT, charge
from online_games.core.game import Game
from online_games.core.match import memory_problem
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost, Learner, take, with_rows
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.wrappers.base import Wrapper
from online_games.search.guards import UnsearchableMemory

_NO_MEMORY = b""


@dataclass(frozen=True)
class ConservativeOf:
    """What `conservative` returns. It becomes a learner when `make_player` meets it with a game."""

    learner: Any  # anything that `make_player` takes


def conservative(learner: Any) -> ConservativeOf:
    """A classification learner that plays as `learner` would if the rounds it got right had never happened.

    Those rounds are hidden from its version space, its memory and its clock. In mixed and sampled mode, a round is
    right only if the label was given probability 1. The result is a different learner, named `conservative(…)`, whose
    worst case in pure mode can be found by a search over mistakes alone.

    Args:
        learner: Anything that can be a learner: a spec, a model, a trained agent or a function.
    """
    return ConservativeOf(learner)


class Conservative(Wrapper, built_in=True):
    """Hides the correct rounds. Memory is the position that the mistakes alone give, then the inner learner's memory.

    Between `act` and `remember`, the inner memory stands there twice: as it was, and as `act` left it.
    """

    game_type = ClassificationGame
    is_conservative = True

    def _hold(self, members: tuple[Learner, ...]) -> None:
        super()._hold(members)
        self._inner = self.learner if self.learner.ignores_round else _OwnClock(self.learner)
        self.ignores_round = True

    @property
    def name(self) -> str:
        return self.spec or f"conservative({self.learner.name})"

    def why_unfit(self, game: Game) -> str | None:
        return "it must be told of each mistake at once" if game.hides_feedback else super().why_unfit(game)

    def start(self, game: Any, size: int, rng: Rng) -> Memory:
        position = game.start(size).position if self.reads_position else np.zeros((size, 0), np.uint8)
        return position, *self._inner.start(game, size, rng)

    def act(self, game: Any, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        predictions, pending = self._inner.act(game, self._shown(state, memory), instances, memory[1:], rng)
        return predictions, (*memory, *pending)

    def act_everywhere(self, game: Any, state: State, memory: Memory) -> Array | None:
        return self._inner.act_everywhere(game, self._shown(state, memory), memory[1:])

    def remember(self, game: Any, state: State, played: Round, memory: Memory) -> Memory:
        kept, pending = memory[: len(memory) // 2 + 1], memory[len(memory) // 2 + 1 :]
        erred = np.flatnonzero(played.predictions != played.outcomes)
        if not len(erred):
            return kept
        assert played.instances is not None
        shown = State(0, self._shown(state, kept).position[erred])
        after, mistakes = game.step(shown, played.instances[erred], played.predictions[erred], played.outcomes[erred])
        learnt = self._inner.remember(game, shown, mistakes, take(pending, erred))
        position = with_rows(kept[0], erred, after.position) if self.reads_position else kept[0]
        return position, *(with_rows(old, erred, new) for old, new in zip(kept[1:], learnt, strict=True))

    def guarantee(self, game: Any) -> float:
        """The inner learner's, since the mistakes alone are a legal game in which no hypothesis errs more."""
        return self.learner.guarantee(game)

    def guarantee_from(self, game: Any, state: State, memory: Memory) -> Array | None:
        return self._inner.guarantee_from(game, self._shown(state, memory), memory[1:])

    def search_cost(self, game: Any) -> Cost:
        inner = self._inner.search_cost(game)
        return Cost(inner.call + 40, inner.row + 0.1)

    def _shown(self, state: State, memory: Memory) -> State:
        return State(0, memory[0] if self.reads_position else state.position)


class _OwnClock(Wrapper, built_in=True):
    """Lets the games of one batch be at different rounds, by counting each game's rounds in its memory.

    The learner's own memory is kept as one pickle for each game, since its shape may change from round to round.
    """

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return np.zeros(size, np.int32), _boxed(self.learner, self.learner.start(game, size, rng), size)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        predictions = np.empty(len(state.position))

        def act(rows: Array, at: State, own: Memory) -> Memory:
            predictions[rows], own = self.learner.act(
                game, at, None if instances is None else instances[rows], own, rng
            )
            return own

        boxes = self._by_round(game, state, memory, act)
        return predictions, (memory[0], boxes)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        def remember(rows: Array, at: State, own: Memory) -> Memory:
            return self.learner.remember(game, at, played.take(rows), own)

        return memory[0] + 1, self._by_round(game, state, memory, remember)

    def _by_round(
        self, game: Game, state: State, memory: Memory, call: Callable[[Array, State, Memory], Memory]
    ) -> Array:
        clocks, boxes = memory[0], memory[1].copy()
        for round in np.unique(clocks).tolist():
            charge(30 + self.learner.search_cost(game).call)
            rows = np.flatnonzero(clocks == round)
            own = call(rows, State(round, state.position[rows]), _unboxed(boxes[rows]))
            boxes[rows] = _boxed(self.learner, own, len(rows))
        return boxes


def _boxed(learner: Learner, memory: Memory, size: int) -> Array:
    if type(memory) in (tuple, list) and not memory:
        return objects([_NO_MEMORY]).repeat(size)
    if problem := memory_problem(memory, size, allow_objects=True):
        raise UnsearchableMemory(learner, problem)
    charge(size * sum(20 + array[:1].nbytes / BYTES_PER_UNIT for array in memory))
    return objects(pickle.dumps(take(memory, slice(row, row + 1))) for row in range(size))


def _unboxed(boxes: Array) -> Memory:
    if boxes[0] == _NO_MEMORY:
        return ()
    charge(len(boxes) * (10 + len(boxes[0]) / 400))
    return tuple(np.concatenate(parts) for parts in zip(*map(pickle.loads, boxes), strict=True))
