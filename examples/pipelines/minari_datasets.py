"""Record SOA and the tree adversary as Minari datasets, load them, and clone each player from its dataset.

Minari keeps datasets under MINARI_DATASETS_PATH, or ~/.minari/datasets. It refuses to overwrite one.
"""

import gymnasium
import minari
import numpy as np
import torch

import online_games as og
from online_agents import baseline_policy


def record(role, player, episodes):
    env = gymnasium.make(f"online_games:OnlineGames/Classification{role}-v0", hypotheses="thresholds:7")
    policy, env = baseline_policy(player, env), minari.DataCollector(env, record_infos=True)
    for seed in range(episodes):
        (observation, _), ended = env.reset(seed=seed), False
        while not ended:
            observation, _, ended, _, _ = env.step(policy.predict(observation)[0])
    env.create_dataset(f"online-games/{player}-v0", algorithm_name=player)
    env.close()


def clone(dataset):
    env = dataset.recover_environment()
    seen = torch.as_tensor(np.concatenate([episode.observations[:-1] for episode in dataset]))
    done = torch.as_tensor(np.concatenate([episode.actions for episode in dataset]))
    network = torch.nn.Sequential(torch.nn.LazyLinear(64), torch.nn.ReLU(), torch.nn.Linear(64, env.action_space.n))
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(500):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(seen), done).backward()
        optimizer.step()
    return lambda observations: network(torch.as_tensor(observations)).argmax(-1).numpy()


torch.set_num_threads(1)
torch.manual_seed(0)
record("Learner", "soa", 300)
record("Adversary", "tree", 5)
learner, adversary = (clone(minari.load_dataset(f"online-games/{player}-v0")) for player in ("soa", "tree"))
game = og.ClassificationGame("thresholds:7")
print(f"worst case {og.worst_case(game, learner).score:g}, optimum {og.minimax_value(game):g}")
print(f"score {og.play(game, 'soa', adversary).score:g}, optimum {og.worst_case(game, 'soa').score:g}")
