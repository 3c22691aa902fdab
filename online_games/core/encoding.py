"""The observations and actions of one seat of one game."""

import numpy as np
from gymnasium import spaces

from online_games.core.actions import Actions
from online_games.core.checks import one_of
from online_games.core.errors import InputError, unknown
from online_games.core.game import Game
from online_games.core.layout import Layout, with_layout
from online_games.core.players import ROLES


class Encoding:
    def __init__(self, game: Game, role: str, observation: str = "basic") -> None:
        self.game, self.role, self.observation = game, one_of("role", role, ROLES), observation
        views = game.views(role)
        if not isinstance(observation, str) or observation not in views:
            raise InputError(f"for the {role} of this game ({game}): {unknown('observation', observation, views)}")
        self.view = views[observation]()
        self.layout = Layout(self.view.content, role, observation, self.view.items)
        self.observation_space = with_layout(spaces.Box(self.view.low, 1, (self.view.size,), np.float32), self.layout)
        self.actions: Actions = game.learner_actions() if role == "learner" else game.adversary_actions()
