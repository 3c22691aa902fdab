"""The adversary's actions in the experts game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.projections import onto_unit_cube
from online_games.core.rounds import State
from online_games.core.spaces.actions import AdversaryActions, action_box, read_box, read_indices
from online_games.experts.rules import ExpertsGame


class LossActions(AdversaryActions[ExpertsGame, None]):
    """The losses: clipped to [0, 1], or one bit for each expert."""

    answers_opponent, choices = True, np.arange(2, dtype=np.int64)

    def __init__(self, game: ExpertsGame) -> None:
        super().__init__(game)
        is_binary = game.losses == "binary"
        self.space = spaces.MultiDiscrete([2] * game.n_experts) if is_binary else action_box(game.n_experts)

    def decode(self, actions: Any, state: State) -> tuple[None, Array]:
        if self.game.losses == "binary":
            return None, read_indices(actions, state.position.shape, 2).astype(float)
        return None, read_box(actions, state.position.shape, onto_unit_cube)

    def encode(self, state: State, instances: None, predictions: Array, outcomes: Array) -> Array:
        return outcomes.astype(self.space.dtype)

    def outcomes(self, state: State, instances: Any, intents: Array, predictions: Array) -> Array:
        return intents
