"""Runs the suite's tasks and seeds in parallel, on this machine or on a Ray cluster, and keeps each finished run."""

import contextlib
import dataclasses
import functools
import inspect
import math
import random
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm

from online_agents.benchmark import suite_1
from online_agents.benchmark.suite_1 import SUITE_VERSION, TASKS, Task
from online_agents.store import is_number
from online_agents.training.api import train
from online_agents.training.isolation import ONE_RUN_AT_A_TIME, isolated
from online_agents.vec_env import make_vec_env
from online_games.core import limits, storage
from online_games.core.errors import InputError, require_extra, unknown
from online_games.core.progress import progress_bar

FORMAT_VERSION = 1
_SB3_ENVS = 8
_ROUNDING = 1e-4  # networks act in float32


def run_benchmark(
    algorithm: Any = None,
    *,
    out: storage.PathLike,
    seeds: int = 5,
    tasks: Sequence[str] | None = None,
    steps: int | None = None,
    jobs: int | None = None,
    ray_address: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Score `algorithm` on seeds 0 to `seeds` - 1. Runs already in `out` are not repeated.

    It is None for `train`, a Stable-Baselines3 class, or a function from (task, seed) to a player. A function may
    return None to skip a task. `steps` replaces every task's allowance.
    """
    chosen, out = _chosen(tasks, steps), Path(out)
    if algorithm is not None and not callable(algorithm):
        raise InputError(f"an algorithm is a Stable-Baselines3 class or a function of (task, seed); got {algorithm!r}")
    name = "online-games" if algorithm is None else _name(algorithm)
    every = [(task, seed) for task in chosen for seed in range(limits.whole_number("seeds", seeds, 1, 10_000))]
    paths = {(task.name, seed): out / "runs" / f"{task.name}-{seed}.json" for task, seed in every}
    done = {
        (task.name, seed): _read_run(paths[task.name, seed], task, _identity(task, seed, name))
        for task, seed in every
        if paths[task.name, seed].exists()
    }
    pending = [(task, seed) for task, seed in every if (task.name, seed) not in done]
    (out / "runs").mkdir(parents=True, exist_ok=True)
    workers = -1 if jobs is None else limits.whole_number("jobs", jobs)
    arguments = [(algorithm, name, task, seed) for task, seed in pending]
    runs = _on_cluster(arguments, ray_address) if ray_address else _on_this_machine(arguments, workers)
    for run in progress_bar(runs, total=len(every), initial=len(done), unit=" runs", wanted=progress):
        storage.write_document(paths[run["task"], run["seed"]], run)
        done[run["task"], run["seed"]] = run
    summaries = [_summary(task, [done[task.name, seed] for seed in range(seeds)]) for task in chosen]
    fields = {"suite": SUITE_VERSION, "algorithm": name, "seeds": list(range(seeds)), "tasks": summaries}
    results = storage.stamped("benchmark", FORMAT_VERSION, fields)
    storage.write_document(out / "benchmark.json", results)
    return results


def _name(algorithm: Any) -> str:
    """Finished runs are matched by this, so that one method's results are never taken for another's."""
    if isinstance(algorithm, functools.partial):
        return f"{_name(algorithm.func)} with {algorithm.args} {algorithm.keywords}"
    if getattr(algorithm, "__name__", "<lambda>") == "<lambda>":
        raise InputError("the algorithm needs a name: pass a class, a function made by `def`, or a partial of one")
    return f"{algorithm.__module__}:{algorithm.__qualname__}"


def _chosen(names: Sequence[str] | None, steps: int | None) -> list[Task]:
    known = {task.name: task for task in TASKS}
    names = list(dict.fromkeys([names] if isinstance(names, str) else names or known))
    for name in names:
        if name not in known:
            raise unknown("task", name, known)
    changes = {} if steps is None else {"steps": limits.whole_number("steps", steps)}
    return [dataclasses.replace(known[name], **changes) for name in names]  # type: ignore[arg-type]


def _identity(task: Task, seed: int, algorithm: str) -> dict[str, Any]:
    return {"suite": SUITE_VERSION, "algorithm": algorithm, "task": task.name, "seed": seed, "steps": task.steps}


def _read_run(path: Path, task: Task, identity: dict[str, Any]) -> dict[str, Any]:
    with storage.reading_document(path, "benchmark-run", FORMAT_VERSION) as run:
        for key, value in identity.items():
            if run[key] != value:
                raise InputError(f"its {key} is {run[key]!r}, not {value!r}; choose another directory")
        _check_figures(run, task)
        return run


def _score(raw: float | None, floor: float, best: float) -> float | None:
    return None if raw is None else max(0.0, (raw - floor) / (best - floor))


def _check_figures(run: dict[str, Any], task: Task) -> None:
    skipped = run["score"] is None and run["raw_score"] is None
    horizon = task.game.horizon
    for key in ("random_play", "optimum") if skipped else ("random_play", "optimum", "raw_score"):
        if not is_number(run[key]) or abs(run[key]) > horizon + _ROUNDING:
            raise InputError(f"its {key} must be a score of a game of {horizon} rounds; got {run[key]!r:.80}")
    if run.get("steps_taken") is not None:
        limits.whole_number("steps_taken", run["steps_taken"], 0)
    if skipped:
        return
    if not is_number(run["score"]) or not 0 <= run["score"] <= 1 + _ROUNDING:
        raise InputError(f"a score lies between 0 and 1; got {run['score']!r:.80} for {task.name}")
    expected = _score(run["raw_score"], run["random_play"], run["optimum"])
    if expected is None or not math.isclose(run["score"], expected, abs_tol=1e-9):
        raise InputError(f"its score is {run['score']!r}, but its raw_score gives {expected!r}")


def _summary(task: Task, runs: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [run["score"] for run in runs]
    fields = {"name": task.name, "solved": task.solved, "steps": task.steps}
    fields |= {key: runs[0][key] for key in ("random_play", "optimum")}
    if any("steps_taken" in run for run in runs):  # the first release did not record them
        fields["steps_taken"] = [run.get("steps_taken") for run in runs]
    mean = None if None in scores else statistics.fmean(scores)
    return fields | {"raw_scores": [run["raw_score"] for run in runs], "scores": scores, "mean": mean}


def _on_this_machine(arguments: list[tuple[Any, ...]], workers: int) -> Iterator[dict[str, Any]]:
    parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    yield from parallel(joblib.delayed(_run_one)(*job) for job in arguments)


def _on_cluster(arguments: list[tuple[Any, ...]], address: str) -> Iterator[dict[str, Any]]:
    require_extra("ray", "ray")
    import ray

    try:
        connection = ray.init(address=address, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"cannot connect to the Ray cluster at {address}: {error}") from None
    with connection:
        waiting = [ray.remote(_run_one).remote(*job) for job in arguments]
        while waiting:
            finished, waiting = ray.wait(waiting)
            yield ray.get(finished[0])


def _run_one(algorithm: Any, name: str, task: Task, seed: int) -> dict[str, Any]:
    # A user's function may train in threads of its own, which would wait for the lock for ever.
    turn = ONE_RUN_AT_A_TIME if algorithm is None or _is_sb3_class(algorithm) else contextlib.nullcontext()
    with turn, isolated():
        for seed_globally in (random.seed, np.random.seed, torch.manual_seed):  # workers are reused
            seed_globally(seed)
        player, steps_taken = _trained(algorithm, task, seed)
        raw = None if player is None else suite_1.raw_score(task, player)
    floor, best = suite_1.random_play(task), suite_1.optimum(task)
    fields = {"steps_taken": steps_taken, "score": _score(raw, floor, best)}
    fields |= {"raw_score": raw, "random_play": floor, "optimum": best}
    _check_figures(fields, task)
    return storage.stamped("benchmark-run", FORMAT_VERSION, _identity(task, seed, name) | fields)


def _is_sb3_class(algorithm: Any) -> bool:
    return inspect.isclass(algorithm) and issubclass(algorithm, BaseAlgorithm)


def _trained(algorithm: Any, task: Task, seed: int) -> tuple[Any, int | None]:
    """The player, and the steps that it took where they are known. Whole rollouts can pass the allowance."""
    if algorithm is None:
        budget = None if task.solved else 1  # a search is known to be hopeless
        network = "experts" if task.name == "learn-experts" else None  # suite 1 measures PPO, here as everywhere
        run = train(task.game, task.role, task.opponent, seed=seed, steps=task.steps, network=network, budget=budget)
        return run.agent, run.to_dict()["steps"]
    player = _trained_model(algorithm, task, seed) if _is_sb3_class(algorithm) else algorithm(task, seed)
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
