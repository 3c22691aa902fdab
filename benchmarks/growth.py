"""How time and memory grow with the game, and with the length of a run."""

import tracemalloc
from collections.abc import Iterator
from typing import Any

import gymnasium

from env_speed import ENVS, IDS, stepper
from measure import Row, in_turns, isolated, peak_megabytes

_STEPS = 250
_LARGER = {
    "Classification": {
        "10× rows, 3.3× points": {"hypotheses": "intervals:36", "horizon": 12},
        "10× horizon": {"horizon": 120},
    },
    "Experts": {"10× experts": {"n_experts": 40}, "10× horizon": {"horizon": 200}},
    "Order": {"10× rows": {"data": "blobs:400"}},
}


def _traced_bytes(name: str, settings: dict[str, Any]) -> int:
    tracemalloc.start()
    env = gymnasium.make_vec(name, ENVS, **settings)
    env.reset(seed=0)
    for _ in range(_STEPS):
        env.step(env.action_space.sample())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _ratios(name: str, first: dict[str, Any], second: dict[str, Any]) -> tuple[float, float]:
    times = in_turns(*(stepper(gymnasium.make_vec(name, ENVS, **each), _STEPS) for each in (first, second)), turns=5)
    return times[1] / times[0], _traced_bytes(name, second) / _traced_bytes(name, first)


def larger_games() -> Iterator[Row]:
    yield ["1024 native envs", "change", "× time a step", "× memory of the batch", "peak MB"]
    cases = [
        (name, change, {}, settings)
        for name in IDS
        for change, settings in _LARGER[next((game for game in _LARGER if game in name), "Classification")].items()
    ]
    cases.append((IDS[1], "SOA in place of Halving", {"opponent": "halving"}, {"opponent": "soa"}))
    for name, change, *settings in cases:
        (time, memory), peak = isolated(_ratios, name, *settings)
        yield [name, change, f"{time:.1f}", f"{memory:.1f}", peak]


def _peaks(name: str) -> list[float]:
    env, peaks = gymnasium.make_vec(name, 100), []
    env.reset(seed=0)
    for calls in (10_000, 90_000):
        for _ in range(calls):
            env.step(env.action_space.sample())
        peaks.append(peak_megabytes())
    return peaks


def long_runs() -> Iterator[Row]:
    yield ["100 native envs", "peak MB after 1M steps", "after 10M steps", "×"]
    for name in IDS:
        (early, late), _ = isolated(_peaks, name)
        yield [name, f"{early:.0f}", f"{late:.0f}", f"{late / early:.2f}"]
