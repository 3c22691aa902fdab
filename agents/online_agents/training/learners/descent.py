"""Training a learner of a small game of chance, by gradient descent on its exact worst case."""

import numpy as np
import torch
from torch import Tensor

from online_agents.agent import Agent
from online_agents.networks.policies import new_policy
from online_agents.training.loop import scheduled
from online_agents.training.method import Method, Trainee
from online_agents.training.settings import Settings
from online_games import BudgetExceeded, Game, InputError, make_player
from online_games.interface.games import Grade
from online_games.interface.search import game_value, grade_learner, observed_levels
from online_games.interface.spaces import Encoding

_GRAPH_BUDGET = 3_000_000
_UPDATES, _UPDATES_PER_MEASURE, _MOST_STEPS = 3000, 100, 20_000_000
_RATES, _TEMPERATURES = (5e-3, 2e-4), (0.1, 0.001)  # the first value and the last, joined geometrically
_FORBIDDEN = -1e6  # the value of a move that the rules forbid; -inf would give gradients of NaN


class WorstCaseDescent(Method):
    """The worst case is backed up over every move and every draw, with a soft maximum that hardens as the run goes.

    With every move and draw listed, it is a differentiable function of the learner's probabilities. The grade is that
    of the exact search, over 0/1 losses with experts.
    """

    name, opponent = "worst-case-descent", "the exact best response"

    @classmethod
    def for_settings(cls, settings: Settings) -> "WorstCaseDescent | None":
        game, serves = settings.game, settings.role == "learner" and settings.opponent is None
        return cls(game, settings) if serves and game is not None and game.has_chance else None

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game, network = game, settings.network or "softmax"
        encoding = Encoding(game, "learner", settings.observation or ("sequence" if game.hides_feedback else None))
        try:
            levels, seen = observed_levels(encoding, _GRAPH_BUDGET)
        except BudgetExceeded:
            raise InputError(
                f"this game ({game}) is too large for a learner to be trained against its exact worst case. Use fewer "
                "rounds, or name an opponent to train against"
            ) from None
        distinct, numbers = np.unique(np.concatenate(seen), axis=0, return_inverse=True)
        rows = torch.tensor(numbers.ravel()).split(list(map(len, seen)))
        self._observations = torch.tensor(distinct)
        self._levels = [
            (torch.tensor(children).long(), torch.tensor(gains).float(), torch.tensor(chances.any(axis=2)), each)
            for (children, gains, chances), each in zip(levels, rows, strict=True)
        ]
        torch.manual_seed(settings.seed)
        self._policy = new_policy(network, encoding)
        self.trainee = Trainee(encoding, network, self._policy, self._policy.optimizer)
        self.optimum, self.default_steps = game_value(game, settings.budget), min(_UPDATES * len(distinct), _MOST_STEPS)

    def advance(self, most_steps: int) -> None:
        trainee = self.trainee
        for _ in range(_UPDATES_PER_MEASURE):
            if trainee.steps >= most_steps:
                return
            rate, temperature = (scheduled(each, trainee.steps / most_steps) for each in (_RATES, _TEMPERATURES))
            trainee.optimizer.param_groups[0]["lr"] = rate
            trainee.optimizer.zero_grad()
            self._soft_worst_case(temperature).backward()
            trainee.optimizer.step()
            trainee.steps += len(self._observations)

    def measure(self, agent: Agent) -> float:
        return self.grade(agent).lower

    def grade(self, agent: Agent) -> Grade:
        return grade_learner(self._game, make_player(agent, self._game, "learner"))

    def _soft_worst_case(self, temperature: float) -> Tensor:
        """The recursion of the exact search. An oblivious adversary keeps every plan until the first round."""
        weights = self._policy.action_net(self._policy.mlp_extractor.forward_actor(self._observations))
        weights = torch.cat([1 - weights, weights], dim=1) if weights.shape[1] == 1 else weights
        values = torch.zeros(1, 1)
        for children, gains, is_legal, rows in reversed(self._levels):
            chances = weights[rows].view(len(gains), -1, weights.shape[1])  # [nodes, instances, draws]
            chances = chances.repeat_interleave(gains.shape[1] // chances.shape[1], dim=1)
            totals = (chances[..., None] * (gains[..., None] + values[children])).sum(dim=2)
            values = totals.where(is_legal[..., None], _FORBIDDEN).flatten(1)
            if not self._game.oblivious:
                values = temperature * (values / temperature).logsumexp(dim=1, keepdim=True)
        return temperature * (values[0] / temperature).logsumexp(dim=0)
