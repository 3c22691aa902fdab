"""The Littlestone solver against a pruned search in plain Python, and the worst case of a network."""

import functools
import math
import time
from collections.abc import Iterator

import gymnasium
import numpy as np

import online_games as og
from measure import Row, isolated, seconds

TABLES = ("intervals:110", "random:16384,64,0.25", "random:4096,128,0.1", "intervals:158")
PEER_SECONDS = 25


def pruned_search(table: np.ndarray, deadline: float) -> int:
    """Asks "is Ldim at least d?" on integer bitsets: even splits first, none with a side under 2^(d-1) rows."""
    columns = [int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little") for column in table.T]

    @functools.cache
    def at_least(rows: int, depth: int) -> bool:
        size = rows.bit_count()
        if depth <= 1:
            return size > depth
        if time.perf_counter() > deadline:
            raise TimeoutError
        counts = (((rows & column).bit_count(), column) for column in columns)
        splits = sorted(((min(ones, size - ones), ones, column) for ones, column in counts), key=lambda s: -s[0])
        for smaller, ones, column in splits:
            if smaller < 2 ** (depth - 1):
                break
            small = rows & column if ones == smaller else rows & ~column
            if at_least(small, depth - 1) and at_least(rows ^ small, depth - 1):
                return True
        return False

    depth = 0
    while at_least(2 ** len(table) - 1, depth + 1):
        depth += 1
    return depth


def _timed_dimension(spec: str, by_peer: bool) -> tuple[float | None, float]:
    table = np.array(og.hypothesis_class(spec).table)  # bare, so that the family's name cannot help
    if not by_peer:
        og.littlestone_dimension("intervals:9")  # loads the compiled code
    began = time.perf_counter()
    try:
        dimension = pruned_search(table, began + PEER_SECONDS) if by_peer else og.littlestone_dimension(table)
    except TimeoutError:
        dimension = None
    return dimension, time.perf_counter() - began


def littlestone() -> Iterator[Row]:
    yield ["Ldim of a bare table", "Ldim", "s", "peer's s", "× faster", "peak MB", "peer's peak MB"]
    for spec in TABLES:
        (dimension, ours), peak = isolated(_timed_dimension, spec, False)
        (peer_dimension, theirs), peer_peak = isolated(_timed_dimension, spec, True)
        if peer_dimension not in (None, dimension):
            raise AssertionError(f"{spec}: the solver says {dimension} and its peer {peer_dimension}")
        over = "> " * (peer_dimension is None)
        yield [
            spec,
            str(dimension),
            f"{ours:.2f}",
            f"{over}{theirs:.1f}",
            f"{over}{math.floor(theirs / ours)}",
            peak,
            peer_peak,
        ]


def _worst_case_times(name: str) -> tuple[float, float]:
    import torch
    from stable_baselines3 import PPO

    torch.set_num_threads(1)
    env = gymnasium.make(name)
    game, model = env.unwrapped.game, PPO("MlpPolicy", env, seed=0)
    og.worst_case(game.replace(horizon=2), "mwu")  # loads the compiled code
    baseline = "mwu" if game.kind == "experts" else "halving"
    return seconds(lambda: og.worst_case(game, model)), seconds(lambda: og.worst_case(game, baseline))


def worst_cases() -> Iterator[Row]:
    yield ["worst_case of SB3's MlpPolicy", "s", "× the time for Halving or MWU", "peak MB"]
    for name in ("OnlineGames/ClassificationLearner-v0", "OnlineGames/ExpertsLearner-v0"):
        (network, baseline), peak = isolated(_worst_case_times, name)
        yield [name, f"{network:.2f}", f"{network / baseline:.1f}", peak]
