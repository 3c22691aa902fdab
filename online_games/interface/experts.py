"""What is particular to the experts game."""

from online_games.experts.players.replay import LossReplay
from online_games.experts.rules import ExpertsGame
