"""Training a learner that an exhaustive search can grade throughout."""

import contextlib
import dataclasses
import math

import numpy as np

from online_agents.agent import Agent
from online_agents.networks.policies import NETWORKS
from online_agents.training.learners.best_response_env import BestResponseEnv, ExploringAdversary
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import N_ENVS, Recipe, recipe_for
from online_agents.training.settings import Settings
from online_games import BudgetExceeded, Game, make_player
from online_games.interface.games import Grade
from online_games.interface.players import policy_player
from online_games.interface.search import BestResponse, game_value
from online_games.interface.spaces import Encoding, learner_actions

SEARCH_BUDGET = 3_000_000  # a search that takes more work is too slow to repeat throughout training
_WORK_PER_ROLLOUT = 100_000  # searches are spaced out so as to take about as long as the training between them


class BestResponseTraining(PPOMethod):
    """The learner faces its own best response or, if one is given, a fixed opponent.

    The best response is the adversary that forces its worst case. The search that grades the learner supplies it, and
    is repeated as the learner changes; `BestResponseEnv` gives the rewards. Against a fixed opponent they are the
    env's own. With experts the search covers losses of 0, ½ and 1 where that is quick. The score is over 0/1 losses,
    and the finer figure stands beside it.
    """

    name = "defence"

    @classmethod
    def for_settings(cls, settings: Settings) -> "BestResponseTraining | None":
        if settings.game is None or settings.role != "learner":
            return None
        recipe = recipe_for(settings.game, "learner").chosen_by(settings)
        if Encoding(settings.game, "learner", recipe.observation).observer.start(1):
            return None  # with an observer that has memory, the positions to search depend on the learner's answers
        levels = searchable_levels(settings.game, recipe)
        return None if levels is None else cls(settings.game, settings, recipe, levels)

    def __init__(self, game: Game, settings: Settings, recipe: Recipe, loss_levels: int) -> None:
        self._game, self._loss_levels = game.in_expectation(), loss_levels
        if settings.opponent is None:
            env = BestResponseEnv(self._game, "learner", None, N_ENVS, recipe.observation)
            super().__init__(PPOTrainee(env, recipe, settings.seed, gamma=0))
            self.opponent = "best response"
        else:
            super().__init__(PPOTrainee.seated(self._game, "learner", settings.opponent, recipe, settings.seed))
        self.optimum = game_value(game, settings.budget)

    def measure(self, agent: Agent) -> float:
        response = self._response(agent, self._loss_levels)
        self.rollouts_per_measure = math.ceil(response.work_spent / _WORK_PER_ROLLOUT)
        env = self.trainee.env
        if isinstance(env, BestResponseEnv):
            env.best_response = ExploringAdversary(response)
            self.trainee.face(env.best_response)
        return response.graph.value

    def grade(self, agent: Agent) -> Grade:
        grade = self._response(agent, 2).grade()
        if self._loss_levels == 2:
            return grade
        finer = self._response(agent, self._loss_levels).grade()
        self.off_grid = finer.transcript
        return dataclasses.replace(grade, beside={f"search over {self._loss_levels} loss levels": finer.lower})

    def _response(self, agent: Agent, loss_levels: int) -> BestResponse:
        return BestResponse(self._game, make_player(agent, self._game, "learner"), loss_levels, SEARCH_BUDGET)


def searchable_levels(game: Game, recipe: Recipe) -> int | None:
    """The finest grid of losses on which a learner can be searched throughout training, or None if there is none."""
    if game.is_real:
        return None
    # The positions to search do not depend on the learner's answers, so a constant learner will do.
    shape = learner_actions(game).shape
    zeros = policy_player(lambda seen: np.zeros((len(seen), *shape), int), game, "learner", recipe.observation)
    probe = make_player(zeros, game, "learner")
    probe.ignores_round = not NETWORKS[recipe.network].reads_clock
    for levels in (3, 2) if game.has_fractional_outcomes else (2,):
        with contextlib.suppress(BudgetExceeded):
            BestResponse(game, probe, levels, SEARCH_BUDGET)
            return levels
    return None
