"""How a module is searched and trained: on unsafe predictions in classification, and on regret with experts."""

import copy
import time
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from online_agents.hardening.learner import ModuleLearner
from online_agents.training.learners.counterexamples import CounterexampleSearch
from online_agents.training.learners.solver_labels import ImitationTrainee
from online_agents.training.loop import Trainer, scheduled
from online_games import minimax_value
from online_games.interface.games import UNLIMITED, Rng
from online_games.interface.search import Beam, attempting, game_value, loss_guide

_UPDATES = 50  # between two searches
_RATES = 1e-2, 3e-4  # the first and the last, joined geometrically
_FITS_TO_HALVE_THE_RATE = 4
_FEW_UNSAFE, _LEAST_RATE_SHARE = 0.003, 0.2  # near the end, a full step would spoil more answers than it mends
_BEAM_WIDTH, _SEQUENCES_FOUND, _MOST_ROUNDS_KEPT, _ROUNDS_PER_UPDATE = 16_384, 256, 32_768, 1024
_TEMPERATURES = 0.1, 0.01  # of the soft maximum over sequences, in units of the value
_NEAR_ENOUGH = 1.01  # times the value, which descent never reaches


class Hardening(Trainer[nn.Module]):
    """Its run is measured in seconds."""

    unit, is_proved = "s", False

    def __init__(self, learner: ModuleLearner, rng: Rng) -> None:
        self.learner, self.game, self.rng = learner, learner.encoding.game.in_expectation(), rng
        self.optimizer = torch.optim.AdamW([each for each in learner.module.parameters() if each.requires_grad])
        self._began = time.monotonic()

    @property
    def spent(self) -> int:
        return int(time.monotonic() - self._began)

    def snapshot(self) -> nn.Module:
        return copy.deepcopy(self.learner.module).eval()

    def replaces(self, measure: float, best: float) -> bool:
        return measure <= best


class SafePredictions(Hardening):
    """Fits the module to a `CounterexampleSearch`. The measure is the share of questions with an unsafe answer."""

    def __init__(self, learner: ModuleLearner, rng: Rng, conservative: bool) -> None:
        super().__init__(learner, rng)
        self._trainee = ImitationTrainee(learner.encoding, "", learner.module, self.optimizer, learner.logits)
        self._search = CounterexampleSearch(self._trainee, round(minimax_value(self.game)), conservative, rng)
        self._fits, self._unsafe_share = 0, 1.0

    def measure(self, network: nn.Module) -> float:
        self._unsafe_share = self._search.unsafe_share(ModuleLearner(network, self.learner.encoding))
        self.is_proved = self._search.has_proved
        return self._unsafe_share

    def replaces(self, measure: float, best: float) -> bool:
        """A search that found nothing has widened, so that the next one says more."""
        return measure <= best or not best

    def is_done(self, best: float) -> bool:
        return self.is_proved

    def advance(self, most: int) -> None:
        if self._unsafe_share:
            damping = np.clip((self._unsafe_share / _FEW_UNSAFE) ** 0.5, _LEAST_RATE_SHARE, 1).item()
            self._trainee.fit_hardest(3 * _UPDATES, damping * _RATES[0] / (1 + self._fits / _FITS_TO_HALVE_THE_RATE))
            self._fits += 1

    def describe(self, best: float) -> str:
        return f"unsafe on {best:.2%}"


class LeastRegret(Hardening):
    """Descends on a soft maximum of the regret over the hardest 0/1 sequences that beams have found.

    Descent never reaches the value exactly, so nothing is proved, and the run ends within 1% of the value.
    """

    def __init__(self, learner: ModuleLearner, rng: Rng) -> None:
        super().__init__(learner, rng)
        self._value = max(game_value(self.game).lower, 1e-3)
        self._losses = np.zeros((0, self.game.horizon, self.game.n_actions))

    def measure(self, network: nn.Module) -> float:
        game: Any = self.game
        learner = ModuleLearner(network, self.learner.encoding)
        width = max(4, _BEAM_WIDTH * 16 // (game.horizon * game.n_actions))
        with attempting(game, learner, UNLIMITED) as attempt:
            found = Beam(attempt, loss_guide(game, self.rng), width).run(None, _SEQUENCES_FOUND)
        hardest = np.zeros((len(found.scores), game.horizon, game.n_actions))
        if found.outcomes.size:  # a sequence may end early, and then no expert loses again
            hardest[:, : found.outcomes.shape[1]] = found.outcomes
        losses = torch.tensor(np.unique(np.concatenate([self._losses, hardest]), axis=0), dtype=torch.float32)
        seen = self._observed(losses)
        with torch.no_grad():
            regrets = _regrets(learner, seen, losses)
        kept = regrets.argsort(descending=True)[: max(_SEQUENCES_FOUND, _MOST_ROUNDS_KEPT // game.horizon)]
        self._pool, self._losses = (seen[kept], losses[kept], regrets[kept]), losses[kept].double().numpy()
        return float(regrets.max())

    def is_done(self, best: float) -> bool:
        return best <= _NEAR_ENOUGH * self._value

    def describe(self, best: float) -> str:
        return f"regret found {best:.4g}"

    def advance(self, most: int) -> None:
        progress = self.spent / most
        (seen, losses, regrets), count = self._pool, max(8, _ROUNDS_PER_UPDATE // self.game.horizon)
        temperature = scheduled(_TEMPERATURES, progress) * self._value
        self.optimizer.param_groups[0].update(lr=scheduled(_RATES, progress) / 2, weight_decay=0)
        for _ in range(_UPDATES // 2):
            chances = (regrets / (3 * temperature)).softmax(dim=0) + 0.3 / len(regrets)
            rows = torch.multinomial(chances, min(count, len(regrets)))
            self.optimizer.zero_grad()
            now = _regrets(self.learner, seen[rows], losses[rows])
            (temperature * (now / temperature).logsumexp(dim=0)).backward()
            self.optimizer.step()
            regrets[rows] = now.detach()

    def _observed(self, losses: Tensor) -> Tensor:
        """[sequences, rounds, size]. No observation of this game shows the learner's own weights."""
        game, observer, seen = self.game, self.learner.encoding.observer, []
        state, memory = game.start(len(losses)), observer.start(len(losses))
        for outcomes in np.ascontiguousarray(losses.double().numpy().swapaxes(0, 1)):
            seen.append(observer.observe(state, None, memory))
            after, played = game.step(state, None, outcomes, outcomes)
            state, memory = after, observer.remember(state, played, memory)
        return torch.from_numpy(np.stack(seen, axis=1))


def _regrets(learner: ModuleLearner, seen: Tensor, losses: Tensor) -> Tensor:
    weights = learner.logits(seen.flatten(0, 1)).softmax(dim=1).view_as(losses)
    return (weights * losses).sum(dim=(1, 2)) - losses.sum(dim=1).amin(dim=1)
