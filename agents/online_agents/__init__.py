"""Training, trained agents, baselines as policies, `compare` and the benchmark.

The public names are those of `__init__.pyi`. Each loads on first use, so that torch is imported only where needed.
"""

from typing import Any

import lazy_loader

from online_games.interface.games import require_extra

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name in __all__ and name not in ("baseline_policy", "compare"):
        require_extra("rl", "stable_baselines3")
    return _load(name)
