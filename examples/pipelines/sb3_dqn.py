"""Stable-Baselines3 DQN as the learner, with its envs in subprocesses."""

import torch
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import online_games as og

# The prefix makes each subprocess import the package, which registers the id.
ENV_ID = "online_games:OnlineGames/ClassificationLearner-v0"

if __name__ == "__main__":
    torch.set_num_threads(1)
    env = make_vec_env(ENV_ID, n_envs=2, seed=0, env_kwargs={"hypotheses": "thresholds:7"}, vec_env_cls=SubprocVecEnv)
    model = DQN(
        "MlpPolicy", env, gamma=1, learning_rate=1e-3, batch_size=128, target_update_interval=250, seed=0, device="cpu"
    )
    model.learn(16_000)
    env.close()

    game = og.ClassificationGame("thresholds:7")
    print(f"worst case {og.worst_case(game, model).score:g}, optimum {og.minimax_value(game):g}")
