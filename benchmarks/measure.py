"""Timing, and the peak memory of a fresh process."""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

Row = list[str]


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cpu_seconds(work: Callable[[], Any]) -> float:
    """Other programs disturb this less than `seconds`. It suits work that is done in this process, on one thread."""
    began = time.process_time()
    work()
    return time.process_time() - began


def in_turns(
    *works: Callable[[], Any], turns: int = 9, timed: Callable[[Callable[[], Any]], float] = cpu_seconds
) -> list[float]:
    """The median time of each. They take turns, so that a busy moment slows them alike; the first turn warms up."""
    times = [[timed(work) for work in works] for _ in range(turns + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _with_peak(work: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    return work(*arguments), f"{peak_megabytes():.0f}"


def isolated(work: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    """The result, and the peak MB, of a call in a process of its own, where every solver's cache is empty."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()
