"""Stock PPO learns to force more regret on Exp3 than any fixed table of losses that `attack` finds."""

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

import online_agents
import online_games as og

torch.set_num_threads(1)
game = og.ExpertsGame(2, 50, losses="binary", feedback="bandit")
env = VecNormalize(online_agents.make_vec_env("OnlineGames/Adversary-v0", 128, 0, game=game, opponent="exp3"), gamma=1)
settings = {"gamma": 1, "gae_lambda": 0.8, "n_steps": 50, "batch_size": 800, "n_epochs": 4, "ent_coef": 0.03}
model = PPO("MlpPolicy", env, learning_rate=3e-3, seed=0, device="cpu", **settings).learn(300_000)

env.training = False
print(f"PPO: about {evaluate_policy(model, env, 4096)[0]:.1f}")
print(f"a fixed table: about {og.attack(game.replace(oblivious=True), 'exp3', 2_000_000).estimate:.1f}")
