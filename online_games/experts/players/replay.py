"""The adversary that gives a fixed table of losses."""

import numpy as np

from online_games.core.baselines.replay import Locate, Replay
from online_games.core.numeric.arrays import Array
from online_games.experts.rules import ExpertsGame


class LossReplay(Replay[ExpertsGame], built_in=True):
    game_type = ExpertsGame

    def __init__(self, losses: Array, locate: Locate | None = None) -> None:
        super().__init__(None, losses, locate)

    def _illegal_move(self, game: ExpertsGame) -> str | None:
        if self.outcomes.shape[1] != game.n_experts:
            return f"it has {self.outcomes.shape[1]} experts, and the game has {game.n_experts}"
        if game.losses == "binary" and len(fractional := np.argwhere(self.outcomes % 1)):
            return self._problem_at(fractional[0, 0], fractional[0, 1], "is not a binary loss")
        return None
