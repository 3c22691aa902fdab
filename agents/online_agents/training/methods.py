"""Whom an agent trains against, and how it is graded along the way."""

import contextlib
import dataclasses
import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from online_agents.agent import Agent
from online_agents.training.ppo import Trainee
from online_agents.training.recipes import CLOCKLESS_NETWORKS, N_ENVS, Recipe
from online_agents.training.sparring import SparringEnv, SparringPartner
from online_games.adapters.players import make_player
from online_games.core.actions import LearnerActions
from online_games.core.errors import BudgetExceeded
from online_games.core.players import AnyGame
from online_games.matches import best_response, in_expectation, play, sequence_of
from online_games.search.exhaustive import BestResponse
from online_games.search.grading import ROUNDING, TOLERANCE, Figure, Grade, game_value, grade_learner, searched

_SEARCH_BUDGET = 3_000_000  # a search that takes more work is too slow to repeat throughout training
_WORK_PER_ROLLOUT = 100_000  # searches are spaced out so as to take about as long as the training between them


class Regimen(ABC):
    trainee: Trainee
    opponent: str
    optimum: Figure
    rollouts_per_measure = 1

    @abstractmethod
    def measure(self, agent: Agent) -> float:
        """The learning curve's next point: the adversary's score, or the learner's worst case."""

    @abstractmethod
    def grade(self, agent: Agent) -> Grade:
        """The figures to report."""

    def quick_grade(self, agent: Agent) -> Grade:
        """For a save that cannot wait."""
        return self.grade(agent)

    def advance(self, most_steps: int) -> None:
        """Train until the next grading."""
        for _ in range(self.rollouts_per_measure):
            if self.trainee.steps < most_steps:
                self.trainee.learn(self.trainee.steps / most_steps)

    def replaces(self, measure: float, best: float) -> bool:
        return self.trainee.env.seat.sign * (measure - best) > TOLERANCE

    def is_optimal(self, measure: float) -> bool:
        if self.trainee.env.role == "learner":
            return measure <= self.optimum.lower + ROUNDING
        return measure >= (self.optimum.lower if self.optimum.on_grid else self.optimum.upper) - ROUNDING


class Attack(Regimen):
    """An adversary against one learner, whose worst case is the optimum."""

    def __init__(self, game: AnyGame, opponent: Any, recipe: Recipe, seed: int, budget: int | None) -> None:
        self.trainee = Trainee.seated(in_expectation(game), "adversary", opponent, recipe, seed)
        self._learner = self.trainee.env.seat.opponent
        self.opponent, self._known = self._learner.name, grade_learner(game, self._learner, budget=budget)
        self.optimum = self._known.score
        if self.optimum.on_grid and not self.optimum.exact:
            self._search_finer_grids(game)

    def _search_finer_grids(self, game: AnyGame) -> None:
        """So that training does not stop at the worst of the 0/1 losses when fractional ones are known to be worse."""
        with contextlib.suppress(BudgetExceeded):
            for levels in (3, 5):
                score = best_response(game, self._learner, levels, _SEARCH_BUDGET)[1].graph.value
                if score > self.optimum.lower + ROUNDING:
                    self.optimum = searched(game, self._learner, score, levels)

    def measure(self, agent: Agent) -> float:
        return self.grade(agent).score.lower

    def grade(self, agent: Agent) -> Grade:
        transcript = play(self.trainee.env.game, self._learner, agent)
        score, is_random = transcript.score, self.optimum.is_of_random_learner
        beats_what_is_known = score > self.optimum.lower + ROUNDING * self.optimum.on_grid
        if beats_what_is_known and not self.optimum.exact and not is_random:
            self.optimum = Figure(score, self.optimum.upper, "attack by the trained adversary")
        method = "one episode against a random learner" if is_random else "one deterministic episode"
        return Grade(Figure(score, score, method), transcript, self._known.beside)


class Defence(Regimen):
    """A learner against its own best response or, if one is given, a fixed opponent. Graded by search."""

    def __init__(
        self, game: AnyGame, opponent: Any, recipe: Recipe, seed: int, budget: int | None, loss_levels: int
    ) -> None:
        self._game, self._loss_levels = game, loss_levels
        if opponent is None:
            env = SparringEnv(in_expectation(game), "learner", None, N_ENVS)
            self.trainee, self.opponent = Trainee(env, recipe, seed, gamma=0), "best response"
        else:
            self.trainee = Trainee.seated(in_expectation(game), "learner", opponent, recipe, seed)
            self.opponent = self.trainee.env.seat.opponent.name
        self.optimum = game_value(game, budget)

    def measure(self, agent: Agent) -> float:
        response = self._response(agent, self._loss_levels)[1]
        self.rollouts_per_measure = math.ceil(response.work_spent / _WORK_PER_ROLLOUT)
        env = self.trainee.env
        if isinstance(env, SparringEnv):
            env.partner = SparringPartner(response)
            self.trainee.face(env.partner)
        return response.graph.value

    def grade(self, agent: Agent) -> Grade:
        learner, response = self._response(agent, 2)
        worst = sequence_of(self._game, learner, response)
        grade = Grade(searched(self._game, learner, worst.score), worst.transcript)
        if self._loss_levels == 2:
            return grade
        finer = self._response(agent, self._loss_levels)[1].graph.value
        return dataclasses.replace(grade, beside={f"search over {self._loss_levels} loss levels": finer})

    def _response(self, agent: Agent, loss_levels: int) -> tuple[Any, BestResponse]:
        return best_response(self._game, agent, loss_levels, _SEARCH_BUDGET)


def searchable_levels(game: AnyGame, network: str) -> int | None:
    """The finest grid of losses on which a learner can be searched throughout training, or None if there is none."""
    if game.is_real:
        return None
    probe = _probe(game, network)
    for levels in (3, 2) if game.kind == "experts" and game.losses == "interval" else (2,):
        with contextlib.suppress(BudgetExceeded):
            best_response(game, probe, levels, _SEARCH_BUDGET)
            return levels
    return None


def _probe(game: AnyGame, network: str) -> Any:
    """A learner that costs nothing to ask. The positions to search do not depend on its answers."""
    shape = LearnerActions(game).space.shape
    probe = make_player(lambda observations: np.zeros((len(observations), *shape), int), game, "learner")
    probe.ignores_round = network in CLOCKLESS_NETWORKS
    return probe
