"""RLlib PPO as the learner, with two remote env runners."""

import local_ray  # isort: split

import torch
from ray.rllib.algorithms.ppo import PPOConfig

import online_games as og

config = (
    PPOConfig()
    # The prefix makes each runner import the package, which registers the id.
    .environment("online_games:OnlineGames/ClassificationLearner-v0", env_config={"hypotheses": "thresholds:7"})
    .env_runners(num_env_runners=2, num_envs_per_env_runner=16)
    .training(gamma=1, lr=3e-3, train_batch_size_per_learner=1536, minibatch_size=256, num_epochs=6)
    .rl_module(model_config={"fcnet_hiddens": [64, 64]})
    .debugging(seed=0)
)

torch.set_num_threads(1)
with local_ray.running(num_cpus=2):
    algorithm = config.build_algo()
    for _ in range(10):
        result = algorithm.train()
    module = algorithm.get_module()
    algorithm.stop()


def learner(observations):
    return module.forward_inference({"obs": torch.as_tensor(observations)})["action_dist_inputs"].argmax(-1).numpy()


game = og.ClassificationGame("thresholds:7")
print(f"remote env runners: {result['fault_tolerance']['num_healthy_workers']}")
print(f"worst case {og.worst_case(game, learner).score:g}, optimum {og.minimax_value(game):g}")
