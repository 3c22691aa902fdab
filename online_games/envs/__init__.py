"""The environments. Build the Gymnasium ones by id, with `gymnasium.make` and `gymnasium.make_vec`."""

from typing import Any

from online_games.core.errors import require_extra
from online_games.core.game import Game
from online_games.envs.wrappers import MaskInObservation

__all__ = ["MaskInObservation", "aec_env"]


def aec_env(game: Game, render_mode: str | None = None) -> Any:
    """The two-player PettingZoo environment, with agents `learner_0` and `adversary_0`."""
    require_extra("pettingzoo", "pettingzoo")
    from online_games.envs.aec import TwoPlayerEnv

    return TwoPlayerEnv(game, render_mode)
