"""An env's `opponent` argument: one player, or a list of them to draw from in each episode."""

import numbers
from typing import Any

from online_games.adapters.players import make_player
from online_games.adapters.policies.players import frozen
from online_games.core.baselines.mixture import AdversaryMixture, LearnerMixture
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.match import OpponentAware, no_learner_to_ask
from online_games.core.players import Player


def is_several(offered: Any) -> bool:
    """Whether this lists opponents. A River ensemble is a list but one model, and row numbers are one order."""
    return type(offered) in (list, tuple) and not any(isinstance(each, numbers.Number) for each in offered)


def frozen_opponent(offered: Any) -> Any:
    return list(map(frozen, offered)) if is_several(offered) else frozen(offered)


def make_opponent(offered: Any, game: Game, role: str) -> Any:
    if not is_several(offered):
        return _one(offered, game, role)
    if not offered:
        raise InputError("a list of opponents needs at least one")
    members = [_one(each, game, role) for each in offered]
    return LearnerMixture(members) if role == "learner" else AdversaryMixture(members)


def _one(offered: Any, game: Game, role: str) -> Player:
    player = make_player(frozen(offered), game, role)
    if isinstance(player, OpponentAware):
        raise no_learner_to_ask(player)
    return player
