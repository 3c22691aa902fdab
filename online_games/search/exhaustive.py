"""The adversary's best response to a fixed learner, by exhaustive search."""

from typing import Any, NoReturn

import numpy as np

from online_games.core.arrays import Array, objects
from online_games.core.errors import InputError
from online_games.core.game import State
from online_games.core.players import AnyGame, Learner, Memory
from online_games.core.work import working
from online_games.search.graph import PositionGraph, take
from online_games.search.moves import every_outcome, every_point, loss_grid

_REPEATS = 64


class SecretRandomness(InputError):
    def __init__(self, learner: Learner) -> None:
        super().__init__(
            f"{learner.name} gives different answers in the same position, so no one sequence is its worst case. Make "
            'it deterministic, or let it give its probabilities in mode="mixed" or "sampled"'
        )


class _NoRandomness:
    """Stands in for the generator, which a searched learner may not use."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner

    def __getattr__(self, name: str) -> NoReturn:
        raise SecretRandomness(self._learner)


def _no_randomness(learner: Learner) -> Any:
    return _NoRandomness(learner)


class BestResponse:
    """The worst case of a learner over all labels, or over losses on a grid of `loss_levels` values.

    A classification move is 2·point + label. An experts move is a row of `outcomes`.
    """

    def __init__(self, game: AnyGame, learner: Learner, loss_levels: int = 2, budget: int | None = None) -> None:
        self._classifies = game.kind == "classification"
        self.game = game if self._classifies or loss_levels > 2 else game.replace(losses="binary")
        self._learner, self.loss_levels = learner, loss_levels
        self._rng = _no_randomness(learner)
        with working(f"the worst case of {learner.name}", budget, lambda: (0, learner.guarantee(game))) as work:
            if self._classifies:
                self.outcomes, n_moves = np.arange(2), 2 * game.hypotheses.n_points
            else:
                # Every grid of gaps with a zero in it is reached, so a hopeless search is known at once.
                experts, widest = min(game.n_experts, 64), (game.horizon - 1) * (loss_levels - 1)
                positions = (widest + 1) ** experts - widest**experts
                work.expect(loss_levels**experts * max(2 * game.n_experts, positions // 2))
                self.outcomes = loss_grid(game.n_experts, loss_levels)
                n_moves = len(self.outcomes)
            memory = learner.start(self.game, 1, self._rng)
            self.graph = PositionGraph(
                self.game, memory, n_moves, self._expand, lambda q: q.max(axis=1), learner.ignores_round, work
            )
        self.work_spent = work.spent

    def hardest_sequence(self) -> tuple[Array | None, Array]:
        """Its instances and outcomes. Among equally hard moves, the one that gains soonest is taken."""
        node, moves = 0, []
        for round in range(self.game.horizon):
            values = self.graph.move_values(round, slice(node, node + 1))[0]
            moves.append(int(np.where(values >= values.max() - 1e-12, self.graph.gains[node], -np.inf).argmax()))
            node = int(self.graph.children[node, moves[-1]])
        points, outcomes = np.divmod(moves, len(self.outcomes))
        return points if self._classifies else None, self.outcomes[outcomes]

    def _expand(self, state: State, memory: Memory) -> tuple[Array, Array, Memory]:
        size, instances = len(state.position), None
        if self._classifies:
            state, instances = every_point(self.game, state)
            memory = take(memory, np.arange(size).repeat(self.game.hypotheses.n_points))
        _check_repeatable(self.game, self._learner, state, instances, memory)
        predictions, memory = self._learner.act(self.game, state, instances, memory, self._rng)
        before, after, played = every_outcome(self.game, state, instances, predictions, self.outcomes)
        if memory:
            memory = take(memory, np.arange(len(predictions)).repeat(len(self.outcomes)))
        memory = self._learner.remember(self.game, before, played, memory)
        legal = played.gains > -np.inf if self._classifies else slice(None)
        position = after.position[legal]
        if self.loss_levels > 2:  # so that 1/3 + 1/3 + 1/3 merges with 1
            position = np.rint(position * (self.loss_levels - 1)) / (self.loss_levels - 1)
        return played.gains.reshape(size, -1), position, take(memory, legal)


def _check_repeatable(game: AnyGame, learner: Learner, state: State, instances: Array | None, memory: Memory) -> None:
    """Catches a learner that draws from a generator, ours or its own."""
    rng = _no_randomness(learner)
    rows = np.linspace(0, len(state.position) - 1, _REPEATS).astype(int)
    question = (State(state.round, state.position[rows]), None if instances is None else instances[rows])
    first, second = (learner.act(game, *question, take(memory, rows), rng)[0] for _ in range(2))
    if not np.array_equal(first, second):
        raise SecretRandomness(learner)


def check_repeatable(game: AnyGame, learner: Learner) -> None:
    """The same check on the first round alone, for games that cannot be searched."""
    rng = _no_randomness(learner)
    state, instances = game.start(), None
    if game.kind == "classification":
        instances = objects([state.position[0].midpoint()]) if game.is_real else np.zeros(1, np.int64)
    _check_repeatable(game, learner, state, instances, learner.start(game, 1, rng))
