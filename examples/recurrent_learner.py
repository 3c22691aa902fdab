"""Train a recurrent learner in a plain PyTorch loop, and grade it beside SOA and the network it started as."""

import copy
import sys

import gymnasium
import torch
from torch import nn

import online_agents
import online_games as og

ENV_ID = "online_games:OnlineGames/ClassificationLearner-v0"
GAME = og.ClassificationGame("intervals:5", horizon=8)
POINTS, HIDDEN = 5, 32


class Network(nn.Module):
    """A GRU reads the rounds so far. Its last state gives each point a logit for each label."""

    def __init__(self):
        super().__init__()
        self.gru, self.head = nn.GRUCell(2 * POINTS, HIDDEN), nn.Linear(HIDDEN, 2 * POINTS)

    def forward(self, observations):
        slots, asked = observations[:, :-3].unflatten(1, (-1, 4)), observations[:, -3]  # the last two are the clock
        hidden = torch.zeros(len(slots), HIDDEN)
        for position, label, _, is_played in slots.permute(1, 2, 0):
            if is_played.any():
                example = nn.functional.one_hot(2 * point_at(position) + label.long(), 2 * POINTS).float()
                hidden = torch.where(is_played[:, None] > 0, self.gru(example, hidden), hidden)
        return self.head(hidden).unflatten(1, (POINTS, 2))[torch.arange(len(hidden)), point_at(asked)]


def point_at(position):
    """The class's one feature runs from 0 to 1 over the points."""
    return (position * (POINTS - 1)).round().long()


def train(network, envs, seed, updates=600):
    """Each update plays a batch of games, and fits the labels that the adversary gave."""
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    envs.reset(seed=seed)
    for _ in range(updates):
        observations, loss = envs.reset()[0], 0
        for _ in range(GAME.horizon):
            logits = network(torch.as_tensor(observations))
            observations, _, _, _, info = envs.step(logits.argmax(dim=1).numpy())
            loss += nn.functional.cross_entropy(logits, torch.as_tensor(info["label"]))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def as_learner(network, observation_space):
    @torch.no_grad()
    def act(observations):
        return network(torch.as_tensor(observations)).argmax(dim=1)

    act.observation_space = observation_space  # without it, the function would be shown the basic observation
    return act


if __name__ == "__main__":
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    envs = gymnasium.make_vec(ENV_ID, 256, observation="sequence", **GAME.settings())
    network = Network()
    untrained = as_learner(copy.deepcopy(network), envs.single_observation_space)
    train(network, envs, seed)
    trained = as_learner(network, envs.single_observation_space)
    learners = {"soa": "soa", "untrained": untrained, "trained": trained, "conservative": og.conservative(trained)}
    print(online_agents.compare(GAME, learners, ["random"]))
