"""Counts each model's calls in a comparison, so that its means, its grade and its gaps stay within `max_calls`."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from online_games.core.budget import Budget, current_budget
from online_games.core.errors import OutOfCalls
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Cost, Learner
from online_games.core.rounds import Instances, Rng, Round, State
from online_games.core.wrappers.base import Wrapper


@dataclass
class Allowance:
    """The calls that one model may make, and those that it has made. A limit of None counts nothing."""

    limit: int | None
    used: int = 0

    @property
    def left(self) -> int:
        return 0 if self.limit is None else self.limit - self.used

    @contextlib.contextmanager
    def spending(self, most: int) -> Iterator[None]:
        """Counts the calls that are made in the block, and raises OutOfCalls before they pass `most` or the limit."""
        if self.limit is None:
            yield
            return
        if min(most, self.left) < 1:
            raise OutOfCalls
        with Budget(calls=min(most, self.left)) as budget:
            try:
                yield
            finally:
                self.used += budget.calls


class Metered(Wrapper, built_in=True):
    """The second of two limited models in one search. Its calls move from the `charged` allowance to its `own`."""

    def __init__(self, learner: Learner, own: Allowance, charged: Allowance) -> None:
        super().__init__(learner)
        self._own, self._charged = own, charged

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        return self._metered(self.learner.start, game, size, rng)

    def act(self, game: Game, state: State, instances: Instances, memory: Any, rng: Rng) -> tuple[Array, Any]:
        return self._metered(self.learner.act, game, state, instances, memory, rng)

    def remember(self, game: Game, state: State, played: Round, memory: Any) -> Any:
        return self._metered(self.learner.remember, game, state, played, memory)

    def caveat(self, game: Game) -> Any:
        return self._metered(self.learner.caveat, game)

    def search_cost(self, game: Game) -> Cost:
        return self._metered(self.learner.search_cost, game)

    def _metered(self, method: Callable[..., Any], *arguments: Any) -> Any:
        whole = current_budget().whole
        before = whole.calls
        try:
            return method(*arguments)
        finally:
            self._own.used += whole.calls - before
            self._charged.used -= whole.calls - before
