"""Turns whatever a user offers as a player into one that fits the game."""

from typing import Any

from online_games.adapters.functions import checked
from online_games.adapters.policies import policy_player
from online_games.adapters.replay import replay
from online_games.adapters.specs import does_not_fit, from_spec
from online_games.classification.adversaries import Bisection, TreeAdversary
from online_games.classification.certificates import BisectionTree, StrategyTree
from online_games.core.encoding import ROLES
from online_games.core.errors import InputError
from online_games.core.game import Game, one_of
from online_games.core.players import Adversary, AnyGame, Learner, Player
from online_games.core.transcript import Transcript


def make_player(player: Any, game: AnyGame, role: str) -> Any:
    """The player for a spec, a player, a strategy tree, a transcript, an object with `predict`, or a function.

    One that does not fit the game is refused, with the names of those that do.
    """
    if not isinstance(game, Game):
        raise InputError(f"expected a ClassificationGame or an ExpertsGame; got {game!r}")
    one_of("role", role, ROLES)
    made = _as_player(from_spec(player, game, role) if isinstance(player, str) else player, game, role)
    if isinstance(player, str):
        made.spec = player
    if not isinstance(made, Learner if role == "learner" else Adversary):
        raise does_not_fit(made.name, game, role, "it plays the other role")
    if reason := made.misfit(game):
        raise does_not_fit(made.name, game, role, reason)
    return made


def _as_player(player: Any, game: AnyGame, role: str) -> Player:
    if hasattr(player, "as_player"):
        player = player.as_player(game, role)
    if isinstance(player, Learner | Adversary):
        return checked(player)
    if isinstance(player, StrategyTree) and game.kind == "classification":
        return TreeAdversary(game, player)
    if isinstance(player, BisectionTree):
        return Bisection()
    if isinstance(player, Transcript):
        return replay(player)
    if hasattr(player, "predict") or (callable(player) and not isinstance(player, type)):
        return policy_player(player, game, role)
    raise InputError(f"a player is a spec, a player object, an object with `predict`, or a function; got {player!r}")
