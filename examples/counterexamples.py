"""An audit's questions as training data, in a plain PyTorch loop."""

import gymnasium
import torch
from torch import nn

import online_games as og

torch.manual_seed(0)
game = og.ClassificationGame("intervals:5", horizon=8)
env = gymnasium.make("online_games:OnlineGames/Learner-v0", game=game, observation="basic")
network = nn.Sequential(nn.Linear(env.observation_space.shape[0], 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
network.append(nn.Linear(128, 2))
optimizer = torch.optim.Adam(network.parameters(), 3e-3)


@torch.no_grad()
def learner(observations):
    return network(torch.as_tensor(observations)).argmax(dim=1)


learner.observation_space = env.observation_space
print("before:", og.worst_case(game, learner).score)
observations, safe = torch.empty(0, *env.observation_space.shape), torch.empty(0, 2, dtype=torch.bool)
for _ in range(5):
    report = og.audit(game, learner, budget=1_000_000)
    observations = torch.cat([observations, torch.as_tensor(report.observations("basic"))])
    safe = torch.cat([safe, torch.as_tensor(report.safe)])
    for rows in torch.randint(len(safe), (300, 256)):
        chance_of_safe = (network(observations[rows]).softmax(dim=1) * safe[rows]).sum(dim=1)
        optimizer.zero_grad()
        (-chance_of_safe.clamp(min=1e-9).log()).mean().backward()
        optimizer.step()
print("after:", og.worst_case(game, learner).score, "| the best possible:", og.minimax_value(game))
