"""RecurrentPPO from sb3-contrib as the learner.

`worst_case` carries the LSTM's state down every branch. No two histories share a state, so keep the game small.
"""

import torch
from sb3_contrib import RecurrentPPO

import online_games as og
from online_agents import make_vec_env

torch.set_num_threads(1)
env = make_vec_env("online_games:OnlineGames/ClassificationLearner-v0", n_envs=32, seed=0, hypotheses="thresholds:3")
model = RecurrentPPO(
    "MlpLstmPolicy",
    env,
    gamma=1,
    n_steps=16,
    batch_size=256,
    learning_rate=3e-3,
    policy_kwargs={"lstm_hidden_size": 32, "net_arch": [32]},
    seed=0,
    device="cpu",
)
model.learn(12_000)

game = og.ClassificationGame("thresholds:3")
print(f"worst case {og.worst_case(game, model).score:g}, optimum {og.minimax_value(game):g}")
