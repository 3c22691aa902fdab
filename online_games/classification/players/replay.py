"""The adversary that asks fixed points and gives fixed labels."""

import numpy as np

from online_games.classification.rules import ClassificationGame
from online_games.core.baselines.replay import Locate, Replay
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.hypotheses import FiniteClass, HypothesisClass


class ExampleReplay(Replay[ClassificationGame], built_in=True):
    game_type = ClassificationGame

    def __init__(self, points: Array, labels: Array, hypotheses: HypothesisClass, locate: Locate | None = None) -> None:
        super().__init__(points, labels, locate)
        self._is_finite = isinstance(hypotheses, FiniteClass)
        self._point_names = _point_names(hypotheses)  # what its points' numbers stood for

    def _illegal_move(self, game: ClassificationGame) -> str | None:
        if self._is_finite != isinstance(game.hypotheses, FiniteClass):
            return "its points belong to another class"
        if self._point_names and self._point_names != _point_names(game.hypotheses):
            return "it was made for a class whose points have other names, or another order"
        match, points = Match(game, game.start()), game.checked_instances(self.instances, len(self.outcomes))
        for row in range(min(game.horizon, len(points))):
            match.ask(points[row : row + 1])
            if np.any(match.instances != points[row : row + 1]):
                return self._problem_at(row, 0, "is a point that the margin forbids, whatever its label")
            match.predict(np.zeros(1))
            if match.answer(self.outcomes[row : row + 1], None).outcomes[0] != self.outcomes[row]:
                promise = f"all but {game.noise} of the labels" if game.noise else "the labels"
                return self._problem_at(row, -1, f"breaks realizability: no hypothesis agrees with {promise} so far")
        return None


def _point_names(hypotheses: HypothesisClass) -> tuple[str, ...] | None:
    return hypotheses.point_names if isinstance(hypotheses, FiniteClass) else None
