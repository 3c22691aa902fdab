"""PPO on whole episodes of unequal lengths, and the imitation of one episode."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from online_agents.networks.opponent import MistakeChooser
from online_agents.networks.policies import new_policy
from online_agents.training.adversaries.episodes import Episodes
from online_agents.training.method import Trainee
from online_games.interface.games import Array, Rng
from online_games.interface.spaces import CLOCK, Encoding

NETWORK = "opponent"
_LEARNING_RATE = 6e-3
_GAMMA, _LAMBDA, _CLIP = 0.99, 0.9, 0.2
_VALUE_SCALE = 20  # the critic's unit, in mistakes
_MINIBATCH, _LEAST_UPDATES = 1024, 8
_IMITATION_RATE, _MOST_IMITATION_STEPS = 1e-3, 3000
_MARGIN = 0.1  # by which an imitated action's logit leads, so that no rounding can change the move


class EpisodeTrainee(Trainee):
    def __init__(self, encoding: Encoding, seed: int) -> None:
        torch.manual_seed(seed)
        self._policy = new_policy(NETWORK, encoding)
        self.chooser = cast(MistakeChooser, self._policy.mlp_extractor)
        optimizer = torch.optim.Adam(self._policy.parameters(), _LEARNING_RATE, fused=True)
        super().__init__(encoding, NETWORK, self._policy, optimizer)

    def forget(self) -> None:
        """Draws new weights."""
        self._policy.load_state_dict(dict(new_policy(NETWORK, self.encoding).named_parameters()), strict=False)
        self.optimizer.state.clear()

    def sample(self, observations: Array, rng: Rng, deterministic: Array) -> Array:
        with torch.inference_mode():
            policy = self.chooser.actor(torch.from_numpy(observations)).softmax(dim=1)
            totals = policy.cumsum(dim=1).numpy()
        drawn = (totals >= (1 - rng.random((len(totals), 1), np.float32)) * totals[:, -1:]).argmax(axis=1)
        return np.where(deterministic, policy.numpy().argmax(axis=1), drawn)

    def improve(self, episodes: Episodes, opening: int, exploration: float) -> None:
        """One pass of PPO. The first moves were not the policy's own, so there it imitates `opening` instead.

        `exploration` weighs the divergence from the network's prior, which takes the place of PPO's entropy bonus.
        """
        seen, is_first = torch.from_numpy(episodes.observations), torch.from_numpy(episodes.rounds == 0)
        actions = torch.from_numpy(episodes.actions).masked_fill(is_first, opening)[:, None]
        with torch.no_grad():
            log_policy, values = self._evaluate(seen)
        old = log_policy.gather(1, actions)[:, 0]
        advantages = torch.from_numpy(_advantages(episodes, _VALUE_SCALE * values.numpy()))
        targets = values + advantages / _VALUE_SCALE
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 0.1)
        for rows in torch.randperm(len(seen)).tensor_split(max(_LEAST_UPDATES, len(seen) // _MINIBATCH)):
            if not len(rows):
                break
            batch, advantage = seen[rows], advantages[rows]
            log_policy, values = self._evaluate(batch)
            chosen = log_policy.gather(1, actions[rows])[:, 0]
            ratio = (chosen - old[rows]).clamp(max=10).exp()
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantage)
            divergence = (log_policy.clamp(min=-30).exp() * (log_policy - self.chooser.prior(batch))).sum(dim=1)
            losses = exploration * divergence - chosen.where(is_first[rows], gain) + (values - targets[rows]) ** 2
            self._descend(self.optimizer, losses.mean())

    def imitate(self, episode: Episodes) -> None:
        """Fits the policy to one episode, until its deterministic play repeats it."""
        steps = _steps_that_matter(episode)
        seen, actions = torch.from_numpy(episode.observations[steps]), torch.from_numpy(episode.actions[steps, None])
        optimizer = torch.optim.Adam(self._policy.parameters(), _IMITATION_RATE, fused=True)
        for _ in range(min(_MOST_IMITATION_STEPS, 2**29 // seen.numel())):
            logits = self.chooser.actor(seen)
            leads = logits.gather(1, actions)[:, 0] - logits.scatter(1, actions, -torch.inf).amax(dim=1)
            if leads.min() > _MARGIN:
                return
            self._descend(optimizer, (1 - leads).relu().mean())

    def _evaluate(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, hidden = self.chooser.outputs(observations)
        return logits.log_softmax(dim=1), self._policy.value_net(hidden)[:, 0]

    def _descend(self, optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._policy.parameters(), 1)
        optimizer.step()


def _steps_that_matter(episode: Episodes) -> Array:
    """Up to the highest score. Of steps that look the same to the network, only the last can be imitated."""
    backwards = np.arange(episode.gains.cumsum().argmax(), -1, -1)
    return np.asarray(backwards[np.unique(episode.observations[backwards, :-CLOCK], axis=0, return_index=True)[1]])


def _advantages(episodes: Episodes, values: Array) -> Array:
    """Generalised advantage estimates. An episode is worth 0 after its last step."""
    places = episodes.rounds, episodes.games
    later, gains = np.zeros((2, episodes.rounds[-1] + 2, episodes.games.max() + 1), np.float32)
    later[places], gains[places] = values, episodes.gains
    surprises = gains[:-1] + _GAMMA * later[1:] - later[:-1]
    for round in reversed(range(len(surprises) - 1)):
        surprises[round] += _GAMMA * _LAMBDA * surprises[round + 1]
    return np.asarray(surprises[places])
