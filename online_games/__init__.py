"""Gymnasium environments for online learning theory, with agents graded against the true optimum.

Only the names in `__all__`, here and in `online_games.envs`, are public.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from online_games.core.registry import GAMES

if TYPE_CHECKING:
    from online_games import envs
    from online_games.adapters.conservative import conservative
    from online_games.adapters.functions import simple_adversary, simple_learner
    from online_games.adapters.models.learner import stateful_learner
    from online_games.adapters.players import make_player
    from online_games.adapters.replay import replay
    from online_games.classification.dimensions.certificates import (
        littlestone_dimension,
        shattered_set,
        shattered_tree,
        shatters,
        vc_dimension,
    )
    from online_games.classification.dimensions.trees import StrategyTree
    from online_games.classification.rules import ClassificationGame
    from online_games.core.errors import BudgetExceeded, InputError, LearnerFailed
    from online_games.core.players import Adversary, Learner
    from online_games.core.transcript import Transcript
    from online_games.drawing import draw
    from online_games.experts.rules import ExpertsGame
    from online_games.hypotheses import hypothesis_class
    from online_games.matches import attack, play, worst_case
    from online_games.search.values import minimax_value

__all__ = [
    "Adversary",
    "BudgetExceeded",
    "ClassificationGame",
    "ExpertsGame",
    "InputError",
    "Learner",
    "LearnerFailed",
    "StrategyTree",
    "Transcript",
    "attack",
    "conservative",
    "draw",
    "envs",
    "hypothesis_class",
    "littlestone_dimension",
    "make_player",
    "minimax_value",
    "play",
    "replay",
    "shattered_set",
    "shattered_tree",
    "shatters",
    "simple_adversary",
    "simple_learner",
    "stateful_learner",
    "vc_dimension",
    "worst_case",
]

# Names load on first use, so that importing the package costs no more than registering its ids.
_HOMES = {
    "drawing": ["draw"],
    "adapters.players": ["make_player"],
    "core.errors": ["BudgetExceeded", "InputError", "LearnerFailed"],
    "classification.rules": ["ClassificationGame"],
    "experts.rules": ["ExpertsGame"],
    "core.players": ["Adversary", "Learner"],
    "core.transcript": ["Transcript"],
    "hypotheses": ["hypothesis_class"],
    "matches": ["attack", "play", "worst_case"],
    "adapters.conservative": ["conservative"],
    "adapters.models.learner": ["stateful_learner"],
    "adapters.functions": ["simple_adversary", "simple_learner"],
    "adapters.replay": ["replay"],
    "classification.dimensions.certificates": [
        "littlestone_dimension",
        "shattered_set",
        "shattered_tree",
        "shatters",
        "vc_dimension",
    ],
    "classification.dimensions.trees": ["StrategyTree"],
    "search.values": ["minimax_value"],
}


def __getattr__(name: str) -> Any:
    if name == "envs":
        return importlib.import_module("online_games.envs")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"online_games.{module}"), name)
    raise AttributeError(f"module 'online_games' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


GAMES.built_in["classification"] = "online_games.classification.rules:ClassificationGame"
GAMES.built_in["experts"] = "online_games.experts.rules:ExpertsGame"

for _name in ("ClassificationLearner", "ClassificationAdversary", "ExpertsLearner", "ExpertsAdversary"):
    gymnasium.register(
        f"OnlineGames/{_name}-v0",
        entry_point=f"online_games.envs.single:{_name}Env",
        vector_entry_point=f"online_games.envs.vector:{_name}VectorEnv",
        order_enforce=False,  # the envs check the order of calls, and their actions, themselves
        disable_env_checker=True,
    )
