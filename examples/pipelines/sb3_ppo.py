"""Stable-Baselines3 PPO as the adversary: on the native VecEnv, it learns to force mistakes on Halving."""

import torch
from stable_baselines3 import PPO

import online_games as og
from online_agents import make_vec_env

torch.set_num_threads(1)
env = make_vec_env(
    "online_games:OnlineGames/ClassificationAdversary-v0",
    n_envs=32,
    seed=0,
    hypotheses="intervals:5",
    opponent="halving",
)
model = PPO(
    "MlpPolicy", env, gamma=1, n_steps=32, batch_size=256, learning_rate=2e-3, ent_coef=0.02, seed=0, device="cpu"
)
model.learn(50_000)

# The best that an adversary can do is its opponent's worst case.
game = og.ClassificationGame("intervals:5")
print(f"score {og.play(game, 'halving', model).score:g}, optimum {og.worst_case(game, 'halving').score:g}")
