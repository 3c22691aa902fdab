"""Stable-Baselines3 SAC as the learner in the experts game, where an action is a vector of weights."""

import torch
from stable_baselines3 import SAC

import online_games as og
from online_agents import make_vec_env

torch.set_num_threads(1)
settings = {"n_experts": 2, "horizon": 4, "losses": "binary"}  # binary losses make the worst case exact
env = make_vec_env("online_games:OnlineGames/ExpertsLearner-v0", n_envs=16, seed=0, **settings)
model = SAC(
    "MlpPolicy",
    env,
    gamma=1,
    learning_rate=2e-3,
    ent_coef=0.02,
    tau=0.05,
    policy_kwargs={"net_arch": [64, 64]},
    seed=0,
    device="cpu",
)
model.learn(20_000)

game = og.ExpertsGame(**settings)
print(f"worst case {og.worst_case(game, model).score:g}, optimum {og.minimax_value(game):g}")
