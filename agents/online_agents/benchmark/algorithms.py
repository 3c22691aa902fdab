"""The kinds of method that can be benchmarked: ours, search alone, a Stable-Baselines3 class, or a function."""

import functools
import inspect
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

from online_agents.benchmark.task import Task
from online_agents.vec_env import make_vec_env
from online_games.core.errors import InputError
from online_games.matches import attack

SEARCH = "search"
_SB3_ENVS = 8


def name_of(algorithm: Any) -> str:
    """Finished runs are matched by this, so that one method's results are never taken for another's."""
    if algorithm is None:
        return "online-games"
    if isinstance(algorithm, str) and algorithm == SEARCH:
        return SEARCH
    if not callable(algorithm):
        raise InputError(
            f'an algorithm is a Stable-Baselines3 class, a function of (task, seed), or "{SEARCH}"; got {algorithm!r}'
        )
    if isinstance(algorithm, functools.partial):
        return f"{name_of(algorithm.func)} with {algorithm.args} {algorithm.keywords}"
    if getattr(algorithm, "__name__", "<lambda>") == "<lambda>":
        raise InputError("the algorithm needs a name: pass a class, a function made by `def`, or a partial of one")
    return f"{algorithm.__module__}:{algorithm.__qualname__}"


def is_sb3_class(algorithm: Any) -> bool:
    return inspect.isclass(algorithm) and issubclass(algorithm, BaseAlgorithm)


def trained(algorithm: Any, task: Task, seed: int) -> tuple[Any, int | None]:
    """The player, and the steps that it took where they are known. Whole rollouts can pass the allowance."""
    if algorithm is None:
        run = task.train(seed)
        return run.agent, run.to_dict()["steps"]
    if algorithm == SEARCH:
        return _searched(task, seed), None
    player = _trained_model(algorithm, task, seed) if is_sb3_class(algorithm) else algorithm(task, seed)
    return player, int(player.num_timesteps) if isinstance(player, BaseAlgorithm) else None


def _searched(task: Task, seed: int) -> Any:
    """A search finds a sequence, so it has no learner to offer."""
    if task.role == "learner":
        return task.scripted_learner()
    return attack(task.game, task.opponent, seed=seed).transcript


def _trained_model(algorithm: Any, task: Task, seed: int) -> BaseAlgorithm | None:
    env = make_vec_env(task.env_id, _SB3_ENVS, seed, **task.env_kwargs)
    policy = "MlpPolicy" if "MlpPolicy" in algorithm.policy_aliases else "MlpLstmPolicy"
    options = {"gamma": 1, "seed": seed, "device": "cpu"}
    try:
        model: BaseAlgorithm = algorithm(policy, env, **{k: v for k, v in options.items() if _takes(algorithm, k)})
    except AssertionError as error:
        if "only supports" not in str(error):
            raise
        return None  # it does not take this task's kind of action
    model.learn(task.steps)
    return model


def _takes(algorithm: type, option: str) -> bool:
    """Whether its constructor has the option, or passes its keywords on to a base class that has."""
    for base in algorithm.__mro__:
        if "__init__" in vars(base):
            parameters = inspect.signature(vars(base)["__init__"]).parameters
            if option in parameters or all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
                return option in parameters
    return False
