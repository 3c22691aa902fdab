"""Learners that weigh experts, whose guarantees are regret bounds."""

import math

import numpy as np

from online_games.core import fit, theorems
from online_games.core.arrays import Array
from online_games.core.compiling import compiled
from online_games.core.errors import unknown
from online_games.core.game import Instances, Round, State
from online_games.core.players import AnyGame, Learner, Memory, Rng
from online_games.core.specs import number_between

_TIE = 1e-9  # totals this close differ only by rounding
_NAMED_RATES = ("default", "tuned", "anytime")


@compiled
def exponential_weights(gaps: Array, learning_rate: float) -> Array:
    """p ∝ exp(-η·gap). The leader's gap is 0, so the total never underflows."""
    weights = np.empty(gaps.shape)
    for row in range(len(gaps)):
        total = 0.0
        for expert in range(gaps.shape[1]):
            weights[row, expert] = math.exp(-learning_rate * gaps[row, expert]) if gaps[row, expert] else 1.0
            total += weights[row, expert]
        for expert in range(gaps.shape[1]):
            weights[row, expert] /= total
    return weights


class _Exponential(Learner):
    def __init__(self, learning_rate: float | str = "default") -> None:
        if isinstance(learning_rate, str) and learning_rate not in _NAMED_RATES:
            raise unknown("learning_rate (a number, or a name)", learning_rate, _NAMED_RATES)
        self._rate = (
            learning_rate if isinstance(learning_rate, str) else number_between("learning_rate", learning_rate, 0)
        )
        self.ignores_round = learning_rate != "anytime"

    def _learning_rate(self, n_experts: int, horizon: int, round: int) -> float:
        if self._rate == "default":
            return math.sqrt(2 * math.log(n_experts) / horizon)
        if self._rate == "anytime":
            return 2 * math.sqrt(math.log(n_experts) / (round + 1))
        return theorems.tuned_rate(math.log(n_experts), horizon) if self._rate == "tuned" else float(self._rate)

    def _regret_bound(self, n_experts: int, horizon: int) -> float:
        if self._rate == "anytime":
            return min(horizon, math.sqrt(horizon * math.log(n_experts)))
        return theorems.hedge_bound(n_experts, horizon, self._learning_rate(n_experts, horizon, 0))


class MWU(_Exponential):
    """Hedge: p ∝ exp(-η·total loss). In pure mode it draws its expert from p.

    `default`: η = √(2 ln d/T), regret ≤ √(2T ln d). `tuned`: η = √(8 ln d/T), regret ≤ √(T ln d/2).
    `anytime`: η = 2√(ln d/t) in round t, regret ≤ √(T ln d) for every T. A number: regret ≤ ln d/η + ηT/8.
    """

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_kind(game, "experts")

    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        weights = exponential_weights(state.position, self._learning_rate(game.n_experts, game.horizon, state.round))
        return game.one_hot(game.draw(weights, rng)) if game.mode == "pure" else weights, memory

    def guarantee(self, game: AnyGame) -> float:
        return float(game.horizon) if game.mode == "pure" else self._regret_bound(game.n_experts, game.horizon)


class ClassMWU(_Exponential):
    """MWU with the hypotheses as its experts, and the same bounds. It predicts their weighted vote.

    In pure mode the vote is rounded, with ties to 0, which at most doubles the loss.
    """

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game)

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        # Only the agnostic game's position goes on counting a hypothesis's errors however many they are.
        return () if game.noise == "any" else (np.zeros((size, len(game.hypotheses)), np.int32),)

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        rate = self._learning_rate(len(game.hypotheses), game.horizon, state.round)
        weights = exponential_weights(memory[0] if memory else state.position, rate)
        vote = np.minimum((weights * game.hypotheses.table.T[instances]).sum(axis=1), 1)
        return (vote > 0.5 + _TIE).astype(float) if game.mode == "pure" else vote, memory

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        return tuple(gaps_after(game, gaps, played) for gaps in memory)

    def guarantee(self, game: AnyGame) -> float:
        regret = self._regret_bound(len(game.hypotheses), game.horizon)
        if game.noise == "any":
            return float(game.horizon) if game.mode == "pure" else regret
        return min(game.horizon, (regret + game.noise) * (2 if game.mode == "pure" else 1))


def gaps_after(game: AnyGame, gaps: Array, played: Round) -> Array:
    errors = gaps + (game.hypotheses.table.T[played.instances] != played.outcomes[:, None])
    return errors - errors.min(axis=1, keepdims=True)


class FollowTheLeader(Learner):
    """Picks the expert with the least total loss; ties go to the first. Its regret can grow linearly."""

    ignores_round = True

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_kind(game, "experts")

    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.one_hot((state.position <= _TIE).argmax(axis=1)), memory

    def guarantee(self, game: AnyGame) -> float:
        return float(game.horizon - game.horizon // game.n_experts)


class _Adaptive(Learner):
    """Remembers one running total for each game."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_kind(game, "experts") or fit.not_randomized(game)

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        return (np.zeros(size),)


class AdaHedge(_Adaptive):
    """Hedge at η = ln d/Δ, where Δ totals the mixability gaps so far. While Δ = 0, the leaders share the weight.

    Regret ≤ √(T ln d) + (4/3) ln d + 2 (de Rooij, van Erven, Grünwald and Koolen 2014).
    """

    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return exponential_weights(state.position / self._temperature(game, memory), 1.0), memory

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        temperature = self._temperature(game, memory)
        mix_loss = _soft_minimum(state.position + played.outcomes, temperature) - _soft_minimum(
            state.position, temperature
        )
        gap = (played.predictions * played.outcomes).sum(axis=1) - mix_loss
        return (memory[0] + np.where(gap > _TIE, gap, 0),)

    def guarantee(self, game: AnyGame) -> float:
        log_experts = math.log(game.n_experts)
        return min(game.horizon, math.sqrt(game.horizon * log_experts) + 4 / 3 * log_experts + 2)

    def _temperature(self, game: AnyGame, memory: Memory) -> Array:
        """1/η [batch, 1]. The floor stands in for η = ∞."""
        return np.maximum(memory[0] / math.log(max(game.n_experts, 2)), 1e-100)[:, None]


def _soft_minimum(totals: Array, temperature: Array) -> Array:
    least = totals.min(axis=1, keepdims=True)
    return (least - temperature * np.log(np.exp((least - totals) / temperature).sum(axis=1, keepdims=True)))[:, 0]


class RegretMatching(_Adaptive):
    """Weighs each expert by the positive part of the regret to it, or evenly if there is none. Regret ≤ √(dT)."""

    def act(self, game: AnyGame, state: State, instances: Instances, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        regrets = memory[0][:, None]
        weights = np.where(regrets > _TIE, np.maximum(regrets - state.position, 0), 1.0)
        return weights / weights.sum(axis=1, keepdims=True), memory

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        # The expected regret, which in sampled mode is not the round's gain.
        return (memory[0] + game.step(state, None, played.predictions, played.outcomes)[1].gains,)

    def guarantee(self, game: AnyGame) -> float:
        return min(game.horizon, math.sqrt(game.n_experts * game.horizon))
