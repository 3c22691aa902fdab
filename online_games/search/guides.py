"""What a game can tell the searches that serve every game. A built-in game registers its own."""

from functools import singledispatch

import numpy as np

from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng, State
from online_games.search.beam import Guide
from online_games.search.plain_beams import PlainGuide


@singledispatch
def guide_for(game: Game, rng: Rng, width: int, length: int) -> Guide | None:
    """What steers a beam over the first `length` rounds, whatever the score; or None if no beam suits the game."""
    return PlainGuide(game, rng, width, length)


@singledispatch
def question_order(game: Game, state: State, number: int, rng: Rng) -> Array:
    """The instances that may be asked in one game, as the pass of this number tries them where calls are few."""
    return rng.permutation(np.flatnonzero(game.instance_mask(state)[0]))
