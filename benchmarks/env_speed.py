"""Steps per second against CartPole, the env's share of PPO's time, and the time to import."""

import functools
import itertools
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

import online_games as og
from measure import Row, cpu_seconds, in_turns, isolated, seconds

IDS = [name for name in gymnasium.registry if name.startswith("OnlineGames/")]
ENVS, VECTOR_STEPS, SINGLE_STEPS = 1024, 546, 6000  # 546 is whole episodes of 12 or 20 rounds and their resets
POOL_STEPS = 221  # whole episodes of 12 or 16 rounds


def stepper(env: Any, steps: int) -> Callable[[], None]:
    """Random actions, drawn beforehand. Resets are part of the time."""
    env.reset(seed=0)
    env.action_space.seed(0)
    actions, is_single = [env.action_space.sample() for _ in range(steps)], isinstance(env, gymnasium.Env)

    def run() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if is_single and (terminated or truncated):
                env.reset()

    return run


def _envpool_stepper() -> Callable[[], None]:
    import envpool

    warnings.filterwarnings("ignore", ".*precision lowered")  # EnvPool's own spaces
    env = envpool.make("CartPole-v1", env_type="gymnasium", num_envs=ENVS)
    env.reset()
    actions = np.random.default_rng(0).integers(2, size=(VECTOR_STEPS, ENVS), dtype=np.int32)

    def run() -> None:
        for action in actions:
            env.step(action)

    return run


def _vector_times(name: str) -> list[float]:
    envs = gymnasium.make_vec(name, ENVS), gymnasium.make_vec("CartPole-v1", ENVS, "vector_entry_point")
    return [
        *in_turns(*(stepper(env, VECTOR_STEPS) for env in envs)),
        *in_turns(_envpool_stepper(), turns=3, timed=seconds),
    ]


def vector_envs() -> Iterator[Row]:
    yield ["1024 native envs", "M steps/s", "× Gymnasium's CartPole", "× EnvPool's CartPole", "peak MB"]
    for name in IDS:
        (ours, cartpole, envpool), peak = isolated(_vector_times, name)
        yield [name, f"{ENVS * VECTOR_STEPS / ours / 1e6:.1f}", f"{cartpole / ours:.2f}", f"{envpool / ours:.1f}", peak]


def _pool_times(name: str, rows: int, points: int) -> list[float]:
    rng = np.random.default_rng(0)
    classes = [og.hypothesis_class(rng.random((rows, points)) < 0.3) for _ in range(1000)]
    envs = gymnasium.make_vec(name, ENVS, hypotheses=classes[0]), gymnasium.make_vec(name, ENVS, classes=classes)
    return in_turns(*(stepper(env, POOL_STEPS) for env in envs), turns=1)


def many_classes() -> Iterator[Row]:
    yield ["1024 native envs, 1000 classes", "hypotheses × points", "k steps/s", "× the time of one class", "peak MB"]
    for name, (rows, points) in itertools.product(IDS[:2], [(64, 12), (256, 32)]):
        (one, many), peak = isolated(_pool_times, name, rows, points)
        yield [name, f"{rows} × {points}", f"{ENVS * POOL_STEPS / many / 1e3:.0f}", f"{many / one:.0f}", peak]


def _first_steps_time(opponent: str) -> float:
    stepper(
        gymnasium.make_vec(IDS[1], ENVS, hypotheses="intervals:30", opponent=opponent), 20
    )()  # loads the compiled code
    return cpu_seconds(stepper(gymnasium.make_vec(IDS[1], ENVS, hypotheses="intervals:64", opponent=opponent), 100))


def cold_soa() -> Iterator[Row]:
    yield ["1024 native envs, first 100 steps", "s against SOA", "s against Halving", "SOA over Halving", "peak MB"]
    runs = [[isolated(_first_steps_time, opponent) for opponent in ("soa", "halving")] for _ in range(3)]
    soa, halving = (statistics.median(taken for taken, _ in column) for column in zip(*runs, strict=True))
    yield [f"{IDS[1]} on intervals:64", f"{soa:.3f}", f"{halving:.3f}", f"{soa / halving:.1f}", runs[0][0][1]]


def _single_times(name: str) -> list[float]:
    return in_turns(*(stepper(gymnasium.make(env), SINGLE_STEPS) for env in (name, "CartPole-v1")))


def single_envs() -> Iterator[Row]:
    yield ["one env from gymnasium.make", "k steps/s", "× CartPole", "peak MB"]
    for name in IDS:
        (ours, cartpole), peak = isolated(_single_times, name)
        yield [name, f"{SINGLE_STEPS / ours / 1e3:.0f}", f"{cartpole / ours:.2f}", peak]


def _ppo_times(name: str) -> list[tuple[float, float]]:
    """(in the env, in all) for the native VecEnv and for DummyVecEnv."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper

    from online_agents import make_vec_env

    class Timed(VecEnvWrapper):
        spent = 0.0

        def reset(self) -> Any:
            return self.venv.reset()

        def step_wait(self) -> Any:
            began = time.perf_counter()
            result = self.venv.step_wait()
            self.spent += time.perf_counter() - began
            return result

    torch.set_num_threads(1)
    times = []
    for env in map(Timed, (make_vec_env(name, 64), DummyVecEnv([lambda: gymnasium.make(name)] * 64))):
        model = PPO("MlpPolicy", env, n_steps=20, batch_size=256, n_epochs=4, gamma=1, seed=0).learn(2560)
        env.spent = 0.0
        total = seconds(functools.partial(model.learn, 50_000))
        times.append((env.spent, total))
    return times


def ppo() -> Iterator[Row]:
    yield ["PPO, 64 envs", "env's share, native", "env's share, DummyVecEnv", "× DummyVecEnv's speed", "peak MB"]
    for name in IDS:
        ((native, native_total), (dummy, dummy_total)), peak = isolated(_ppo_times, name)
        yield [
            name,
            f"{native / native_total:.1%}",
            f"{dummy / dummy_total:.1%}",
            f"{dummy_total / native_total:.2f}",
            peak,
        ]


def imports() -> Iterator[Row]:
    yield ["in a fresh interpreter", "s", "× import gymnasium"]
    commands = ([sys.executable, "-c", f"import {module}"] for module in ("online_games", "gymnasium"))
    ours, theirs = in_turns(
        *(functools.partial(subprocess.run, command, check=True) for command in commands), timed=seconds
    )
    yield ["import online_games", f"{ours:.2f}", f"{ours / theirs:.2f}"]
