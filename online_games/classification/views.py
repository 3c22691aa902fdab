"""The observations of the classification game, by name."""

from collections.abc import Callable
from functools import partial

from online_games.classification.game import FiniteGame, RealGame
from online_games.classification.observations import ErrorView, VoteView
from online_games.classification.pair_observations import PairView
from online_games.classification.real_observations import HalfspaceView, LineView
from online_games.core.views import View
from online_games.hypotheses.line import LineClass


def finite_views(game: FiniteGame, role: str) -> dict[str, Callable[[], View]]:
    basic = ErrorView if game.noise else VoteView
    views: dict[str, Callable[[], View]] = {"basic": partial(basic, game, role == "learner")}
    if role == "adversary" and not game.noise:
        views["pairs"] = partial(PairView, game)
    return views


def real_views(game: RealGame, role: str) -> dict[str, Callable[[], View]]:
    basic = LineView if isinstance(game.hypotheses, LineClass) else HalfspaceView
    return {"basic": partial(basic, game, role == "learner")}
