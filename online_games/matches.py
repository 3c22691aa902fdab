"""Playing one game, and finding a learner's worst."""

from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.core.game import Game
from online_games.core.grades import Grade
from online_games.core.transcript import Transcript, record
from online_games.search.exhaustive import BestResponse


def play(game: Game, learner: Any, adversary: Any, seed: int | None = 0) -> Transcript:
    """Play one game. Each player is anything that `make_player` takes."""
    players = make_player(learner, game, "learner"), make_player(adversary, game, "adversary")
    return record(game, *players, np.random.default_rng(seed))


def worst_case(game: Game, learner: Any, loss_levels: int = 2, *, budget: int | None = None) -> Grade:
    """The highest score that any adversary can force on the learner, with a sequence that forces it.

    In the experts game the search covers losses on an even grid of `loss_levels` values. With `losses="interval"` the
    score is then a lower bound, unless it meets the learner's guarantee. In sampled mode the score is an expectation,
    and the transcript is that of the mixed game.
    """
    return BestResponse(game, make_player(learner, game, "learner"), loss_levels, budget).grade()
