"""Runs a suite's tasks and seeds in parallel, on this machine or on a Ray cluster, and keeps each finished run."""

import contextlib
import dataclasses
import random
import signal
import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from online_agents.benchmark import suite_1, suite_2
from online_agents.benchmark.algorithms import check_same_method, identified, is_sb3_class, trained
from online_agents.benchmark.task import Fields, Task
from online_agents.training.isolation import ONE_RUN_AT_A_TIME, isolated
from online_agents.users_code import place_of
from online_games import InputError, LearnerFailed
from online_games.interface.files import (
    Workers,
    advising_one_job,
    portable,
    progress_bar,
    sigterm_as_ctrl_c,
    stop_if_terminated,
    storage,
    unpacked,
)
from online_games.interface.games import limits, require_extra, unknown

FORMAT_VERSION = 2
SUITES: dict[int, Sequence[Task]] = {1: suite_1.TASKS, 2: suite_2.TASKS}
_LOST = "a run's process ended, or its error could not be sent back"
_Finished = tuple[Fields, Fields | None]  # a run and its sequence, as they are stored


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
    suite: int | None = None,
) -> dict[str, Any]:
    """Score a training method on a fixed suite of tasks, and return the summary that is saved as `benchmark.json`.

    Args:
        algorithm: None for `train`, "search" for search without learning, a Stable-Baselines3 class, or a function
            from (task, seed) to a player. A function may return None to skip a task.
        out: The directory for the results. This method's runs in it are not repeated, and another's are an error.
        seeds: How many seeds to run, from 0.
        tasks: The names of the tasks to run, in place of the whole suite.
        steps: Replaces every task's allowance of steps.
        jobs: How many runs go at once on this machine. The default is one for each core.
        ray_address: Run on the Ray cluster at this address.
        progress: Show a progress bar, on a terminal or in a notebook.
        suite: 1 or 2. The default is the suite that holds the `tasks`, or else 1.
    """
    chosen, out = _chosen(suite, tasks, steps), Path(out)
    every = [(task, seed) for task in chosen for seed in range(limits.whole_number("seeds", seeds, 1, 10_000))]
    workers = -1 if jobs is None else limits.whole_number("jobs", jobs)
    with sigterm_as_ctrl_c(), identified(algorithm) as method:
        _check_directory(out, method, algorithm)
        done = {
            (task.name, seed): _read_run(out, task, seed)
            for task, seed in every
            if _path(out, "runs", task.name, seed).exists()
        }
        arguments = [(algorithm, method, task, seed) for task, seed in every if (task.name, seed) not in done]
        (out / "runs").mkdir(parents=True, exist_ok=True)
        runs = _on_cluster(arguments, ray_address) if ray_address else _on_this_machine(arguments, workers)
        for run, sequence in progress_bar(runs, total=len(every), initial=len(done), unit=" runs", wanted=progress):
            key = run["task"], run["seed"]
            _check_directory(out, method, algorithm, _path(out, "runs", *key).name)  # another command may share it
            if sequence is not None:  # first, so that a stored run always has its proof
                storage.write_document(_path(out, "sequences", *key), sequence)
            if "note" not in run:  # a task that cannot run here is tried again the next time
                storage.write_document(_path(out, "runs", *key), run)
            done[key] = run
    summaries = [_summary(task, [done[task.name, seed] for seed in range(seeds)]) for task in chosen]
    fields = {
        "suite": chosen[0].suite,
        "algorithm": method["algorithm"],
        "seeds": list(range(seeds)),
        "tasks": summaries,
    }
    results = storage.stamped("benchmark", FORMAT_VERSION, fields)
    storage.write_document(out / "benchmark.json", results)
    return results


def _chosen(suite: int | None, names: Sequence[str] | None, steps: int | None) -> list[Task]:
    if suite is not None and limits.whole_number("suite", suite) not in SUITES:
        raise InputError(f"the suites are {' and '.join(map(str, SUITES))}; got {suite}")
    known = {task.name: task for tasks in SUITES.values() for task in tasks}
    names = [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))
    for name in names:
        if name not in known:
            raise unknown("task", name, known if suite is None else [task.name for task in SUITES[suite]])
    chosen = [known[name] for name in names] or SUITES[suite or 1]
    suite = suite or chosen[0].suite
    for task in chosen:
        if task.suite != suite:
            raise InputError(f"{task.name} is a task of suite {task.suite}, not of suite {suite}; run one at a time")
    if steps is None:
        return list(chosen)
    return [dataclasses.replace(task, steps=limits.whole_number("steps", steps)) for task in chosen]


def _path(out: Path, folder: str, task: str, seed: int) -> Path:
    return out / folder / f"{task}-{seed}.json"


def _identity(task: Task, seed: int) -> Fields:
    return {"suite": task.suite, "task": task.name, "seed": seed, "steps": task.steps}


def _check_directory(out: Path, method: Fields, algorithm: Any, names: str = "[!.]*.json") -> None:
    """Refuses a directory that holds a run of another method, on any task."""
    for path in sorted((out / "runs").glob(names)):
        with storage.reading_document(path, "benchmark-run", FORMAT_VERSION) as run:
            check_same_method(run, method, algorithm)
    if (out / "benchmark.json").exists():
        with storage.reading_document(out / "benchmark.json", "benchmark", FORMAT_VERSION) as summary:
            if summary["algorithm"] != method["algorithm"] and not any((out / "runs").glob("*.json")):
                check_same_method(summary, method, algorithm)


def _read_run(out: Path, task: Task, seed: int) -> Fields:
    with storage.reading_document(_path(out, "runs", task.name, seed), "benchmark-run", FORMAT_VERSION) as run:
        for key, value in _identity(task, seed).items():
            if run[key] != value:
                raise InputError(f"its {key} is {run[key]!r}, not {value!r}; choose another directory")
        if run.get("steps_taken") is not None:
            limits.whole_number("steps_taken", run["steps_taken"], 0)
        task.check(run)
        task.check_proof(run, _path(out, "sequences", task.name, seed))
        return run


def _summary(task: Task, runs: list[Fields]) -> Fields:
    scores, fields = [run["score"] for run in runs], task.summary(runs[0])
    if any("steps_taken" in run for run in runs):  # the first release did not record them
        fields["steps_taken"] = [run.get("steps_taken") for run in runs]
    if any(run.get("one_draw") for run in runs):
        fields["one_draw"] = True
    if notes := [run["note"] for run in runs if "note" in run]:
        fields["note"] = notes[0]
    mean = None if None in scores else statistics.fmean(scores)
    return fields | {"raw_scores": [run["raw_score"] for run in runs], "scores": scores, "mean": mean}


def _on_this_machine(arguments: list[tuple[Any, ...]], workers: int) -> Iterator[_Finished]:
    if workers == 1:  # in this process, so the algorithm need not be picklable
        yield from (_run_one(*job) for job in arguments)
        return
    with advising_one_job(_LOST, BrokenExecutor), Workers(workers, return_as="generator_unordered") as processes:
        yield from processes.results(portable(_run_one, *job) for job in arguments)


def _on_cluster(arguments: list[tuple[Any, ...]], address: str) -> Iterator[_Finished]:
    require_extra("ray", "ray")
    import ray

    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        connection = ray.init(address=address, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"cannot connect to the Ray cluster at {address}: {error}") from None
    if signal.getsignal(signal.SIGTERM) != on_sigterm:  # Ray puts its own handler in the place of any other
        signal.signal(signal.SIGTERM, on_sigterm)
    with connection, advising_one_job(_LOST, ray.exceptions.WorkerCrashedError):
        waiting = [ray.remote(lambda call: call()).remote(portable(_run_one, *job)) for job in arguments]
        while waiting:
            finished, waiting = ray.wait(waiting)
            try:
                yield unpacked(ray.get(finished[0]))
            except ray.exceptions.RayTaskError as error:
                if isinstance(error.cause, InputError):
                    raise error.cause from error
                raise


def _run_one(algorithm: Any, method: Fields, task: Task, seed: int) -> _Finished:
    # A user's function may train in threads of its own, which would wait for the lock for ever.
    turn = ONE_RUN_AT_A_TIME if algorithm is None or is_sb3_class(algorithm) else contextlib.nullcontext()
    try:
        with turn, isolated():
            note = task.why_unavailable()
            for seed_globally in (random.seed, np.random.seed, torch.manual_seed):  # a worker may have run other seeds
                seed_globally(seed)
            player, steps_taken = (None, None) if note else trained(algorithm, task, seed)
            stop_if_terminated()  # an attack inside the method may have been cut short, and must not count as a run
            is_adversary = player is not None and task.role == "adversary"
            player, drew = task.played_once(player) if is_adversary else (player, False)
            figures, sequence = task.scored(player)
    except LearnerFailed as failure:
        place_of(failure)  # noted now, since a failure that leaves a worker loses its cause
        raise
    figures |= {"one_draw": True} if drew else {}
    task.check(figures)
    fields = method | _identity(task, seed) | {"steps_taken": steps_taken} | figures | ({"note": note} if note else {})
    run = storage.stamped("benchmark-run", FORMAT_VERSION, fields)
    return run, None if sequence is None else sequence.to_dict()
