"""A learner that plays each game of a batch on its own."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from online_games.core.game import Game
from online_games.core.match import has_rows
from online_games.core.numeric.arrays import Array, objects
from online_games.core.players import Cost, Learner, Purpose
from online_games.core.rounds import Instances, Memory, Rng, Round, State
from online_games.core.wrappers.base import Wrapper


class Separately(Wrapper, built_in=True):
    """Each game has a learner of its own, and a memory of any type. A search can branch it, but not merge it."""

    def __init__(self, example: Learner, draw: Callable[[Game, Rng], Learner] | None = None) -> None:
        """Without `draw`, every game is played by the `example`."""
        self._draw, self._may_branch = draw, False
        super().__init__(example)

    def _hold(self, members: tuple[Learner, ...]) -> None:
        super()._hold(members)
        self.scope, self.users_code = None, (*self.users_code, *filter(None, [self._draw]))

    @property
    def name(self) -> str:
        return self.spec or self.learner.name + " over seeds" * (self._draw is not None)

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        purpose = Purpose.SAMPLES if self._may_branch else Purpose.SAMPLES | Purpose.ONE_GAME
        learners = [(self.learner if self._draw is None else self._draw(game, rng)).view(purpose) for _ in range(size)]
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
        return Cost(10, 2 * self.learner.search_cost(game).of(1))

    def caveat(self, game: Game) -> None:
        return None

    def view(self, purpose: Purpose) -> Learner:
        """Each game's own learner is viewed as the game starts."""
        may_branch = Purpose.ONE_GAME not in purpose and (self._may_branch or Purpose.SAMPLES in purpose)
        if may_branch == self._may_branch:
            return self
        other = copy.copy(self)
        other._may_branch = may_branch
        return other

    def _safe(self, memory: Any) -> Any:
        return memory if not self._may_branch or has_rows(memory, 1) else copy.deepcopy(memory)


def _row(state: State, row: int) -> State:
    return State(state.round, state.position[row : row + 1])
