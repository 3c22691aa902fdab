"""Evolution strategies: each game of a batch is played by the network with different noise on its weights."""

from typing import Any, cast

import gymnasium
import numpy as np
import torch
from scipy.stats import rankdata
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from online_agents.networks.policies import new_policy
from online_agents.networks.rows import RowScorer, row_scores
from online_agents.training.method import Trainee
from online_games import OrderGame
from online_games.interface.games import Array
from online_games.interface.spaces import Encoding

NETWORK, OBSERVATION = "rows", "opponent"
_SCORE_OFFSET = 5  # mistakes, so that scores near 0 do not look widely spread once their logarithm is taken
_SPREAD_POWER = 0.4  # 0 would weigh all tasks alike, and 1 in proportion to the spread of their scores


class EvolvingTrainee(Trainee):
    def __init__(self, game: OrderGame, seed: int) -> None:
        torch.manual_seed(seed)
        policy = new_policy(NETWORK, encoding := Encoding(game, "adversary", OBSERVATION))
        self._weights = cast(RowScorer, policy.mlp_extractor).actor_weights()
        optimizer = torch.optim.AdamW(self._weights.values(), betas=(0.95, 0.999), weight_decay=0.02)
        super().__init__(encoding, NETWORK, policy, optimizer)

    def noise(self, count: int) -> Tensor:
        return torch.randn(count, sum(tensor.numel() for tensor in self._weights.values()))

    @torch.no_grad()
    def scores(self, game: OrderGame, learner: Any, changes: Tensor) -> Array:
        """One episode of the adversary's env for each change [networks, weights] to the weights."""
        changed = self._shaped(parameters_to_vector(self._weights.values()) + changes)
        weights = [part.contiguous() for part in changed.values()]
        options: dict[str, Any] = {"data": game.data, "window": game.window, "mode": game.mode, "opponent": learner}
        env = gymnasium.make_vec("OnlineGames/OrderAdversary-v0", len(changes), observation=OBSERVATION, **options)
        observations, scores = env.reset(seed=self.steps)[0], np.zeros(len(changes))
        for _ in range(game.horizon):
            slots = row_scores(torch.from_numpy(observations), *weights).numpy().argmax(axis=1)
            observations, rewards, *_ = env.step(slots)
            scores += rewards
        return scores

    def climb(self, noise: Tensor, scores: Array, rate: float) -> None:
        """One step of Adam on the scores' ranks, so that no task dominates. Widely spread scores count a bit more."""
        weight = np.log(scores + _SCORE_OFFSET).std() ** _SPREAD_POWER
        gradient = torch.from_numpy(weight * (rankdata(scores) / (len(scores) + 1) - 0.5)).float() @ noise
        for name, part in self._shaped(-gradient).items():
            self._weights[name].grad = part
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()

    @torch.no_grad()
    def move(self, change: Tensor) -> None:
        for name, part in self._shaped(change).items():
            self._weights[name] += part

    def _shaped(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([tensor.numel() for tensor in self._weights.values()], dim=-1)
        return {
            name: part.unflatten(-1, own.shape) for (name, own), part in zip(self._weights.items(), parts, strict=True)
        }
