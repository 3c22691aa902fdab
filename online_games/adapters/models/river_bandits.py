"""River's bandit policies, which choose an arm by `pull` and are told its reward by `update`."""

from collections.abc import Callable
from typing import Any

from online_games.adapters.models.calls import ModelCalls
from online_games.core.budget import charge
from online_games.core.game import Game
from online_games.experts.rules import ExpertsGame


class PolicyCalls(ModelCalls):
    """The arms are numbered from 0, and a reward is 1 − loss."""

    game_type, takes_signals = ExpertsGame, True

    def why_unfit(self, game: Any, fresh: Callable[[], Any]) -> str | None:
        if any(base.__name__ == "ContextualPolicy" for base in type(fresh()).__mro__):
            return "it needs a context in each round, and this game has none"
        return None if game.feedback == "bandit" else 'it needs feedback="bandit"'

    def predict(self, game: Game, model: Any, instance: None) -> Any:
        charge(calls=1)
        return model.pull(list(range(game.n_actions)))

    def update(self, game: Game, model: Any, instance: None, outcome: tuple[int, float]) -> Any:
        arm, loss = outcome
        return model.update(arm, 1 - loss)
