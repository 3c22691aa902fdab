"""Which searches an attack runs on a game. A built-in game registers its own."""

from functools import partial, singledispatch

from online_games.core.game import Game
from online_games.core.players import Learner
from online_games.search.attempt import Search
from online_games.search.exhaustive import exhaustive
from online_games.search.plain_beams import plain_beams


@singledispatch
def exact_searches(game: Game, learner: Learner) -> list[Search]:
    """Those that are sound for this score and this learner, in the order to try them."""
    return [exhaustive]


@singledispatch
def inexact_searches(game: Game, seed: int, on_grid: bool) -> list[Search]:
    """Those that find hard sequences and prove nothing more. With `on_grid`, their losses are 0 or 1."""
    return [partial(plain_beams, seed=seed)]


@singledispatch
def local_searches(game: Game, seed: int) -> list[Search]:
    """Those that improve the best sequence so far."""
    return []
