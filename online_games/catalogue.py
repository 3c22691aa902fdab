"""The games that there are, and the one way to build a game from its settings."""

from collections.abc import Mapping
from typing import Any

from online_games.classification.rules import ClassificationGame
from online_games.core.game import Game
from online_games.experts.rules import ExpertsGame

GAME_TYPES: dict[str, type[Game]] = {"classification": ClassificationGame, "experts": ExpertsGame}


def make_game(settings: Mapping[str, Any], kind: str | None = None) -> Game:
    """The game with these arguments. A game's own `settings()` need no `kind`."""
    return GAME_TYPES[kind or ("experts" if "n_experts" in settings else "classification")](**settings)


def one_of_each_type() -> list[Game]:
    return [ClassificationGame("thresholds:1"), ClassificationGame("real-thresholds", 1), ExpertsGame()]
