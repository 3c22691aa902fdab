"""Stock PPO learns to order a data set against a model. Give a seed as the argument."""

import sys

import torch
from stable_baselines3 import PPO

import online_agents
import online_games as og

seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
torch.set_num_threads(1)
game = og.OrderGame("blobs:100,features=16")
arguments = {"opponent": "perceptron", "observation": "opponent", **game.settings()}
env = online_agents.make_vec_env("OnlineGames/OrderAdversary-v0", n_envs=32, seed=seed, **arguments)
settings = {"gamma": 0.98, "gae_lambda": 0.9, "n_steps": 100, "batch_size": 400, "n_epochs": 4, "learning_rate": 2e-2}
grading = online_agents.GradeCallback(game, every=6_400)
# RowPolicy scores all rows by one small network and never picks an empty slot, so PPO needs no masks.
PPO(online_agents.RowPolicy, env, seed=seed, device="cpu", **settings).learn(64_000, callback=grading)

print("untrained:", grading.history[0].score)
for name, adversary in {"PPO": grading.best_model, "greedy": "greedy"}.items():
    print(f"{name}:", og.play(game, "perceptron", adversary).score)
