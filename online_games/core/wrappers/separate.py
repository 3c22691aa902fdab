"""A learner that plays each game of a batch on its own."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.core.game import Game
from online_games.core.match import has_rows
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost, Learner
from online_games.core.rounds import Instances, Memory, Rng, Round, State


class Separately(Learner, built_in=True):
    """Each game has a learner of its own, and a memory of any type. A search can branch it, but not merge it."""

    def __init__(self, example: Learner, draw: Callable[[Game, Rng], Learner] | None = None) -> None:
        """Without `draw`, every game is played by the `example`."""
        self._example, self._draw, self._may_branch = example, draw, False
        self.users_code = example.users_code + (() if draw is None else (draw,))
        self.ignores_round, self.reads_position = example.ignores_round, example.reads_position

    @property
    def name(self) -> str:
        return self.spec or self._example.name + " over seeds" * (self._draw is not None)

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        learners = [self._example if self._draw is None else self._draw(game, rng) for _ in range(size)]
        learners = [each.for_samples() if self._may_branch else each.for_samples().for_one_game() for each in learners]
        return (objects((each, each.start(game, 1, rng)) for each in learners),)

    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        predictions, after = [], []
        for row, (learner, own) in enumerate(memory[0]):
            asked = None if instances is None else instances[row : row + 1]
            prediction, own = learner.act(game, _row(state, row), asked, self._safe(own), rng)
            predictions.append(prediction)
            after.append((learner, own))
        return np.concatenate(predictions), (objects(after),)

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        after = (
            (learner, learner.remember(game, _row(state, row), played.take(slice(row, row + 1)), self._safe(own)))
            for row, (learner, own) in enumerate(memory[0])
        )
        return (objects(after),)

    def search_cost(self, game: Game) -> Cost:
        return Cost(10, 2 * self._example.search_cost(game).of(1))

    def for_samples(self) -> "Separately":
        other = copy.copy(self)
        other._may_branch = True
        return other

    def for_one_game(self) -> "Separately":
        other = copy.copy(self)
        other._may_branch = False
        return other

    def _safe(self, memory: Any) -> Any:
        return memory if not self._may_branch or has_rows(memory, 1) else copy.deepcopy(memory)


def _row(state: State, row: int) -> State:
    return State(state.round, state.position[row : row + 1])
