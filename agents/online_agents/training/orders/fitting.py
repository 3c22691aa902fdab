"""The shipped order adversary, fitted to one model and one data set."""

from dataclasses import replace

import numpy as np

from online_agents import store
from online_agents.agent import Agent
from online_agents.training.adversaries.against_learner import AdversaryMethod, learner_to_face
from online_agents.training.orders.evolution import NETWORK, OBSERVATION, EvolvingTrainee
from online_agents.training.orders.tasks import best_greedy_score
from online_agents.training.settings import Settings
from online_games import OrderGame, play
from online_games.interface.games import UNLIMITED, Grade, working

SHIPPED = "order-generalist"
_TRIES, _NOISE, _ROUNDS_BETWEEN_MEASUREMENTS = 8, 0.08, 3
_WORK, _FEWEST_PASSES, _MOST_PASSES = 80_000_000, 8, 2000


class OrderFitting(AdversaryMethod):
    """Tries several small changes to the weights, and keeps the best unless it does worse than no change."""

    name = "order-fitting"
    trainee: EvolvingTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "OrderFitting | None":
        if not isinstance(settings.game, OrderGame) or settings.role != "adversary":
            return None
        is_wanted = settings.network in (None, NETWORK) and settings.observation in (None, OBSERVATION)
        return cls(settings.game, settings) if is_wanted else None

    def __init__(self, game: OrderGame, settings: Settings) -> None:
        self._order = game = game.in_expectation()
        self.trainee = EvolvingTrainee(game, settings.seed)
        self._face(game, learner := learner_to_face(game, settings), settings)
        self.trainee.module.load_state_dict(store.load_agent(store.SHIPPED / SHIPPED).weights)
        with working("one pass", UNLIMITED, game.value_bounds) as work:
            shipped = play(game, learner, self.trainee.frozen()).score
        cost = work.spent + game.horizon * (30 + game.n_slots / 5)
        self.default_steps = game.horizon * int(np.clip(_WORK / cost, _FEWEST_PASSES, _MOST_PASSES))
        self._references = {}
        if not self.optimum.of_random_learner:
            self._references = {"the shipped agent": shipped, "greedy": best_greedy_score(game, learner)}
        self._score: float | None = None

    def advance(self, most_steps: int) -> None:
        trainee = self.trainee
        for _ in range(_ROUNDS_BETWEEN_MEASUREMENTS):
            if trainee.steps < most_steps:
                changes = trainee.noise(_TRIES)
                changes *= _NOISE * changes[:, :1].exp()  # so that the changes are of many sizes
                if self._score is None or self.optimum.of_random_learner:  # a random learner's score is one sample
                    changes[-1], self._score = 0, -np.inf
                scores = trainee.scores(self._order, self._learner, changes)
                if scores.max() >= self._score:
                    trainee.move(changes[int(scores.argmax())])
                    self._score = float(scores.max())
                trainee.steps += _TRIES * self._order.horizon

    def quick_grade(self, agent: Agent) -> Grade:
        grade = super().quick_grade(agent)
        return replace(grade, beside={**self._references, **grade.beside})
