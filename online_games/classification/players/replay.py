"""The adversary that asks fixed points and gives fixed labels."""

from online_games.classification.rules import ClassificationGame
from online_games.core.baselines.replay import Locate, Replay
from online_games.core.numeric.arrays import Array
from online_games.hypotheses import FiniteClass, HypothesisClass


class ExampleReplay(Replay[ClassificationGame], built_in=True):
    game_type = ClassificationGame

    def __init__(self, points: Array, labels: Array, hypotheses: HypothesisClass, locate: Locate | None = None) -> None:
        super().__init__(points, labels, locate)
        self._is_finite = isinstance(hypotheses, FiniteClass)
        self._point_names = getattr(hypotheses, "point_names", None)  # what the numbers in `points` stood for

    def _illegal_move(self, game: ClassificationGame) -> str | None:
        if self._is_finite != isinstance(game.hypotheses, FiniteClass):
            return "its points belong to another class"
        if self._point_names and self._point_names != getattr(game.hypotheses, "point_names", None):
            return "it was made for a class whose points have other names, or another order"
        return super()._illegal_move(game)

    def _why_not_asked(self, game: ClassificationGame) -> str:
        return "is a point that the margin forbids, whatever its label"

    def _why_not_given(self, game: ClassificationGame) -> str:
        labels = f"all but {game.noise} of the labels" if game.noise else "the labels"
        return f"breaks realizability: no hypothesis agrees with {labels} so far"
