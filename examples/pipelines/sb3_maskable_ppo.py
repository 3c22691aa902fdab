"""MaskablePPO from sb3-contrib as the adversary. It finds the env's `action_masks()` with no wrapper."""

import gymnasium
import torch
from sb3_contrib import MaskablePPO

import online_games as og

torch.set_num_threads(1)
env = gymnasium.make("online_games:OnlineGames/ClassificationAdversary-v0", hypotheses="thresholds:7", opponent="soa")
model = MaskablePPO("MlpPolicy", env, gamma=1, n_steps=512, batch_size=128, learning_rate=2e-3, seed=0, device="cpu")
model.learn(6_000)

game = og.ClassificationGame("thresholds:7")  # `play` hands the masks to `predict`
print(f"score {og.play(game, 'soa', model).score:g}, optimum {og.worst_case(game, 'soa').score:g}")
