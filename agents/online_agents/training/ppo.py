"""One PPO model in one seat, trained a rollout at a time."""

import io
import math
from typing import Any

from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from online_agents.agent import Agent
from online_agents.networks.policies import policy_class
from online_agents.training.loop import scheduled
from online_agents.training.method import Method, Trainee
from online_agents.training.recipes import N_ENVS, Recipe
from online_agents.vec_env import SeatVecEnv
from online_games import Game

_LONGEST_ROLLOUT = 64


def rollout_length(horizon: int) -> int:
    """Rounds in a rollout: whole episodes where they fit, since games in step would all miss the same rounds."""
    return min(horizon * math.ceil(12 / horizon), _LONGEST_ROLLOUT)


class PPOTrainee(Trainee):
    def __init__(self, env: SeatVecEnv, recipe: Recipe, seed: int, gamma: float = 1) -> None:
        self.env, self.recipe = env, recipe
        n_steps = rollout_length(env.episode_steps)
        self.model = PPO(
            policy_class(recipe.network, env.seat.encoding.layout),
            env,
            n_steps=n_steps,
            batch_size=env.num_envs * n_steps // (4 if n_steps <= 24 else 8),
            n_epochs=4,
            gamma=gamma,
            gae_lambda=recipe.gae_lambda,
            policy_kwargs={"log_std_init": -0.5},
            seed=seed,
            device="cpu",
        )
        super().__init__(env.seat.encoding, recipe.network, self.model.policy, self.model.policy.optimizer)
        self.log_to(Logger(None, []))

    @classmethod
    def seated(cls, game: Game, role: str, opponent: Any, recipe: Recipe, seed: int) -> "PPOTrainee":
        return cls(SeatVecEnv(game, role, opponent, N_ENVS, recipe.observation), recipe, seed)

    def learn(self, progress: float) -> None:
        """One rollout and its update. `progress` runs from 0 to 1, and sets the schedules."""
        recipe, policy = self.recipe, self.model.policy
        rate, self.model.ent_coef = scheduled(recipe.learning_rate, progress), scheduled(recipe.entropy, progress)
        self.model.learning_rate, self.model.lr_schedule = rate, ConstantSchedule(rate)
        if recipe.noise and hasattr(policy, "log_std"):
            policy.log_std.requires_grad_(False).fill_(math.log(scheduled(recipe.noise, progress)))
        self.model.num_timesteps = self.steps  # a resumed run does not start from 0
        self.model.learn(1, reset_num_timesteps=False, log_interval=10**9)
        self.steps = self.model.num_timesteps

    def face(self, opponent: Any) -> None:
        """Sets the opponent, from the next rollout on."""
        self.env.set_opponent(opponent)
        if self.env.seat.state.round == 0:  # the env has already begun its next games against the old one
            self.model._last_obs = None

    def log_to(self, logger: Logger) -> None:
        self.model.set_logger(logger)

    def sb3_zip(self, agent: Agent) -> bytes:
        """Stable-Baselines3's own file for this model, with the agent's weights."""
        policy, content = self.model.policy, io.BytesIO()
        latest = {key: tensor.clone() for key, tensor in policy.state_dict().items()}
        try:
            policy.load_state_dict(agent.weights)
            self.model.save(content)
        finally:
            policy.load_state_dict(latest)
        return content.getvalue()


class PPOMethod(Method):
    trainee: PPOTrainee
    rollouts_per_measure = 1

    def __init__(self, trainee: PPOTrainee) -> None:
        self.trainee, self.default_steps = trainee, trainee.recipe.steps
        self.opponent = trainee.env.seat.opponent.name

    def advance(self, most_steps: int) -> None:
        for _ in range(self.rollouts_per_measure):
            if self.trainee.steps < most_steps:
                self.trainee.learn(self.trainee.steps / most_steps)
