"""The adversary's env when it asks its opponent about every point."""

from collections.abc import Iterator

import gymnasium

from env_speed import ENVS, VECTOR_STEPS, stepper
from measure import Row, in_turns, isolated


def _times() -> list[float]:
    settings = {"hypotheses": "conjunctions:5", "horizon": 181, "opponent": "perceptron", "observation": "opponent"}
    ours = gymnasium.make_vec("OnlineGames/ClassificationAdversary-v0", ENVS, **settings)
    cartpole = gymnasium.make_vec("CartPole-v1", ENVS, "vector_entry_point")
    return in_turns(stepper(ours, VECTOR_STEPS), stepper(cartpole, VECTOR_STEPS))


def opponent_observation() -> Iterator[Row]:
    yield ['1024 native envs, observation="opponent"', "M steps/s", "× Gymnasium's CartPole", "peak MB"]
    (ours, cartpole), peak = isolated(_times)
    yield ["perceptron on conjunctions:5", f"{ENVS * VECTOR_STEPS / ours / 1e6:.1f}", f"{cartpole / ours:.2f}", peak]
