"""What is particular to the experts game."""

from online_games.experts.players.replay import LossReplay
