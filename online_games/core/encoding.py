"""The observations and actions of each seat of each game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.classification.observations import ErrorView, GapView, View, VoteView
from online_games.classification.pair_observations import PairView
from online_games.classification.real_observations import HalfspaceView, LineView
from online_games.core.actions import LearnerActions, LossActions, PointActions, RealPointActions
from online_games.core.errors import InputError
from online_games.core.game import one_of
from online_games.core.layout import Layout, with_layout
from online_games.core.players import AnyGame
from online_games.hypotheses.line import LineClass

ROLES = ("learner", "adversary")
OBSERVATIONS = ("basic", "pairs")
_CONTENTS = {
    VoteView: "votes",
    PairView: "votes",
    ErrorView: "errors",
    GapView: "gaps",
    LineView: "line",
    HalfspaceView: "halfspaces",
}
_OF_POINTS = ("votes", "errors")


def other_role(role: str) -> str:
    return ROLES[one_of("role", role, ROLES) == "learner"]


class Encoding:
    def __init__(self, game: AnyGame, role: str, observation: str = "basic") -> None:
        self.game, self.role = game, one_of("role", role, ROLES)
        self.observation = one_of("observation", observation, OBSERVATIONS)
        self.view = self._view()
        content = _CONTENTS[type(self.view)]
        items = game.n_experts if content == "gaps" else game.hypotheses.n_points if content in _OF_POINTS else 0
        self.layout = Layout(content, role, observation, items)
        self.observation_space = with_layout(spaces.Box(self.view.low, 1, (self.view.size,), np.float32), self.layout)
        self.actions: Any
        if role == "learner":
            self.actions = LearnerActions(game)
        elif game.kind == "experts":
            self.actions = LossActions(game)
        else:
            self.actions = RealPointActions(game) if game.is_real else PointActions(game)

    def _view(self) -> View:
        game, cued = self.game, self.role == "learner"
        if self.observation == "pairs":
            if cued or game.kind == "experts" or game.is_real or game.noise:
                raise InputError('observation="pairs" is for the adversary of a realizable game on a finite class')
            return PairView(game)
        if game.kind == "experts":
            return GapView(game, not cued)
        if game.is_real:
            return LineView(game, cued) if isinstance(game.hypotheses, LineClass) else HalfspaceView(game, cued)
        return ErrorView(game, cued) if game.noise else VoteView(game, cued)
