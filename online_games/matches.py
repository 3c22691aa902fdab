"""Playing one game, and finding a learner's worst."""

from typing import Any

import numpy as np

from online_games.adapters.players import make_player
from online_games.core.game import Game
from online_games.core.grades import Grade
from online_games.core.match import record
from online_games.core.transcript import Transcript
from online_games.search.attack import attack_learner, worst_case_of


def play(game: Game, learner: Any, adversary: Any, seed: int | None = 0) -> Transcript:
    """Play one game. Each player is anything that `make_player` takes."""
    players = make_player(learner, game, "learner"), make_player(adversary, game, "adversary")
    return record(game, *players, np.random.default_rng(seed))


def worst_case(game: Game, learner: Any, loss_levels: int = 2, *, budget: int | None = None) -> Grade:
    """The highest score that any adversary can force on the learner, with a sequence that forces it.

    In the experts game the search covers losses on an even grid of `loss_levels` values. With `losses="interval"` the
    score is then a lower bound, unless it meets the learner's guarantee. In sampled mode the score is an expectation,
    and the transcript is that of the mixed game.

    It uses a shortcut where one is sound for the learner. If the search needs more than the work `budget`, it raises
    BudgetExceeded, which holds the bounds and the hardest `transcript` found.
    """
    return worst_case_of(game, make_player(learner, game, "learner"), loss_levels, budget)


def attack(game: Game, learner: Any, budget: int | None = None, seed: int = 0) -> Grade:
    """The hardest sequence that can be found for the learner, and a proved upper bound. It always returns.

    It tries the exact searches, the scripted adversaries, beams and local search. The result has `score`, `upper`,
    `exact`, `transcript` and `method`. With the same seed, a larger work `budget` never gives a lower score. There is
    no transcript if the learner is found to be random, or if one game would not fit in the budget.
    """
    return attack_learner(game, make_player(learner, game, "learner"), budget, seed=seed)
