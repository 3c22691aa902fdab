"""A GRU that reads the rounds so far: trained on true labels in a plain PyTorch loop, and hardened."""

import sys

import gymnasium
import torch
from torch import nn

import online_agents
import online_games as og


class Network(nn.Module):
    """It reads `observation="sequence"`: a slot for each round, whose last entry is 1 once the round is played."""

    def __init__(self, game, hidden=48):
        super().__init__()
        is_experts = isinstance(game, og.ExpertsGame)
        features = 0 if is_experts else game.hypotheses.features.shape[1]
        self.rounds, self.slot = game.horizon, game.n_experts + 1 if is_experts else features + 3
        self.gru = nn.GRU(self.slot, hidden, batch_first=True)
        outputs = game.n_experts if is_experts else 1
        self.head = nn.Sequential(
            nn.Linear(hidden + features + 2, 96), nn.ReLU(), nn.Linear(96, 96), nn.ReLU(), nn.Linear(96, outputs)
        )

    def forward(self, observations):
        slots, rest = observations.tensor_split([self.rounds * self.slot], dim=1)  # the rest is the point and the clock
        slots = slots.unflatten(1, (self.rounds, self.slot))
        played = slots[:, :, -1].sum(dim=1).long()
        states = self.gru(4 * slots[:, : max(1, played.max())] - 2)[0]
        last = states[torch.arange(len(slots)), played - 1] * (played > 0)[:, None]
        return self.head(torch.cat([last, 8 * rest - 4], dim=1))


def fit_true_labels(network, game, seed, updates=400):
    """Each update plays a batch of games against the default adversary, and fits the labels or the losses given."""
    envs = gymnasium.make_vec("online_games:OnlineGames/Learner-v0", 128, game=game, observation="sequence")
    optimizer, _ = torch.optim.Adam(network.parameters(), 3e-3), envs.reset(seed=seed)
    for _ in range(updates):
        observations, loss = envs.reset()[0], 0
        for _ in range(game.horizon):
            logits = network(torch.as_tensor(observations))
            observations, _, _, _, info = envs.step(moves(logits.detach()).numpy())
            if "losses" in info:
                loss += (logits.softmax(dim=1) * torch.as_tensor(info["losses"])).sum(dim=1).mean()
            else:
                loss += nn.functional.binary_cross_entropy_with_logits(
                    logits[:, 0], torch.as_tensor(info["label"]).float()
                )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def moves(logits):
    return (logits[:, 0] > 0).long() if logits.shape[1] == 1 else logits.softmax(dim=1)


def as_learner(network, game):
    @torch.no_grad()
    def act(observations):
        return moves(network(torch.as_tensor(observations)))

    env = gymnasium.make("online_games:OnlineGames/Learner-v0", game=game, observation="sequence")
    act.observation_space = env.observation_space  # without it, the function would be shown the basic observation
    return act


if __name__ == "__main__":
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    game = og.ClassificationGame("thresholds:7", horizon=6)
    network = Network(game)
    fit_true_labels(network, game, seed, updates=100)
    learners = {"soa": "soa", "true labels": as_learner(network, game)}
    learners["hardened"] = online_agents.harden(game, network, seed=seed).learner
    print(online_agents.compare(game, learners, ["random"]))
