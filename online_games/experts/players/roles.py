"""The base classes of the experts game's players."""

from online_games.core.players import Adversary, Learner, why_not_randomized
from online_games.core.rounds import Memory
from online_games.experts.rules import ExpertsGame


class ExpertsLearner(Learner[ExpertsGame, Memory, None]):
    game_type = ExpertsGame

    def guarantee(self, game: ExpertsGame) -> float:
        is_covered = game.has_own_score and not (game.switches or game.delay)
        return min(self.regret_bound(game), game.horizon) if is_covered else super().guarantee(game)

    def regret_bound(self, game: ExpertsGame) -> float:
        """An upper bound on the expected regret to the best single expert, against this game's kind of adversary."""
        return game.horizon


class RandomizedLearner(ExpertsLearner):
    def why_unfit(self, game: ExpertsGame) -> str | None:
        return why_not_randomized(game)


class ExpertsAdversary(Adversary[ExpertsGame, Memory, None]):
    game_type = ExpertsGame
