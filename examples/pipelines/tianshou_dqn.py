"""tianshou's DQN as the adversary, with the action mask inside the observation."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import online_games as og
from online_games.envs import MaskInObservation


def make_env():
    env = gymnasium.make("online_games:OnlineGames/ClassificationAdversary-v0", hypotheses="thresholds:7")
    return MaskInObservation(env, "obs", "mask")


torch.set_num_threads(1)
torch.manual_seed(0)
np.random.seed(0)
env = make_env()
network = Net(state_shape=env.observation_space["obs"].shape, action_shape=env.action_space.n, hidden_sizes=[64, 64])
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.3)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1, target_update_freq=50)
collector = Collector(dqn, DummyVectorEnv([make_env] * 8), VectorReplayBuffer(10_000, 8), exploration_noise=True)
schedule = OffPolicyTrainerParams(
    training_collector=collector,
    max_epochs=1,
    epoch_num_steps=4800,
    collection_step_num_env_steps=96,
    update_step_num_gradient_steps_per_sample=0.2,
    show_progress=False,
)
dqn.run_training(schedule)

score = Collector(dqn, DummyVectorEnv([make_env])).collect(n_episode=1, reset_before_collect=True).returns[0]
print(f"score {score:g}, optimum {og.worst_case(og.ClassificationGame('thresholds:7'), 'soa').score:g}")
