"""What is particular to the experts game."""

from online_games.experts.notation import numbers_text
from online_games.experts.players.replay import LossReplay
from online_games.experts.rules import ExpertsGame
