"""Behavioural cloning: a policy that samples its moves, and is fitted to those of the episodes that it is given."""

from typing import cast

import numpy as np
import torch

from online_agents.networks.policies import new_policy
from online_agents.networks.shared import ActorAndCritic
from online_agents.training.adversaries.episodes import Episodes
from online_agents.training.method import Trainee
from online_games.interface.games import Array, Rng
from online_games.interface.spaces import Encoding

_LEARNING_RATE = 3e-3
_UPDATES, _MINIBATCH = 24, 64
_MOST_ACTIONS = 2**15  # the most logits in a minibatch, so a large class gets fewer rows


class CloningTrainee(Trainee):
    def __init__(self, encoding: Encoding, network: str, seed: int) -> None:
        torch.manual_seed(seed)
        policy = new_policy(network, encoding)
        self._network = cast(ActorAndCritic, policy.mlp_extractor)
        self._minibatch = int(np.clip(_MOST_ACTIONS // (2 * encoding.observer.items), 1, _MINIBATCH))
        super().__init__(encoding, network, policy, torch.optim.Adam(policy.parameters(), _LEARNING_RATE, fused=True))

    def sample(self, observations: Array, rng: Rng) -> Array:
        with torch.inference_mode():
            logits = self._network.actor(torch.from_numpy(observations)).numpy()
        return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1))

    def imitate(self, episodes: list[Episodes]) -> None:
        """Takes a few gradient steps that make the episodes' moves likelier."""
        seen = torch.from_numpy(np.concatenate([each.observations for each in episodes]))
        actions = torch.from_numpy(np.concatenate([each.actions for each in episodes]))
        for rows in torch.randint(len(seen), (_UPDATES, self._minibatch)):
            self.optimizer.zero_grad()
            torch.nn.functional.cross_entropy(self._network.actor(seen[rows]), actions[rows]).backward()
            torch.nn.utils.clip_grad_norm_(self.module.parameters(), 1)
            self.optimizer.step()
