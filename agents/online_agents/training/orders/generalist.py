"""The order adversary, trained by evolution strategies on another learner and other data in each episode.

The learners are our own batched copies of River's. They match those down to the first rounds and the ties, because the
network learns to lean on any difference.
"""

import math
from functools import cache

import numpy as np
import torch

from online_agents.agent import Agent
from online_agents.training.method import GeneralistMethod
from online_agents.training.orders.evolution import EvolvingTrainee
from online_agents.training.orders.tasks import MOST_ROWS, best_greedy_score, random_task
from online_agents.training.settings import Settings
from online_games import Learner, OrderGame, play
from online_games.interface.games import Grade, require_extra

_PAIRS, _NOISE, _RATE = 24, 0.25, 0.03
_MEASUREMENTS, _HELD_OUT_TASKS = 6, 30
_VALIDATION_SEED, _TEST_SEED = 0, 1


class OrderGeneralist(GeneralistMethod):
    """Scores an adversary by the geometric mean of the mistakes that it forces over the best greedy rule's."""

    name, opponent, default_steps = "order-generalist", "many learners", 15_000_000
    measure_is_rough = True
    optimum = Grade(1, MOST_ROWS, "the best greedy rule, and the number of rows")
    trainee: EvolvingTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "OrderGeneralist | None":
        return cls(settings.seed) if settings.role == cls.name else None

    def __init__(self, seed: int) -> None:
        for library in ("river", "sklearn"):
            require_extra("data", library)
        # The weights fit any data, so the agent is stored as a player of a tiny game.
        self.trainee, self._seed = EvolvingTrainee(OrderGame("blobs:4,features=1"), seed), seed
        self._untrained = self.trainee.frozen()

    def advance(self, most_steps: int) -> None:
        trainee = self.trainee
        until, rng = trainee.steps + most_steps / _MEASUREMENTS, np.random.default_rng([self._seed, trainee.steps, 1])
        while trainee.steps < min(until, most_steps):
            (game, learner), noise = random_task(rng), trainee.noise(_PAIRS)
            noise = torch.cat([noise, -noise])
            rate = _RATE * min(1, 2 * (1 - trainee.steps / most_steps))
            trainee.climb(noise, trainee.scores(game, learner, _NOISE * noise), rate)
            trainee.steps += len(noise) * game.horizon

    def measure(self, agent: Agent) -> float:
        return _over_greedy(agent, _VALIDATION_SEED)

    def grade(self, agent: Agent) -> Grade:
        score, untrained = (_over_greedy(each, _TEST_SEED) for each in (agent, self._untrained))
        method = "times the best greedy rule, on held-out tasks like those of training"
        return Grade(score, score, method, beside={"untrained network": untrained})


def _over_greedy(agent: Agent, seed: int) -> float:
    ratios = [max(play(game, learner, agent).score, 1) / greedy for game, learner, greedy in _held_out(seed)]
    return math.exp(np.log(ratios).mean())


@cache
def _held_out(seed: int) -> list[tuple[OrderGame, Learner, float]]:
    rng = np.random.default_rng(seed)
    tasks = [random_task(rng) for _ in range(_HELD_OUT_TASKS)]
    return [(game, learner, max(best_greedy_score(game, learner), 1)) for game, learner in tasks]
