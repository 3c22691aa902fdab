"""Training an adversary where the learner's draws matter, so that its score is a mean over games."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from online_agents.agent import Agent
from online_agents.grading.episodes import one_episode, play_episodes
from online_agents.training.ppo import PPOMethod, PPOTrainee
from online_agents.training.recipes import recipe_for
from online_agents.training.settings import Settings
from online_agents.vec_env import SeatVecEnv
from online_games import Game, Mistakes, Regret, Transcript, make_player
from online_games.interface.games import Array, Grade
from online_games.interface.search import grade_learner, on_average

_GAMES_TO_MEASURE, _GAMES_TO_GRADE = 512, 8192
_DECISIONS = 50  # in a training episode of a long bandit game
_FEWER_FOR_USERS = 8  # a user's model plays one game at a time
_MEASURING, _GRADING = 0, 1  # seeds, so that the games that picked an agent do not also grade it


class MeanTraining(PPOMethod):
    """PPO on the adversary's env. The agent's grade is its mean over fresh games, which is an estimate.

    A step of training may last several rounds, as `_TrainingEnv` says, but the trained agent acts in every round.
    """

    name = "attack-on-average"
    rollouts_per_measure, stops_at_optimum = 10, False

    @classmethod
    def for_settings(cls, settings: Settings) -> "MeanTraining | None":
        game = settings.game
        return cls(game, settings) if game is not None and game.has_chance and settings.role == "adversary" else None

    def __init__(self, game: Game, settings: Settings) -> None:
        recipe = recipe_for(game, "adversary").chosen_by(settings)
        env = _TrainingEnv(game, "adversary", settings.opponent, recipe.n_envs, recipe.observation)
        super().__init__(PPOTrainee(env, recipe, settings.seed))
        self._game, self._settings, self._learner = game, settings, make_player(env.seat.opponent, game, "learner")
        self._share = _FEWER_FOR_USERS if self._learner.users_code else 1
        self.default_steps = recipe.steps * min(game.horizon, _DECISIONS) // _DECISIONS // min(self._share, 3)
        self.optimum = self._fixed = grade_learner(game, self._learner, budget=settings.budget)
        self._untrained = self.trainee.frozen("the untrained network")

    def measure(self, agent: Agent) -> float:
        return self._mean(agent, _GAMES_TO_MEASURE, _MEASURING).estimate or 0.0

    def quick_grade(self, agent: Agent) -> Grade:
        return self._mean(agent, _GAMES_TO_MEASURE, _GRADING)

    def grade(self, agent: Agent) -> Grade:
        fixed, settings = self.optimum, self._settings
        if fixed.transcript is None or fixed.transcript.strategy is not None:
            unknown = replace(fixed, transcript=None)
            fixed = self._fixed = on_average(self._game, self._learner, unknown, settings.budget, settings.seed)
        beside = {"untrained network": self._mean(self._untrained, _GAMES_TO_GRADE // 4, _GRADING).estimate or 0.0}
        if fixed.transcript is not None:
            beside["best fixed sequence"] = fixed.lower if fixed.estimate is None else fixed.estimate
        return replace(self._mean(agent, _GAMES_TO_GRADE, _GRADING), beside=beside)

    def hardest(self, grade: Grade) -> Transcript | None:
        """The exact witness if there is one, and otherwise a game on the best fixed sequence."""
        return self.optimum.transcript or self._fixed.transcript

    def _mean(self, agent: Agent, games: int, seed: int) -> Grade:
        game, adversary, games = self._game, make_player(agent, self._game, "adversary"), games // self._share
        mean, low, high = play_episodes(game, self._learner, adversary, games, seed, False, is_random=True).mean
        least, transcript = game.score.bounds(game, game.horizon)[0], one_episode(game, self._learner, adversary)[0]
        bounds = Grade(least, self.optimum.upper, "the range of the scores", transcript, of_random_learner=True)
        return replace(bounds, estimate=mean, interval=(low, high), runs=games)


class _TrainingEnv(SeatVecEnv):
    """Holds each action of a long bandit game for some rounds: with one round's noise, PPO settles on a fixed table.

    A round is rewarded by the learner's expected loss, which has the same mean as the draw's and less noise.
    """

    @property
    def episode_steps(self) -> int:
        return math.ceil(self._last_round / self._rounds_per_step)

    @property
    def _rounds_per_step(self) -> int:
        return max(1, self._last_round // _DECISIONS) if self.seat.game.is_simultaneous else 1

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        seat, rewards = self.seat, np.zeros(self.num_envs, np.float32)
        for _ in range(min(self._rounds_per_step, self._last_round - seat.state.round) - 1):
            rewards += seat.step(self._actions, self._rng)[1] - self._luck()
        observations, last, ended, infos = super().step_wait()
        return observations, rewards + last - (0 if ended[0] else self._luck()), ended, infos

    def _luck(self) -> Array:
        game, played = self.seat.game, self.seat.last_round
        luck = game.learner_loss(played) - game.learner_loss(played._replace(draws=None))
        return luck.astype(np.float32) * (type(game.score) in (Mistakes, Regret))

    def _batch_info(self) -> dict[str, Array]:
        """Training reads none of the usual entries, which take longer to hand out than a step takes."""
        return {}
