"""The observations of the classification game, by name."""

from collections.abc import Callable
from functools import partial

from online_games.classification.observations.history import HistoryObserver, RealHistoryObserver, SequenceObserver
from online_games.classification.observations.opponent import OpponentObserver
from online_games.classification.observations.pairs import PairObserver
from online_games.classification.observations.real import HalfspaceObserver, LineObserver
from online_games.classification.observations.rivals import RivalObserver
from online_games.classification.observations.sides import SideObserver
from online_games.classification.observations.votes import ErrorObserver, VoteObserver
from online_games.classification.rules import FiniteGame, RealGame
from online_games.core.spaces.observations import Observer
from online_games.hypotheses.line import LineClass


def finite_observers(game: FiniteGame, role: str) -> dict[str, Callable[[], Observer]]:
    basic = ErrorObserver if game.noise else VoteObserver
    observers: dict[str, Callable[[], Observer]] = {"basic": partial(basic, game, role == "learner")}
    if role == "adversary" and not game.noise:
        observers["pairs"] = partial(PairObserver, game)
    if role == "learner":
        observers["history"] = partial(HistoryObserver, game)
        observers["sequence"] = partial(SequenceObserver, game)
    if role == "learner" and game.is_littlestone_game:
        observers["sides"] = partial(SideObserver, game)
    if role == "adversary":
        observers["opponent"] = partial(OpponentObserver, game)
        observers["rivals"] = partial(RivalObserver, game)
    return observers


def real_observers(game: RealGame, role: str) -> dict[str, Callable[[], Observer]]:
    basic = LineObserver if isinstance(game.hypotheses, LineClass) else HalfspaceObserver
    observers: dict[str, Callable[[], Observer]] = {"basic": partial(basic, game, role == "learner")}
    if role == "learner":
        observers |= {name: partial(RealHistoryObserver, game, name) for name in ("history", "sequence")}
    return observers
