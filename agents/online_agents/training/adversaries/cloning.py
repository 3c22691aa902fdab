"""A network that learns from episodes: a rule from many, and then one of them by heart."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from online_agents.networks.policies import new_policy
from online_agents.networks.rivals import RuleWithExceptions
from online_agents.networks.shared import ActorAndCritic
from online_agents.training.adversaries.episodes import Episodes
from online_agents.training.method import Trainee
from online_games.interface.games import Array, Rng
from online_games.interface.spaces import Encoding

_LEARNING_RATE, _MEMORISING_RATE = 3e-3, 5e-3
_UPDATES, _MINIBATCH, _ACTIONS_PER_CALL = 24, 64, 2**15
_MOST_PASSES, _MOST_ACTIONS_WEIGHED = 1000, 2**26
_MARGIN = 0.1  # by which a memorised action's logit leads, so that no rounding can change the move


class CloningTrainee(Trainee):
    def __init__(self, encoding: Encoding, network: str, seed: int) -> None:
        torch.manual_seed(seed)
        policy = new_policy(network, encoding)
        self._network = cast(ActorAndCritic, policy.mlp_extractor)
        self._rows_per_call = max(1, _ACTIONS_PER_CALL // (2 * encoding.observer.items))
        super().__init__(encoding, network, policy, torch.optim.Adam(policy.parameters(), _LEARNING_RATE, fused=True))

    def drop_exceptions(self) -> None:
        if isinstance(self._network, RuleWithExceptions):
            self._network.use_exceptions(False)

    def sample(self, observations: Array, rng: Rng) -> Array:
        with torch.inference_mode():
            logits = self._network.actor(torch.from_numpy(observations)).numpy()
        return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1))

    def imitate(self, episodes: list[Episodes]) -> None:
        """A few steps up the likelihood of their moves."""
        seen, actions = _tensors(episodes)
        for rows in torch.randint(len(seen), (_UPDATES, min(_MINIBATCH, self._rows_per_call))):
            _descend(self.optimizer, torch.nn.functional.cross_entropy(self._network.actor(seen[rows]), actions[rows]))

    def memorise(self, demonstration: Episodes) -> None:
        """Until its deterministic play repeats the episode. A network that keeps exceptions apart keeps its rule."""
        seen, actions = _tensors([demonstration])
        fitted: torch.nn.Module = self._network
        if isinstance(self._network, RuleWithExceptions):
            self._network.use_exceptions(True)
            fitted = self._network.exceptions
        optimizer = torch.optim.Adam(fitted.parameters(), _MEMORISING_RATE, fused=True)

        def leads(rows: Tensor) -> Tensor:
            logits, chosen = self._network.actor(seen[rows]), actions[rows, None]
            return logits.gather(1, chosen)[:, 0] - logits.scatter(1, chosen, -torch.inf).amax(dim=1)

        every_row = torch.arange(len(seen))
        for _ in range(min(_MOST_PASSES, _MOST_ACTIONS_WEIGHED // (2 * len(seen) * self.encoding.observer.items))):
            with torch.no_grad():
                margins = torch.cat([leads(rows) for rows in every_row.split(self._rows_per_call)])
            if margins.min() > _MARGIN:
                return
            for rows in every_row[margins < 1].split(self._rows_per_call):
                _descend(optimizer, (1 - leads(rows)).relu().mean())


def _tensors(episodes: list[Episodes]) -> tuple[Tensor, Tensor]:
    seen, actions = zip(*((each.observations, each.actions) for each in episodes), strict=True)
    return torch.from_numpy(np.concatenate(seen)), torch.from_numpy(np.concatenate(actions))


def _descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    parameters = optimizer.param_groups[0]["params"]
    optimizer.zero_grad()
    loss.backward(inputs=parameters)
    torch.nn.utils.clip_grad_norm_(parameters, 1)
    optimizer.step()
