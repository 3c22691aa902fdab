"""Gymnasium environments for online learning theory, with agents graded against the true optimum.

The public names are those of `__init__.pyi` and of `online_games.envs`. Each loads on first use, so that importing the
package costs no more than registering its ids.
"""

import itertools

import gymnasium
import lazy_loader

from online_games.core.registry import GAMES

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

GAMES.built_in["classification"] = "online_games.classification.rules:ClassificationGame"
GAMES.built_in["experts"] = "online_games.experts.rules:ExpertsGame"
GAMES.built_in["order"] = "online_games.orders.rules:OrderGame"

for _game, _role in itertools.product(("", "Classification", "Experts", "Order"), ("Learner", "Adversary")):
    gymnasium.register(
        f"OnlineGames/{_game}{_role}-v0",
        entry_point=f"online_games.envs.single:{_game}{_role}Env",
        vector_entry_point=f"online_games.envs.vector:{_game}{_role}VectorEnv",
        order_enforce=False,  # the envs check the order of calls, and their actions, themselves
        disable_env_checker=True,
    )
