"""`make_player`, which turns whatever a user offers as a player into one that fits the game."""

import copy
from collections.abc import Callable
from typing import Any, Literal, overload

from online_games.adapters.checked import checked
from online_games.adapters.conservative import Conservative, ConservativeOf
from online_games.adapters.models.calls import ModelCalls
from online_games.adapters.models.learner import ModelLearner
from online_games.adapters.models.river import PolicyCalls, RiverCalls, RiverRowCalls
from online_games.adapters.models.scikit import ScikitCalls, ScikitRowCalls
from online_games.adapters.models.source import ModelSource, is_maker
from online_games.adapters.policies.players import policy_player
from online_games.adapters.specs import does_not_fit, from_spec
from online_games.classification.players.adversaries import TreeAdversary
from online_games.classification.players.real import Bisection
from online_games.classification.players.trees import BisectionTree, StrategyTree
from online_games.classification.rules import ClassificationGame
from online_games.core.baselines.replay import Replay, replay_of
from online_games.core.checks import one_of
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.core.game_checks import require_game
from online_games.core.players import ROLES, Adversary, Learner, Player, why_unfit
from online_games.core.records.transcript import Transcript
from online_games.core.wrappers.told import Told, told
from online_games.orders.rules import OrderGame


@overload
def make_player(player: Any, game: Game, role: Literal["learner"]) -> Learner: ...
@overload
def make_player(player: Any, game: Game, role: Literal["adversary"]) -> Adversary: ...
@overload
def make_player(player: Any, game: Game, role: str) -> Player: ...
def make_player(player: Any, game: Game, role: str) -> Player:
    """The player for a spec, a player, a tree, a transcript, a model, an object with `predict` or a function.

    A class, or a function of no arguments, is called to make the player. In a game of orders, a list of row numbers
    is an adversary too.

    The role is "learner" or "adversary". A player that does not fit the game is refused, with the names of those that
    do.
    """
    require_game(game)
    one_of("role", role, ROLES)
    made = _as_player(from_spec(player, game, role) if isinstance(player, str) else player, game, role)
    if isinstance(player, str):
        made = copy.copy(made)  # it may be an object that the user's module keeps
        made.spec = player
    if not isinstance(made, Learner if role == "learner" else Adversary):
        raise does_not_fit(made.name, game, role, "it plays the other role")
    made = told(made, game) if isinstance(made, Learner) else made
    if reason := why_unfit(made, game):
        raise does_not_fit(made.name, game, role, reason)
    return made


def _as_player(player: Any, game: Game, role: str) -> Player:
    player, make = (player(), player) if is_maker(player) else (player, None)
    if isinstance(player, type):
        raise InputError(
            f"{player.__name__} needs arguments; pass a function that makes one, as in `lambda: {player.__name__}(...)`"
        )
    if isinstance(player, str):  # a function that `python:` named may return a spec
        return make_player(player, game, role)
    if hasattr(player, "as_player"):
        player = player.as_player(game, role)
    if isinstance(player, ConservativeOf):
        inner = make_player(player.learner, game, "learner")
        return inner if isinstance(inner, Conservative) else Conservative(inner)
    if isinstance(player, Learner | Adversary):
        return player.learner if isinstance(player, Told) else checked(player)  # it may have been made for another game
    if isinstance(player, StrategyTree | BisectionTree):
        if not isinstance(game, ClassificationGame):
            raise InputError(f"a strategy tree plays {ClassificationGame.title}, not this one ({game})")
        return TreeAdversary(game, player) if isinstance(player, StrategyTree) else Bisection()
    if isinstance(player, Transcript):
        return replay_of(player)
    if (calls := _estimator_calls(player, game)) is not None:  # first, since scikit-learn's models have `predict` too
        return ModelLearner(source := ModelSource(player, make, ()), calls(source.fresh, game))
    is_sequence = isinstance(player, list | tuple | range) or getattr(player, "ndim", None) == 1
    if isinstance(game, OrderGame) and is_sequence and len(player):
        rows = game.checked_instances(player, len(player))
        return Replay[Game](rows, game.data.labels[rows])
    if hasattr(player, "predict") or callable(player):
        return policy_player(player, game, role)
    raise InputError(_why_not_a_player(player))


def _estimator_calls(model: Any, game: Game) -> Callable[[Callable[[], Any], Any], ModelCalls] | None:
    """For a model with River's or scikit-learn's methods, what builds its calls from a maker and the game."""
    if hasattr(model, "predict_one") and hasattr(model, "learn_one"):
        return RiverRowCalls if isinstance(game, OrderGame) else RiverCalls
    if hasattr(model, "pull") and hasattr(model, "update"):
        return lambda fresh, game: PolicyCalls()
    if hasattr(model, "predict") and hasattr(model, "partial_fit"):
        return ScikitRowCalls if isinstance(game, OrderGame) else ScikitCalls
    if hasattr(model, "predict") and hasattr(model, "fit") and hasattr(model, "get_params"):
        raise InputError(
            f"{type(model).__name__} has no `partial_fit`, so it cannot learn one example at a time. Use an estimator "
            "that has, or give `stateful_learner` an `update` that fits it again"
        )
    return None


def _why_not_a_player(offered: object) -> str:
    for has, lacks in (("predict_one", "learn_one"), ("learn_one", "predict_one")):
        if hasattr(offered, has):
            return f"{type(offered).__name__} has `{has}` but no `{lacks}`, and a learner needs both"
    hint = ". A grade has no transcript if its learner is random" if offered is None else ""
    return (
        "a player is a spec, a player object, a model with `predict_one` and `learn_one`, an object with `predict`, or "
        f"a function; got {offered!r}{hint}"
    )
