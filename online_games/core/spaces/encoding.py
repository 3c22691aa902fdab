"""The observations and actions of one seat of one game."""

import functools

import numpy as np
from gymnasium import spaces

from online_games.core.checks import one_of
from online_games.core.errors import InputError, unknown
from online_games.core.game import Game
from online_games.core.players import ROLES
from online_games.core.spaces.actions import Actions, adversary_actions, learner_actions
from online_games.core.spaces.layout import Layout, Padding, with_layout
from online_games.core.spaces.padding import PaddedActions, PaddedObserver, widened
from online_games.core.spaces.signals import ToldObserver, observations_for


class Encoding:
    """With `padding`, the spaces are those of a class of that size."""

    def __init__(self, game: Game, role: str, observation: str | None = None, padding: Padding | None = None) -> None:
        self.game, self.role = game, one_of("role", role, ROLES)
        observers = observations_for(game, role)
        self.observation = observation = next(iter(observers)) if observation is None else observation
        if not isinstance(observation, str) or observation not in observers:
            raise InputError(f"for the {role} of this game ({game}): {unknown('observation', observation, observers)}")
        self.observer = observers[observation]()
        if game.oblivious and self.observer.asks_learner:
            raise InputError(f"observation={observation!r} shows the learner, which an oblivious adversary may not see")
        self.actions: Actions = learner_actions(game) if role == "learner" else adversary_actions(game)
        if padding is not None:
            widest = widened(game, padding)
            self.observer = PaddedObserver(self.observer, observations_for(widest, role)[observation]())
            if role == "adversary":
                self.actions = PaddedActions(adversary_actions(game), adversary_actions(widest))
        if role == "learner" and game.hides_feedback:
            self.observer = ToldObserver(self.observer, game)
        self.layout = Layout(self.observer.content, role, observation, self.observer.items, padding and tuple(padding))

    @functools.cached_property
    def observation_space(self) -> spaces.Box:
        return with_layout(spaces.Box(self.observer.low, 1, (self.observer.size,), np.float32), self.layout)
