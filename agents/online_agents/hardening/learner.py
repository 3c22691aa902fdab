"""A torch module as a learner."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from online_games import Game, InputError, Learner
from online_games.interface.games import Array, Cost, Instances, Memory, Rng, Round, State, charge
from online_games.interface.spaces import Encoding

_ROWS_PER_CALL = 4096
_NEAR_TIE = 1e-3  # a smaller logit is computed again alone, since float32's rounding depends on the batch


class ModuleLearner(Learner[Game, Memory], built_in=True):
    """Predicts 1 where the module's logit is above 0, or weighs the experts by the softmax of its logits.

    It keeps the observation of the game that it was made for. With `any_horizon`, it takes a round past that game's
    last for the last, and remembers none of them.
    """

    def __init__(self, module: nn.Module, encoding: Encoding, any_horizon: bool = False) -> None:
        self.module, self.encoding, self._any_horizon = module, encoding, any_horizon
        self.users_code, self._last_round = (module,), encoding.game.horizon - 1

    @property
    def name(self) -> str:
        return self.spec or type(self.module).__name__

    def why_unfit(self, game: Any) -> str | None:
        own = self.encoding.game
        fits = (game.kind, game.subject, game.mode == "pure") == (own.kind, own.subject, own.mode == "pure")
        return None if fits and (self._any_horizon or game.horizon == own.horizon) else f"it was trained on {own}"

    def logits(self, observations: Tensor) -> Tensor:
        """[batch, actions]. In classification, the logit of label 0 is 0."""
        game, size, outputs = self.encoding.game, len(observations), self.module(observations)
        shapes: list[tuple[int, ...]] = [(size,), (size, 1)] if game.asks_questions else [(size, game.n_actions)]
        if size == 1:
            shapes.append(shapes[0][1:])  # `squeeze()` drops a batch of one
        if not isinstance(outputs, Tensor) or outputs.shape not in shapes:
            wanted = "the logit of label 1" if game.asks_questions else "a logit for each expert"
            got = f"shape {tuple(outputs.shape)}" if isinstance(outputs, Tensor) else type(outputs).__name__
            raise InputError(f"the module must give {wanted}, of shape {shapes[0]} for {size} observations; got {got}")
        outputs = outputs.reshape(size, -1)
        return torch.cat([torch.zeros_like(outputs), outputs], dim=1) if game.asks_questions else outputs

    @torch.no_grad()
    def try_out(self) -> None:
        """One call in evaluation mode, which shows a wrong size at once and gives lazy layers their weights."""
        size, name = self.encoding.observer.size, self.encoding.observation
        game, observer = self.encoding.game, self.encoding.observer
        first = observer.observe(game.start(), np.zeros(1, int) if game.asks_questions else None, observer.start(1))
        self.module.eval()
        try:
            self.logits(torch.from_numpy(first))
        except RuntimeError as error:
            raise InputError(f"the module failed on observation={name!r}, of shape (batch, {size}): {error}") from error
        self.module.train()

    def start(self, game: Game, size: int, rng: Rng) -> Memory:
        return self.encoding.observer.start(size)

    @torch.no_grad()
    def act(self, game: Game, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        charge(calls=len(state.position))
        state = state._replace(round=min(state.round, self._last_round))
        seen = torch.from_numpy(self.encoding.observer.observe(state, instances, memory))
        logits = torch.cat([self.logits(rows) for rows in seen.split(_ROWS_PER_CALL)])
        if not logits.isfinite().all():
            raise InputError("the module gave a logit that is NaN or infinite")
        if len(seen) > 1:
            self._require_same_alone(seen, logits)
        if not game.asks_questions:
            return logits.double().softmax(dim=1).numpy(), memory
        for row in np.flatnonzero(logits[:, 1].abs() < _NEAR_TIE).tolist() if len(seen) > 1 else ():
            logits[row] = self.logits(seen[row : row + 1])[0]
        return (logits[:, 1] > 0).double().numpy(), memory

    def _require_same_alone(self, seen: Tensor, logits: Tensor) -> None:
        """A search asks in batches and a game asks one row, so a proof needs both to agree."""
        if (self.logits(seen[-1:])[0] - logits[-1]).abs().max() > _NEAR_TIE * max(1, float(logits.abs().max())):
            raise InputError(
                "the module's logit for an observation must depend on nothing else, but it changed when that "
                "observation was asked again alone. Look for a recurrent or attention layer without "
                "`batch_first=True`, statistics of the batch, state kept between calls, or noise in evaluation mode"
            )

    def remember(self, game: Game, state: State, played: Round, memory: Memory) -> Memory:
        return memory if state.round >= self._last_round else self.encoding.observer.remember(state, played, memory)

    def search_cost(self, game: Game) -> Cost:
        return Cost(300, 3)
