"""Which searches an attack runs on a game. A built-in game registers its own."""

from functools import partial, singledispatch

import numpy as np

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.rounds import Rng, State
from online_games.search.attempt import Search
from online_games.search.beam import Guide
from online_games.search.exact.exhaustive import exhaustive
from online_games.search.improvers import Improver
from online_games.search.plain_beams import PlainGuide, plain_beams, plain_greedy


@singledispatch
def greedy_searches(game: Game, seed: int) -> list[Search]:
    """Those that make one pass, and take the move that looks best in each round."""
    return [partial(plain_greedy, seed=seed)]


@singledispatch
def exact_searches(game: Game, learner: Learner) -> list[Search]:
    """Those that are sound for this score and this learner, in the order to try them."""
    return [exhaustive]


@singledispatch
def inexact_searches(game: Game, seed: int, on_grid: bool) -> list[Search]:
    """Those that find hard sequences and prove nothing more. With `on_grid`, their losses are 0 or 1."""
    return [partial(plain_beams, seed=seed)]


@singledispatch
def guide_for(game: Game, rng: Rng, width: int, length: int) -> Guide | None:
    """What steers a beam over the first `length` rounds, whatever the score; or None if no beam suits the game."""
    return PlainGuide(game, rng, width, length)


@singledispatch
def question_order(game: Game, state: State, number: int, rng: Rng) -> Array:
    """The instances that may be asked in one game, as the pass of this number tries them where calls are few."""
    return rng.permutation(np.flatnonzero(game.instance_mask(state)[0]))


@singledispatch
def local_searches(game: Game, seed: int) -> list[Search]:
    """Those that improve the best sequence so far."""
    return []


@singledispatch
def improver_for(game: Game, learner: Learner) -> Improver | None:
    """The search that gets whatever time is left, if there is one that suits the score and the learner."""
    return None
