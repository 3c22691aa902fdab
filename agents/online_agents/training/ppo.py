"""One PPO model in one seat, trained a rollout at a time."""

import io
import math
from typing import Any

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from online_agents.agent import Agent
from online_agents.networks.policies import NETWORKS
from online_agents.training.recipes import N_ENVS, Recipe, Schedule
from online_agents.vec_env import SeatVecEnv
from online_games.core.errors import InputError
from online_games.core.players import AnyGame

_LONGEST_ROLLOUT = 64


def rollout_length(horizon: int) -> int:
    """Whole episodes where they fit, since the games are in step and would otherwise all miss the same rounds."""
    return min(horizon * math.ceil(12 / horizon), _LONGEST_ROLLOUT)


def _at(schedule: Schedule, progress: float) -> float:
    return schedule[0] * (schedule[1] / schedule[0]) ** progress


class Trainee:
    def __init__(self, env: Any, recipe: Recipe, seed: int, gamma: float = 1) -> None:
        self.env, self.recipe = env, recipe
        n_steps = rollout_length(env.game.horizon)
        self.model = PPO(
            NETWORKS[recipe.network],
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
        self.model.set_logger(Logger(None, []))

    @classmethod
    def seated(cls, game: AnyGame, role: str, opponent: Any, recipe: Recipe, seed: int) -> "Trainee":
        return cls(SeatVecEnv(game, role, opponent, N_ENVS), recipe, seed)

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def learn(self, progress: float) -> None:
        """One rollout and its update. `progress` runs from 0 to 1, and sets the schedules."""
        recipe, policy = self.recipe, self.model.policy
        rate, self.model.ent_coef = _at(recipe.learning_rate, progress), _at(recipe.entropy, progress)
        self.model.learning_rate, self.model.lr_schedule = rate, ConstantSchedule(rate)
        if recipe.noise and hasattr(policy, "log_std"):
            policy.log_std.requires_grad_(False).fill_(math.log(_at(recipe.noise, progress)))
        self.model.learn(1, reset_num_timesteps=False, log_interval=10**9)

    def face(self, opponent: Any) -> None:
        """From the next rollout on."""
        self.env.set_opponent(opponent)
        if self.env.seat.state.round == 0:  # the env has already begun its next games against the old one
            self.model._last_obs = None

    def frozen(self, name: str = "agent") -> Agent:
        return Agent(self.env.seat.encoding, self.recipe.network, self.model.policy.state_dict(), name)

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

    def checkpoint(self) -> dict[str, torch.Tensor]:
        """The weights and the optimizer's moments, as plain tensors."""
        moments = self.model.policy.optimizer.state_dict()["state"]
        tensors = {f"adam/{number}/{key}": value for number, state in moments.items() for key, value in state.items()}
        tensors |= {f"weights/{key}": value for key, value in self.model.policy.state_dict().items()}
        return {key: tensor.detach().clone() for key, tensor in tensors.items()}

    def restore(self, checkpoint: dict[str, torch.Tensor], steps: int) -> None:
        policy = self.model.policy
        weights, moments = {}, {}  # type: ignore[var-annotated]
        for key, tensor in checkpoint.items():
            part, _, name = key.partition("/")
            if part == "weights":
                weights[name] = tensor
            else:
                number, _, moment = name.partition("/")
                moments.setdefault(int(number), {})[moment] = tensor.clone()
        if not weights or any(not tensor.isfinite().all() for tensor in checkpoint.values()):
            raise InputError("its checkpoint is damaged")
        try:
            policy.load_state_dict(weights)
        except RuntimeError:
            raise InputError("its checkpoint does not match its game and its network") from None
        policy.optimizer.load_state_dict({**policy.optimizer.state_dict(), "state": moments})
        self.model.num_timesteps = steps
