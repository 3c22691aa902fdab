"""What sits in the agent's seat: baselines as policies, training, trained agents, comparison and the benchmark.

Only the names in `__all__` are public. They load on first use, so that torch is imported only where it is needed.
"""

import importlib
from typing import TYPE_CHECKING, Any

from online_games.interface.games import require_extra

if TYPE_CHECKING:
    from online_agents.baselines import baseline_policy
    from online_agents.benchmark.runner import run_benchmark
    from online_agents.grading.comparison import compare
    from online_agents.networks.experts import ExpertPolicy
    from online_agents.networks.history import HistoryPolicy
    from online_agents.networks.points import PointPolicy
    from online_agents.store import load_agent
    from online_agents.training.api import train, train_generalist, train_generalist_learner
    from online_agents.training.callback import GradeCallback
    from online_agents.vec_env import make_vec_env

__all__ = [
    "ExpertPolicy",
    "GradeCallback",
    "HistoryPolicy",
    "PointPolicy",
    "baseline_policy",
    "compare",
    "load_agent",
    "make_vec_env",
    "run_benchmark",
    "train",
    "train_generalist",
    "train_generalist_learner",
]

_WITHOUT_TORCH = {"baseline_policy": "baselines", "compare": "grading.comparison"}
_WITH_TORCH = {
    "ExpertPolicy": "networks.experts",
    "GradeCallback": "training.callback",
    "HistoryPolicy": "networks.history",
    "PointPolicy": "networks.points",
    "load_agent": "store",
    "make_vec_env": "vec_env",
    "run_benchmark": "benchmark.runner",
    "train": "training.api",
    "train_generalist": "training.api",
    "train_generalist_learner": "training.api",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'online_agents' has no attribute {name!r}")
    if name in _WITH_TORCH:
        require_extra("rl", "stable_baselines3")
    return getattr(importlib.import_module(f"online_agents.{(_WITHOUT_TORCH | _WITH_TORCH)[name]}"), name)


def __dir__() -> list[str]:
    return __all__
