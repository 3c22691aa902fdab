"""Training a conservative learner on one class, from the positions to which its own mistakes lead."""

import dataclasses

import numpy as np

from online_agents.agent import Agent
from online_agents.training.learners.counterexamples import CounterexampleSearch
from online_agents.training.learners.solver_labels import ImitationTrainee
from online_agents.training.method import Method
from online_agents.training.settings import Settings
from online_games import BudgetExceeded, make_player
from online_games.interface.classification import FiniteGame
from online_games.interface.games import Grade
from online_games.interface.search import game_value, grade_learner, worst_case_of
from online_games.interface.spaces import Encoding

_NETWORK_FOR = {"sides": "sides", "history": "mistake-attention"}
_MEASURE_BUDGET = 4_000_000
_UPDATES, _LEARNING_RATE = 200, 3e-3


class ImitationTraining(Method):
    """The search and the fit are those of `harden`, on one of our own networks.

    They alternate until the worst case is proved to be Ldim. The learner is conservative so that its exact worst case
    can be found on large classes. Where that is past the budget, the learning curve shows an upper bound.
    """

    name, opponent, default_steps = "taught", "search over mistakes", 400_000
    trainee: ImitationTrainee

    @classmethod
    def for_settings(cls, settings: Settings) -> "ImitationTraining | None":
        game = settings.game
        if settings.role != "learner" or settings.opponent is not None:
            return None
        if not (isinstance(game, FiniteGame) and game.is_littlestone_game):
            return None
        for observation, network in _NETWORK_FOR.items():
            if settings.observation in (None, observation) and settings.network in (None, network):
                return cls(game, settings, observation, network)
        return None

    def __init__(self, game: FiniteGame, settings: Settings, observation: str, network: str) -> None:
        self._game, self._budget, rng = game, settings.budget, np.random.default_rng(settings.seed)
        self.trainee = ImitationTrainee.of_network(Encoding(game, "learner", observation), network, settings.seed)
        self.optimum = game_value(game, settings.budget)
        self._untrained = self.trainee.frozen()
        self._search = CounterexampleSearch(self.trainee, round(self.optimum.lower), True, rng)

    def advance(self, most_steps: int) -> None:
        self._search.unsafe_share(make_player(self.snapshot(), self._game, "learner"))
        self.trainee.fit_hardest(_UPDATES, _LEARNING_RATE * 0.2 ** min(1, self.trainee.steps / most_steps))

    def measure(self, agent: Agent) -> float:
        """The upper bound on the worst case, so that only a proof ends the training."""
        return self.quick_grade(agent).upper

    def replaces(self, measure: float, best: float) -> bool:
        return measure <= best  # a worst case moves in whole steps, and the later network has seen more examples

    def quick_grade(self, agent: Agent | str) -> Grade:
        learner = make_player(agent, self._game, "learner")
        try:
            return worst_case_of(self._game, learner, budget=min(self._budget or _MEASURE_BUDGET, _MEASURE_BUDGET))
        except BudgetExceeded as error:
            return Grade(error.lower, error.upper, "beam search", error.transcript)

    def grade(self, agent: Agent) -> Grade:
        grade = grade_learner(self._game, make_player(agent, self._game, "learner"), budget=self._budget)
        beside = {}
        others = {"untrained network": self.quick_grade(self._untrained), "halving": self.quick_grade("halving")}
        for name, found in others.items():
            beside[name if found.exact else f"{name}, at least"] = found.lower
        return dataclasses.replace(grade, beside=beside)
