"""The value of a game under optimal play on both sides."""

import threading
from collections.abc import Callable, Hashable
from functools import singledispatch
from typing import Generic, TypeVar

from online_games.core.budget import Budget, working
from online_games.core.errors import BudgetExceeded, InputError
from online_games.core.game import Game
from online_games.core.game_checks import require_game, require_known_rules
from online_games.core.numeric.arrays import Array
from online_games.core.records.grades import TOLERANCE, Grade
from online_games.core.rounds import State
from online_games.search.exact.induction import backward_induction

_MOST_SOLUTIONS = 4
Solution = TypeVar("Solution")


def minimax_value(game: Game, *, budget: int | None = None) -> float:
    """The expected score when both sides play optimally. It is exact, up to floating-point rounding in mixed games.

    Raises:
        BudgetExceeded: If the game needs more work than `budget`. The error carries bounds on the value.
    """
    require_game(game)
    value = solved_value(game, budget)
    if not value.exact:
        raise InputError(f"the value of this game ({game}) is not computed; it is {value.bounds_text}")
    return value.lower


def solved_value(game: Game, budget: int | None = None) -> Grade:
    """The value, or its bounds in a game that has no solver. May raise BudgetExceeded."""
    require_known_rules(game, "solved")
    lower, upper = game.value_bounds()
    if lower != upper:
        lower, upper = solve(game, budget) if game.has_known_score else backward_induction(game, budget)
    return _value(game, lower, upper, "minimax solver" if lower == upper else "theorem")


def game_value(game: Game, budget: int | None = None) -> Grade:
    """The value where a solver reaches it, and otherwise its bounds."""
    try:
        return solved_value(game, budget)
    except BudgetExceeded as error:
        # A learner that is told more does no worse.
        informed = game.with_full_feedback() if game.hides_feedback else None
        lower = error.lower if informed is None else max(error.lower, game_value(informed, budget).lower)
        return _value(game, lower, error.upper, "theorem")


def _value(game: Game, lower: float, upper: float, method: str) -> Grade:
    return Grade(float(lower), float(upper), method, capped=lower >= game.score_bounds[1] - TOLERANCE)


class Solutions(Generic[Solution]):
    """The last few games solved. Two threads may both solve one, which only wastes work."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Solution] = {}
        self._lock = threading.Lock()

    def get(self, game: Game, key: Hashable, budget: int | None, solve: Callable[[Budget], Solution]) -> Solution:
        solution = self._kept.get(key)
        if solution is None:
            with working("the game's value", budget, game.value_bounds) as work:
                solution = solve(work)
            with self._lock:
                self._kept[key] = solution
                if len(self._kept) > _MOST_SOLUTIONS:
                    del self._kept[next(iter(self._kept))]
        return solution


# A lower and an upper bound on the value, which are equal where a solver applies. It may raise BudgetExceeded.
solve = singledispatch(backward_induction)  # a built-in game registers a solver for its own score


@singledispatch
def position_values(game: Game, state: State, loss_levels: int, budget: int | None) -> Array | None:
    """The score still to come under optimal play, or None for positions that no solver covers."""
    return None
