"""Scripted adversaries of the experts game, and the one that gives a fixed table of losses."""

from typing import Any

import numpy as np

from online_games.core.baselines.mixture import AdversaryMixture
from online_games.core.baselines.replay import Locate, Replay
from online_games.core.game import Game
from online_games.core.io.specs import number_between
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled
from online_games.core.rounds import Instances, Memory, Rng, State
from online_games.experts.players.roles import ExpertsAdversary
from online_games.experts.rules import ExpertsGame


class Cover(ExpertsAdversary, built_in=True):
    """Gives loss 1 to the heaviest expert, the first on a tie. Forces regret T - ⌊T/d⌋ ≥ T/2 on a pure learner."""

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return game.one_hot(predictions.argmax(axis=1))


class Bernoulli(ExpertsAdversary, built_in=True):
    """Gives each expert loss 1 with probability p, independently."""

    def __init__(self, p: float = 0.5) -> None:
        self._probability = number_between("p", p, 0, 1)

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return (rng.random(predictions.shape) < self._probability).astype(float)


class Stochastic(ExpertsAdversary, built_in=True):
    """Draws each expert's chance of a loss evenly from [0, 1] for the game, and then its losses independently."""

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        return (rng.random((size, game.n_experts)),)

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return (rng.random(predictions.shape) < memory[0]).astype(float)


class Comb(ExpertsAdversary, built_in=True):
    """Ranks the experts by total loss, ties by index, and tosses a coin to give loss 1 to the odd or the even ranks.

    Its expected regret is the same against every learner, and is the minimax regret for two experts.
    """

    def answer(
        self, game: ExpertsGame, state: State, instances: None, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        losses, rows = np.empty(predictions.shape), np.arange(len(predictions))
        _comb(state.position, rows, rng.random(len(rows)), losses)
        return losses


class LossReplay(Replay[ExpertsGame], built_in=True):
    game_type = ExpertsGame

    def __init__(self, losses: Array, locate: Locate | None = None) -> None:
        super().__init__(None, losses, locate)

    def _illegal_move(self, game: ExpertsGame) -> str | None:
        if self.outcomes.shape[1] != game.n_experts:
            return f"it has {self.outcomes.shape[1]} experts, and the game has {game.n_experts}"
        if game.losses == "binary" and len(fractional := np.argwhere(self.outcomes % 1)):
            return self._problem_at(fractional[0, 0], fractional[0, 1], "is not a binary loss")
        return None


class ScriptedMixture(AdversaryMixture, built_in=True):
    """Draws `cover`, `bernoulli` or `comb` for each game.

    This equals an AdversaryMixture of the three, but is faster: each fills in its own rows, so no batch is sorted.
    """

    def __init__(self) -> None:
        super().__init__([Cover(), Bernoulli(), Comb()])

    def start(self, game: Game, size: int, rng: Rng) -> Any:
        return tuple(self.draw_rows(size, rng))

    def answer(
        self, game: Game, state: State, instances: Instances, predictions: Array, memory: Any, rng: Rng
    ) -> Array:
        cover, bernoulli, comb = memory
        losses: Array = np.zeros(predictions.shape)
        uniform = rng.random(len(bernoulli) * losses.shape[1] + len(comb))
        _mixed_losses(state.position, predictions, cover, bernoulli, comb, uniform, losses)
        return losses


_MOST_RANKED_BY_COUNTING = 32  # with so few experts, counting those ahead is faster than sorting


@compiled
def _comb(gaps: Array, rows: Array, coins: Array, losses: Array) -> None:
    n_experts = gaps.shape[1]
    if n_experts > _MOST_RANKED_BY_COUNTING:
        for place, row in enumerate(rows):
            for rank, expert in enumerate(np.argsort(gaps[row], kind="mergesort")):
                losses[row, expert] = (rank + (coins[place] < 0.5)) & 1
        return
    by_expert, ranks = np.empty((n_experts, len(rows))), np.empty(len(rows), np.int64)
    for expert in range(n_experts):  # loops over the batch come innermost, where they are vectorised
        for place in range(len(rows)):
            by_expert[expert, place] = gaps[rows[place], expert]
    for expert in range(n_experts):
        for place in range(len(rows)):
            ranks[place] = coins[place] < 0.5
        for other in range(n_experts):
            for place in range(len(rows)):
                own, theirs = by_expert[expert, place], by_expert[other, place]
                ranks[place] += (theirs < own) | ((theirs == own) & (other < expert))
        for place in range(len(rows)):
            losses[rows[place], expert] = ranks[place] & 1


@compiled
def _mixed_losses(
    gaps: Array, weights: Array, cover: Array, bernoulli: Array, comb: Array, uniform: Array, losses: Array
) -> None:
    n_experts = gaps.shape[1]
    for row in cover:
        heaviest, most = 0, weights[row, 0]
        for expert in range(1, n_experts):
            heaviest += (expert - heaviest) * (weights[row, expert] > most)  # a branch here would be mispredicted
            most = max(most, weights[row, expert])
        losses[row, heaviest] = 1
    for expert in range(n_experts):
        for place in range(len(bernoulli)):
            losses[bernoulli[place], expert] = uniform[place * n_experts + expert] < 0.5
    _comb(gaps, comb, uniform[len(bernoulli) * n_experts :], losses)
