"""A seeded model, graded in the mean over its seeds."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from online_games.adapters.players import make_player
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.players import Learner
from online_games.core.rounds import Rng
from online_games.core.wrappers.separate import Separately

_SEEDS = 2**31 - 1


class _OverSeeds:
    def __init__(self, make: Callable[[int], Any]) -> None:
        self._make = make

    def as_player(self, game: Game, role: str) -> Learner:
        return Separately(self._seeded(game, 0), self._drawn)

    def _drawn(self, game: Game, rng: Rng) -> Learner:
        return self._seeded(game, int(rng.integers(_SEEDS)))

    def _seeded(self, game: Game, seed: int) -> Learner:
        return make_player(partial(self._make, seed), game, "learner")


def over_seeds(make: Callable[[int], Any]) -> Any:
    """A random learner that plays each game with a new seed, as in `over_seeds(lambda seed: Forest(seed=seed))`.

    Args:
        make: A function of a seed that returns anything that can be a learner.
    """
    if isinstance(make, type) or not callable(make) or len(inspect.signature(make).parameters) < 1:
        raise InputError(
            f"`over_seeds` takes a function of a seed, such as `lambda seed: Model(seed=seed)`; got {make!r}"
        )
    return _OverSeeds(make)
