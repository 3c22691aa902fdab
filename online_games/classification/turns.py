"""The classification adversary of the two-player environment, which moves twice a round."""

from typing import Any

import numpy as np
from gymnasium import spaces

from online_games.classification.actions import RealPointActions
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import State
from online_games.core.spaces.actions import Turns, action_box, all_finite, read_box, read_indices
from online_games.core.spaces.encoding import Encoding


class _LabellerTurns(Turns):
    """It sees the learner's observation, then the prediction, then 1 if a label is due."""

    def __init__(self, game: ClassificationGame) -> None:
        self._observer = Encoding(game, "learner").observer
        self.observation_space = spaces.Box(self._observer.low, 1, (self._observer.size + 2,), np.float32)

    def observe(self, match: Match) -> Array:
        due = (0, 0) if match.predictions is None else (match.predictions[0], 1)
        return np.append(self._observer.observe(match.state, match.instances)[0], np.array(due, np.float32))


class FiniteTurns(_LabellerTurns):
    """Its action is the point, and then the label (modulo 2)."""

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game)
        self._game, self._count = game, max(2, game.hypotheses.n_points)
        self.action_space = spaces.Discrete(self._count)

    def read(self, action: Any, state: State) -> tuple[Array, Array]:
        index = read_indices((action,), (1,), self._count)
        return index % self._game.hypotheses.n_points, index % 2

    def info(self, match: Match) -> dict[str, Array]:
        mask = np.zeros(self._count, np.int8)
        if match.predictions is None or match.instances is None:
            mask[: self._game.hypotheses.n_points] = 1
        else:
            both = match.take(np.zeros(2, np.int64))
            mask[both.answer(np.arange(2, dtype=np.int64), None).outcomes] = 1
        return {"action_mask": mask}


class RealTurns(_LabellerTurns):
    """Its action is the point as in its Gymnasium environment, and then label 1 if the first entry is above 0."""

    def __init__(self, game: RealGame) -> None:
        super().__init__(game)
        self._actions, self._dimensions = RealPointActions(game), game.hypotheses.dimensions
        self.action_space = action_box(self._dimensions)

    def read(self, action: Any, state: State) -> tuple[Array, Array]:
        values = read_box((action,), (1, self._dimensions), all_finite)
        return self._actions.decode(np.column_stack([values, values[:, 0]]), state)
