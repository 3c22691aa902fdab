"""The adversary's env when it asks its opponent about every point."""

import itertools
from collections.abc import Iterator
from typing import Any

import gymnasium

import online_games as og
from env_speed import ENVS, VECTOR_STEPS, stepper
from measure import Row, in_turns, isolated

_ADVERSARY, _MODEL_STEPS = "OnlineGames/ClassificationAdversary-v0", 50


def _times() -> list[float]:
    settings = {"hypotheses": "conjunctions:5", "horizon": 181, "opponent": "perceptron", "observation": "opponent"}
    ours = gymnasium.make_vec(_ADVERSARY, ENVS, **settings)
    cartpole = gymnasium.make_vec("CartPole-v1", ENVS, "vector_entry_point")
    return in_turns(stepper(ours, VECTOR_STEPS), stepper(cartpole, VECTOR_STEPS))


def opponent_observation() -> Iterator[Row]:
    yield ['1024 native envs, observation="opponent"', "M steps/s", "× Gymnasium's CartPole", "peak MB"]
    (ours, cartpole), peak = isolated(_times)
    yield ["perceptron on conjunctions:5", f"{ENVS * VECTOR_STEPS / ours / 1e6:.1f}", f"{cartpole / ours:.2f}", peak]


class _Network:
    """A user's torch model, whose states never recur."""

    def __init__(self) -> None:
        import torch

        torch.manual_seed(0)
        self.layers = torch.nn.Sequential(torch.nn.Linear(4, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
        self.optimizer = torch.optim.Adam(self.layers.parameters(), 0.05)

    def _logit(self, x: dict[str, float]) -> Any:
        return self.layers(self.layers[0].bias.new_tensor(list(x.values())))[0]

    def predict_one(self, x: dict[str, float]) -> bool:
        return bool(self._logit(x) > 0)

    def learn_one(self, x: dict[str, float], y: bool) -> None:
        self.optimizer.zero_grad()
        (self._logit(x) * (1 - 2 * y)).exp().log1p().backward()
        self.optimizer.step()


def _model_times(observation: str, first_round: int) -> list[float]:
    game = og.ClassificationGame("conjunctions:4", first_round + 10 * _MODEL_STEPS + 1)
    points = [dict(zip(game.feature_names, row, strict=True)) for row in game.hypotheses.features.tolist()]
    env = gymnasium.make(_ADVERSARY, opponent=_Network, observation=observation, **game.settings())
    model, actions = _Network(), itertools.cycle(range(2 * len(points)))
    env.reset(seed=0)

    def ours(steps: int = _MODEL_STEPS) -> None:
        for action in itertools.islice(actions, steps):
            env.step(action)

    def plain() -> None:
        for action in itertools.islice(actions, _MODEL_STEPS):
            for x in [*(points if observation == "opponent" else ()), points[action // 2]]:
                model.predict_one(x)
            model.learn_one(x, action == 1)

    ours(first_round)
    return in_turns(ours, plain)


def live_models() -> Iterator[Row]:
    yield ["One env against a torch model", "From round", "µs a step", "× a plain loop with the same questions"]
    for observation, first_round in itertools.product(("basic", "opponent"), (0, 2000)):
        ours, plain = isolated(_model_times, observation, first_round)[0]
        yield [
            f'`observation="{observation}"`',
            str(first_round),
            f"{1e6 * ours / _MODEL_STEPS:.0f}",
            f"{ours / plain:.2f}",
        ]
