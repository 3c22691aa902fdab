"""Nothing of ours changes the caller's generators or torch's settings, or depends on them."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C

import online_games as og
from online_agents import load_agent, run_benchmark, train

GAME = og.ExpertsGame(2, 3)


def states():
    return (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
        torch.get_rng_state().tolist(),
    )


@pytest.mark.parametrize(
    "work",
    [
        lambda out: train(GAME, "learner", steps=1, out=out),
        lambda out: run_benchmark(A2C, out=out, tasks=["attack-noisy"], seeds=1, steps=1, jobs=1),
        lambda out: [load_agent(name) for name in ("generalist", "intervals-learner")],
    ],
)
def test_the_generators_are_left_alone(work, tmp_path):
    random.random(), np.random.rand(), torch.rand(1)  # away from any state that a seed gives
    before = states()
    work(tmp_path)
    assert states() == before


def results(_=None):
    return train(GAME, "learner", steps=1).curve, og.worst_case(GAME, "trained:experts-learner").score


def test_torchs_default_dtype_and_other_threads_change_nothing():
    expected = results()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(results, range(2))) == [expected] * 2
    torch.set_default_dtype(torch.float64)
    try:
        assert results() == expected
        assert torch.get_default_dtype() is torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
