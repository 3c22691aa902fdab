"""DQN trains against the newest attack on it, and reaches SOA's worst case. Give a seed as the argument."""

import sys

import torch
from stable_baselines3 import DQN

import online_agents
import online_games as og

seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
torch.set_num_threads(1)
game = og.ClassificationGame("intervals:5", horizon=5)
env = online_agents.make_vec_env("OnlineGames/ClassificationLearner-v0", 32, hypotheses="intervals:5", horizon=5)
model = DQN(
    "MlpPolicy",
    env,
    gamma=1,
    learning_rate=3e-3,
    buffer_size=10_000,
    batch_size=256,
    train_freq=1,
    target_update_interval=1000,
    exploration_final_eps=0.2,
    seed=seed,
    device="cpu",
)
callback = online_agents.GradeCallback(game, every=1000, refresh_opponent=True)
model.learn(20_000, callback)

print("worst cases:", *(f"{grading.score:g}" for grading in callback.history))
print(f"best at step {callback.best.steps}")
for name, learner in {"dqn": callback.best_model, "soa": "soa", "halving": "halving"}.items():
    print(name, og.worst_case(game, learner))
