"""The observations of the classification game, by name."""

from collections.abc import Callable
from functools import partial

from online_games.classification.game import FiniteGame, RealGame
from online_games.classification.history_observations import HistoryView, RealHistoryView
from online_games.classification.observations import ErrorView, VoteView
from online_games.classification.opponent_observations import OpponentView
from online_games.classification.pair_observations import PairView
from online_games.classification.real_observations import HalfspaceView, LineView
from online_games.classification.side_observations import SideView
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
