"""The kinds of player that the experts game has."""

from online_games.core.players import Adversary, Learner
from online_games.core.rounds import Memory
from online_games.experts.rules import ExpertsGame


class ExpertsLearner(Learner[ExpertsGame, Memory, None]):
    game_type = ExpertsGame


class ExpertsAdversary(Adversary[ExpertsGame, Memory, None]):
    game_type = ExpertsGame
