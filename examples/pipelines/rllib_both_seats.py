"""RLlib PPO in both seats at once, through the PettingZoo env."""

import local_ray  # isort: split

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env

import online_games as og

game = og.ClassificationGame("thresholds:3")
config = (
    PPOConfig()
    .environment("both-seats")
    .multi_agent(policies={"learner_0", "adversary_0"}, policy_mapping_fn=lambda agent, *_, **__: agent)
    .env_runners(num_env_runners=0, batch_mode="complete_episodes")
    .training(gamma=1, lr=3e-3, entropy_coeff=0.05, train_batch_size_per_learner=960, minibatch_size=160, num_epochs=6)
    .rl_module(model_config={"fcnet_hiddens": [64, 64]})
    .debugging(seed=0)
)

torch.set_num_threads(1)
with local_ray.running(num_cpus=1):
    register_env("both-seats", lambda _: PettingZooEnv(og.envs.aec_env(game)))
    algorithm = config.build_algo()
    for _ in range(10):
        returns = algorithm.train()["env_runners"]["agent_episode_returns_mean"]
    module = algorithm.get_module("learner_0")
    algorithm.stop()


def learner(observations):  # `learner_0` has the spaces of the learner's Gymnasium env
    return module.forward_inference({"obs": torch.as_tensor(observations)})["action_dist_inputs"].argmax(-1).numpy()


print(f"mean returns: learner {returns['learner_0']:g}, adversary {returns['adversary_0']:g}")
print(f"worst case {og.worst_case(game, learner).score:g}, optimum {og.minimax_value(game):g}")
