"""A game as fields of a stored file."""

from collections.abc import Mapping
from typing import Any

from online_games.core.game import Game
from online_games.core.registry import GAMES, SCORES


def game_fields(game: Game) -> dict[str, Any]:
    fields = {"game": game.settings(), "game_kind": game.kind}
    if assigned := {name: value for name, value in game.assigned.items() if name not in game.settings()}:
        fields["assigned"] = assigned
    if (score := game.given_score) is not None:
        fields["scoring"] = {"kind": score.kind, "settings": vars(score)}
    return fields


def stored_game(fields: Mapping[str, Any]) -> Game:
    """Formats 1 and 2 held only the two built-in games, and did not name them."""
    settings = fields["game"]
    kind = fields.get("game_kind") or ("experts" if "n_experts" in settings else "classification")
    game: Game = GAMES[kind](**settings)
    for name, value in dict(fields.get("assigned") or ()).items():
        if name[:1] != "_" and game.is_setting(name, value):
            setattr(game, name, value)
    scoring = fields.get("scoring")
    return game.with_score(SCORES[scoring["kind"]](**scoring["settings"])) if scoring else game
