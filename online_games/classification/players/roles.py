"""The base classes of the classification game's players."""

from online_games.classification.labels import contradiction
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.game import G
from online_games.core.numeric.arrays import Array
from online_games.core.players import Adversary, Learner
from online_games.core.rounds import Memory, Rng, State


class FiniteLearner(Learner[FiniteGame, Memory, Array]):
    game_type = FiniteGame


class RealLearner(Learner[RealGame, Memory, Array]):
    game_type = RealGame


class Labeller(Adversary[G, Memory, Array]):
    """Contradicts the prediction whenever the class allows it, unless a subclass answers otherwise."""

    def answer(self, game: G, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng) -> Array:
        return contradiction(predictions)


class FiniteAdversary(Labeller[FiniteGame]):
    game_type = FiniteGame


class RealAdversary(Labeller[RealGame]):
    game_type = RealGame


def why_not_realizable(game: ClassificationGame) -> str | None:
    return "it needs the realizable game, noise=0" if game.noise else None
