"""Tells from a model's methods whether to call it as River does or as scikit-learn does."""

from collections.abc import Callable
from typing import Any

from online_games.adapters.models.calls import ModelCalls
from online_games.adapters.models.river import RiverCalls, RiverRowCalls
from online_games.adapters.models.river_bandits import PolicyCalls
from online_games.adapters.models.scikit import ScikitCalls, ScikitRowCalls
from online_games.core.errors import InputError
from online_games.core.game import Game
from online_games.orders.rules import OrderGame


def estimator_calls(model: Any, game: Game) -> Callable[[Callable[[], Any], Any], ModelCalls] | None:
    """The class of calls, built from a maker of fresh models and the game; or None for a model of neither kind."""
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
