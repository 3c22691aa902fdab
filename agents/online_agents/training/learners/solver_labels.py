"""A learner's network that imitates SOA: it is fitted to the labels that the Littlestone solver prefers."""

import contextlib
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim import Optimizer

from online_agents.networks.policies import new_policy
from online_agents.training.method import Trainee
from online_games import BudgetExceeded
from online_games.interface.classification import FiniteClass, SideObserver, littlestone_solver, sizes, split
from online_games.interface.games import Array, working
from online_games.interface.spaces import Encoding

UNKNOWN = -2  # the empty version space has dimension -1
_SOLVER_BUDGET, _SPACES_AT_ONCE = 1_500_000, 256
_MOST_CELLS = 2**24  # the most numbers in the examples kept; the oldest go first
_BATCH, _UPDATES_PER_DRAW, _ROWS_PER_CALL = 128, 50, 4096
_WEIGHT_DECAY = 1.0


def side_dimensions(hypotheses: FiniteClass, spaces: Array, points: Array, budget: int = _SOLVER_BUDGET) -> Array:
    """[batch, 2]: Ldim of the hypotheses that label each point 0 and 1. Past the `budget`, the largest are UNKNOWN."""
    sides, solver = split(spaces, hypotheses.columns[points]), littlestone_solver(hypotheses)
    dimensions, smallest_first = np.full(len(sides), UNKNOWN), np.argsort(sizes(sides), kind="stable")
    with contextlib.suppress(BudgetExceeded), working("the solver's labels", budget, lambda: (0, 0)):
        for first in range(0, len(sides), _SPACES_AT_ONCE):
            rows = smallest_first[first : first + _SPACES_AT_ONCE]
            dimensions[rows] = solver.dimensions(sides[rows])
    return dimensions.reshape(-1, 2)


class ImitationTrainee(Trainee):
    """Keeps the observations on which one label is better than the other, and is fitted to them."""

    def __init__(
        self,
        encoding: Encoding,
        network: str,
        module: nn.Module,
        optimizer: Optimizer,
        actor: Callable[[Tensor], Tensor],
    ) -> None:
        """`actor` gives the logits of both labels."""
        super().__init__(encoding, network, module, optimizer)
        self._actor = actor
        self._observations, self._labels = [torch.empty(0, encoding.observer.size)], [torch.empty(0, dtype=torch.int64)]

    @classmethod
    def of_network(cls, encoding: Encoding, network: str, seed: int) -> "ImitationTrainee":
        torch.manual_seed(seed)
        policy = new_policy(network, encoding, optimizer_class=torch.optim.AdamW)
        return cls(encoding, network, policy, policy.optimizer, policy.mlp_extractor.forward_actor)

    def predict(self, observations: Array) -> Array:
        return self._logits(torch.from_numpy(observations)).argmax(dim=1).numpy()

    def hardest(self, observations: Array, labels: Array) -> Array:
        """The rows, from the highest loss to the lowest."""
        logits = self._logits(torch.from_numpy(observations)).numpy()
        return np.argsort((logits[:, 1] - logits[:, 0]) * (2 * labels - 1), kind="stable")

    def show(self, observations: Array, dimensions: Array) -> None:
        """Stores the examples, labelled by `dimensions` from `side_dimensions`. Each row counts as a step."""
        matters = (dimensions[:, 0] != dimensions[:, 1]) & (dimensions != UNKNOWN).all(axis=1)
        if isinstance(observer := self.encoding.observer, SideObserver):
            matters &= ~observer.is_marked(observations)  # a marked side is predicted whatever the weights
        self._observations.append(torch.from_numpy(observations[matters]))
        self._labels.append(torch.from_numpy(dimensions[matters].argmax(axis=1)))
        self.steps += len(observations)

    def fit_hardest(self, updates: int, learning_rate: float) -> None:
        """For one class, where one wrong label spoils the worst case. Half the draws favour a high loss."""
        observations, labels = self._examples()
        for _ in range(updates // _UPDATES_PER_DRAW if len(labels) else 0):
            losses = cross_entropy(self._logits(observations), labels, reduction="none").clamp(max=1)
            drawn = torch.multinomial(losses + losses.mean() + 1e-9, _UPDATES_PER_DRAW * _BATCH, replacement=True)
            for rows in drawn.split(_BATCH):
                self._update(observations[rows], labels[rows], learning_rate, 0)

    def fit_evenly(self, updates: int, learning_rate: float) -> None:
        """For many classes, where learning the odd cases by heart would harm the rest. The rate falls to 0."""
        observations, labels = self._examples()
        for update in range(updates if len(labels) else 0):
            rows = torch.randint(len(labels), (2 * _BATCH,))
            self._update(observations[rows], labels[rows], learning_rate * (1 - update / updates), _WEIGHT_DECAY)

    def _examples(self) -> tuple[Tensor, Tensor]:
        kept = _MOST_CELLS // self.encoding.observer.size
        self._observations, self._labels = [torch.cat(self._observations)[-kept:]], [torch.cat(self._labels)[-kept:]]
        return self._observations[0], self._labels[0]

    def _update(self, observations: Tensor, labels: Tensor, learning_rate: float, weight_decay: float) -> None:
        self.optimizer.param_groups[0].update(lr=learning_rate, weight_decay=weight_decay)
        self.optimizer.zero_grad()
        cross_entropy(self._actor(observations), labels).backward()
        self.optimizer.step()

    def _logits(self, observations: Tensor) -> Tensor:
        was_training = self.module.training
        self.module.eval()  # dropout would blur the losses, and batch normalisation cannot train on one row
        with torch.no_grad():
            logits = torch.cat([self._actor(rows) for rows in observations.split(_ROWS_PER_CALL)])
        self.module.train(was_training)
        return logits
