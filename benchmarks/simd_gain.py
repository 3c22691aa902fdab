"""What each piece of hand-written vector code gains, over a plain Numba loop in its place."""

import os
import tempfile
from collections.abc import Iterator
from unittest import mock

import gymnasium
import numba
import numpy as np

import online_games as og
from measure import Row, cpu_seconds, isolated
from online_games.core.numeric import simd
from online_games.core.numeric.compiling import popcount
from online_games.core.numeric.simd import BLOCK, SOLVER_BLOCK

plain = numba.njit(error_model="numpy", _nrt=False, forceinline=True)


@plain
def votes_for(point, spaces, start, blocks, first, n_words):
    votes = 0
    for word in range(n_words):
        votes += popcount(spaces.flat[start + word] & blocks.flat[first + word * BLOCK + point])
    return votes


@plain
def write_votes(out, at, spaces, start, blocks, first, n_words):
    for point in range(BLOCK):
        out.flat[at + point] = votes_for(point, spaces, start, blocks, first, n_words)


@plain
def write_shares(out, at, size, spaces, start, blocks, first, n_words):
    for point in range(BLOCK):
        out.flat[at + point] = np.float32(votes_for(point, spaces, start, blocks, first, n_words)) / size


@plain
def write_masks(out, at, spaces, start, blocks, first, n_words):
    for point in range(BLOCK):
        ones = zeros = np.uint64(0)
        for word in range(n_words):
            members, column = spaces.flat[start + word], blocks.flat[first + word * BLOCK + point]
            ones, zeros = ones | members & column, zeros | members & ~column
        out.flat[at + 2 * point], out.flat[at + 2 * point + 1] = (ones != 0) & (zeros != 0), 1


@plain
def add_rows(votes, point, table, width, rows, length):
    block = votes[point : point + SOLVER_BLOCK]
    for entry in range(length):
        row = table[rows[entry], point : point + SOLVER_BLOCK]
        for place in range(SOLVER_BLOCK):
            block[place] += row[place]


@plain
def add_words(votes, point, by_word, width, places, members, length):
    block = votes[point : point + SOLVER_BLOCK]
    for entry in range(length):
        row, word = by_word[places[entry], point : point + SOLVER_BLOCK], members[entry]
        for place in range(SOLVER_BLOCK):
            block[place] += popcount(row[place] & word)


def env_steps(seat: str, opponent: str, steps: int) -> float:
    env = gymnasium.make_vec(f"OnlineGames/Classification{seat}-v0", 1024, opponent=opponent)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions, total = env.action_space.sample(), 0.0
    for step in range(steps):
        seen, *_, info = env.step(actions)
        if step < 3:
            total += float(seen.sum() + np.sum(info.get("action_mask", 0)))
    return total


# Each loop, the work that it is timed in, a small input that compiles it, and the input that is timed.
CASES = {
    "write_votes": (env_steps, ("Learner", "greedy", 3), ("Learner", "greedy", 20_000)),
    "write_shares": (env_steps, ("Learner", "mixture", 3), ("Learner", "mixture", 20_000)),
    "write_masks": (env_steps, ("Adversary", "soa", 3), ("Adversary", "soa", 20_000)),
    "add_rows": (og.littlestone_dimension, ("random:256,64,0.1",), ("random:4096,128,0.1",)),
    "add_words": (og.littlestone_dimension, ("intervals:30",), ("intervals:110",)),
}


def timed(name: str, is_plain: bool) -> tuple[float, float]:
    work, small, large = CASES[name]
    if is_plain:
        setattr(simd, name, globals()[name])
    return work(*small), cpu_seconds(lambda: work(*large))


def in_a_new_cache(name: str, is_plain: bool) -> tuple[float, float]:
    """Cached code would hold the other version of the loop."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        return isolated(timed, name, is_plain)[0]


def simd_gain() -> Iterator[Row]:
    yield ["Loop", "Timed in", "Time with a plain loop, over ours"]
    for name, (work, _, large) in CASES.items():
        (result, ours), (same, theirs) = in_a_new_cache(name, False), in_a_new_cache(name, True)
        assert result == same, name
        yield [f"`{name}`", f"{work.__name__}{large}", f"{theirs / ours:.2f}"]
