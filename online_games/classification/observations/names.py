"""The observations of the classification game, by name."""

from collections.abc import Callable
from functools import partial

from online_games.classification.observations.history import HistoryView, RealHistoryView
from online_games.classification.observations.opponent import OpponentView
from online_games.classification.observations.pairs import PairView
from online_games.classification.observations.real import HalfspaceView, LineView
from online_games.classification.observations.sides import SideView
from online_games.classification.observations.votes import ErrorView, VoteView
from online_games.classification.rules import FiniteGame, RealGame
from online_games.core.spaces.observations import View
from online_games.hypotheses.line import LineClass


def finite_views(game: FiniteGame, role: str) -> dict[str, Callable[[], View]]:
    basic = ErrorView if game.noise else VoteView
    views: dict[str, Callable[[], View]] = {"basic": partial(basic, game, role == "learner")}
    if role == "adversary" and not game.noise:
        views["pairs"] = partial(PairView, game)
    if role == "learner":
        views["history"] = partial(HistoryView, game)
    if role == "learner" and game.is_littlestone_game:
        views["sides"] = partial(SideView, game)
    if role == "adversary":
        views["opponent"] = partial(OpponentView, game)
    return views


def real_views(game: RealGame, role: str) -> dict[str, Callable[[], View]]:
    basic = LineView if isinstance(game.hypotheses, LineClass) else HalfspaceView
    views: dict[str, Callable[[], View]] = {"basic": partial(basic, game, role == "learner")}
    if role == "learner":
        views["history"] = partial(RealHistoryView, game)
    return views
