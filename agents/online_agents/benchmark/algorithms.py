"""The kinds of method that can be benchmarked: ours, search alone, a Stable-Baselines3 class, or a function."""

import contextlib
import functools
import inspect
from collections.abc import Iterator
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

from online_agents.benchmark.task import Fields, Task
from online_agents.contents import fingerprint, lasting_repr
from online_agents.vec_env import make_vec_env
from online_games import InputError, attack

SEARCH = "search"
_SB3_ENVS = 8
# Each fingerprint's value before the method first ran, since a method that keeps a log or a cache changes its own.
_BEFORE_IT_RAN: dict[str, str] = {}


@contextlib.contextmanager
def identified(algorithm: Any) -> Iterator[Fields]:
    """The fields that tell this method's runs from another's. Run the method inside the block."""
    identity = {"algorithm": name_of(algorithm)}
    if not callable(algorithm):
        yield identity
        return
    whole = algorithm, getattr(algorithm, "__code__", None)  # the method's own code counts even if it is installed
    now = fingerprint(whole)
    first = _BEFORE_IT_RAN.setdefault(now, now)
    try:
        yield identity | {"fingerprint": first}
    finally:
        _BEFORE_IT_RAN.setdefault(fingerprint(whole), first)


def check_same_method(run: Fields, identity: Fields, algorithm: Any) -> None:
    """Refuses another method's run. One without a fingerprint goes by name, which cannot tell closures apart."""
    stored, name = run["algorithm"], identity["algorithm"]
    if "fingerprint" in run:
        is_same = run["fingerprint"] == identity.get("fingerprint")
    else:
        is_same = stored == name and not ("<locals>" in name and getattr(algorithm, "__closure__", None))
    if not is_same:
        difference = "with other code or settings, as far as can be told" if stored == name else f"not {name!r:.200}"
        raise InputError(f"its algorithm is {stored!r:.200}, {difference}; choose another directory")


def name_of(algorithm: Any) -> str:
    if algorithm is None:
        return "online-games"
    if isinstance(algorithm, str) and algorithm == SEARCH:
        return SEARCH
    if not callable(algorithm):
        raise InputError(
            f'an algorithm is a Stable-Baselines3 class, a function of (task, seed), or "{SEARCH}"; got {algorithm!r}'
        )
    if isinstance(algorithm, functools.partial):
        return f"{name_of(algorithm.func)} with {lasting_repr(algorithm.args)} {lasting_repr(algorithm.keywords)}"
    if getattr(algorithm, "__name__", "<lambda>") == "<lambda>":
        raise InputError("the algorithm needs a name: pass a class, a function made by `def`, or a partial of one")
    return f"{algorithm.__module__}:{algorithm.__qualname__}"


def is_sb3_class(algorithm: Any) -> bool:
    return inspect.isclass(algorithm) and issubclass(algorithm, BaseAlgorithm)


def trained(algorithm: Any, task: Task, seed: int) -> tuple[Any, int | None]:
    """The trained player, and its steps where they are known. Whole rollouts can take more than `task.steps`."""
    if algorithm is None:
        run = task.train(seed)
        return run.agent, run.to_dict()["steps"]
    if algorithm == SEARCH:
        if task.role == "learner":
            return task.scripted_learner, None
        if (found := attack(task.game, task.opponent, seed=seed)).interrupted:
            raise KeyboardInterrupt  # or a part of the search would be stored as the run
        return found.transcript, None
    player = _trained_model(algorithm, task, seed) if is_sb3_class(algorithm) else algorithm(task, seed)
    return player, int(player.num_timesteps) if isinstance(player, BaseAlgorithm) else None


def _trained_model(algorithm: Any, task: Task, seed: int) -> BaseAlgorithm | None:
    env = make_vec_env(task.env_id, _SB3_ENVS, seed, **task.env_kwargs)
    policy = "MlpPolicy" if "MlpPolicy" in algorithm.policy_aliases else "MlpLstmPolicy"
    options = {"gamma": 1, "seed": seed, "device": "cpu"}
    try:
        model: BaseAlgorithm = algorithm(policy, env, **{k: v for k, v in options.items() if _takes(algorithm, k)})
    except AssertionError as error:
        if "only supports" not in str(error):
            raise
        return None  # the algorithm does not support this task's action space
    model.learn(task.steps)
    return model


def _takes(algorithm: type, option: str) -> bool:
    """Whether the class's constructor has the option, or passes its keywords on to a base class that has."""
    for base in algorithm.__mro__:
        if "__init__" in vars(base):
            parameters = inspect.signature(vars(base)["__init__"]).parameters
            if option in parameters or all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
                return option in parameters
    return False
