"""Stable-Baselines3 on `gymnasium.make`, with nothing of ours but the grade."""

import gymnasium
import torch
from stable_baselines3 import PPO

import online_games as og

torch.set_num_threads(1)
env = gymnasium.make("online_games:OnlineGames/ClassificationAdversary-v0", hypotheses="thresholds:7", opponent="soa")
model = PPO("MlpPolicy", env, gamma=1, n_steps=512, learning_rate=2e-3, seed=0, device="cpu").learn(6_000)

game = og.ClassificationGame("thresholds:7")
print(f"forced {og.play(game, 'soa', model).score:g} mistakes; the most possible is {og.minimax_value(game):g}")
