"""Runs the suite's tasks and seeds in parallel, on this machine or on a Ray cluster, and keeps each finished run."""

import dataclasses
import functools
import inspect
import random
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from tqdm import tqdm

from online_agents.benchmark import suite
from online_agents.benchmark.suite import SUITE_VERSION, TASKS, Task
from online_agents.training.api import train
from online_agents.training.ppo import one_thread
from online_agents.vec_env import make_vec_env
from online_games.core import limits, storage
from online_games.core.errors import InputError, require_extra, unknown

FORMAT_VERSION = 1
_SB3_ENVS = 8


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
        (task.name, seed): _read_run(paths[task.name, seed], _identity(task, seed, name))
        for task, seed in every
        if paths[task.name, seed].exists()
    }
    pending = [(task, seed) for task, seed in every if (task.name, seed) not in done]
    (out / "runs").mkdir(parents=True, exist_ok=True)
    workers = -1 if jobs is None else limits.whole_number("jobs", jobs)
    arguments = [(algorithm, name, task, seed) for task, seed in pending]
    runs = _on_cluster(arguments, ray_address) if ray_address else _on_this_machine(arguments, workers)
    for run in tqdm(runs, total=len(every), initial=len(done), unit=" runs", disable=not progress, leave=False):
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


def _read_run(path: Path, identity: dict[str, Any]) -> dict[str, Any]:
    with storage.reading_document(path, "benchmark-run", FORMAT_VERSION) as run:
        for key, value in identity.items():
            if run[key] != value:
                raise InputError(f"its {key} is {run[key]!r}, not {value!r}; choose another directory")
        return run | {key: run[key] for key in ("score", "raw_score", "random_play", "optimum")}


def _summary(task: Task, runs: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [run["score"] for run in runs]
    fields = {"name": task.name, "solved": task.solved, "steps": task.steps}
    fields |= {key: runs[0][key] for key in ("random_play", "optimum")}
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
    with one_thread():
        for seed_globally in (random.seed, np.random.seed, torch.manual_seed):  # workers are reused
            seed_globally(seed)
        player = _trained(algorithm, task, seed)
        raw = None if player is None else suite.raw_score(task, player)
    floor, best = suite.random_play(task), suite.optimum(task)
    score = None if raw is None else max(0.0, (raw - floor) / (best - floor))
    fields = {"score": score, "raw_score": raw, "random_play": floor, "optimum": best}
    return storage.stamped("benchmark-run", FORMAT_VERSION, _identity(task, seed, name) | fields)


def _trained(algorithm: Any, task: Task, seed: int) -> Any:
    if algorithm is None:
        budget = None if task.solved else 1  # a search is known to be hopeless
        return train(task.game, task.role, task.opponent, seed=seed, steps=task.steps, budget=budget).agent
    if not (inspect.isclass(algorithm) and issubclass(algorithm, BaseAlgorithm)):
        return algorithm(task, seed)
    env = make_vec_env(task.env_id, _SB3_ENVS, seed, **task.env_kwargs)
    policy = "MlpPolicy" if "MlpPolicy" in algorithm.policy_aliases else "MlpLstmPolicy"
    try:
        model = algorithm(policy, env, gamma=1, seed=seed, device="cpu")  # type: ignore[call-arg]
    except AssertionError as error:
        if "only supports" not in str(error):
            raise
        return None  # it does not take this task's kind of action
    return model.learn(task.steps)
