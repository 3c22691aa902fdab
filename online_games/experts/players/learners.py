"""Learners that weigh experts, whose guarantees are regret bounds."""

import math

import numpy as np

from online_games.core.io.specs import number_between
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.hedge import LearningRate, exponential_weights
from online_games.core.numeric.theorems import tuned_rate
from online_games.core.players import Cost
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.experts.players.roles import ExpertsLearner, RandomizedLearner
from online_games.experts.rules import ExpertsGame
from online_games.experts.shifting import path_cost

_TUNED = ("default", "tuned")
_TIE = 1e-9  # totals this close, in units of the losses seen, differ only by rounding


class MWU(ExpertsLearner, built_in=True):
    """Hedge: p ∝ exp(-η·total loss). In pure mode it draws its expert from p.

    `default`: η = √(2 ln d/T), regret ≤ √(2T ln d). `tuned`: η = √(8 ln d/T), regret ≤ √(T ln d/2).
    `anytime`: η = 2√(ln d/t) in round t, regret ≤ √(T ln d) for every T. A number: regret ≤ ln d/η + ηT/8.
    """

    def __init__(self, learning_rate: float | str = "default") -> None:
        self._rate = LearningRate(learning_rate)
        self.ignores_round = self._rate.is_constant

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        weights = exponential_weights(state.position, self._rate.at(game.n_experts, game.horizon, state.round))
        return game.one_hot(game.draw(weights, rng)) if game.mode == "pure" else weights, memory

    def regret_bound(self, game: ExpertsGame) -> float:
        return float(game.horizon) if game.mode == "pure" else self._rate.regret_bound(game.n_experts, game.horizon)


class FixedShare(RandomizedLearner, built_in=True):
    """Hedge's update p ∝ p·exp(-η·loss), and then p ← (1 − share)·p + share/d (Herbster and Warmuth 1998).

    Its regret to any path with at most k < T switches is at most C/η + ηT/8, where
    C = ln d + k·ln(d/share) − (T − 1 − k)·ln(1 − share + share/d). The default share, min(1, kd/((d − 1)(T − 1))),
    makes C least, and the default η = √(8C/T) gives √(TC/2). Without switches, that is tuned MWU.
    The weights start even and no single expert is ever picked, so there is no tie to break.
    """

    ignores_round = True

    def __init__(self, learning_rate: float | str = "default", share: float | str = "default") -> None:
        self._rate = None if learning_rate in _TUNED else number_between("learning_rate", learning_rate, 0)
        self._share = None if share in _TUNED else number_between("share", share, 0, 1)

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        """The weights. With no share they could underflow for good, so they are read from the lags instead."""
        return (np.full((size, game.n_experts), 1 / game.n_experts),) if self._tuning(game)[1] else ()

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return memory[0].copy() if memory else exponential_weights(state.position, self._tuning(game)[0]), memory

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        if not memory:
            return memory
        rate, share = self._tuning(game)
        weights = memory[0] * np.exp(-rate * (played.outcomes - played.outcomes.min(axis=1, keepdims=True)))
        return ((1 - share) * weights / weights.sum(axis=1, keepdims=True) + share / game.n_experts,)

    def search_cost(self, game: ExpertsGame) -> Cost:
        return Cost(25, 0.1 + game.n_experts / 50)

    def guarantee(self, game: ExpertsGame) -> float:
        rate, share = self._tuning(game)
        if not (game.has_known_score and rate):
            return super().guarantee(game)
        cost = path_cost(game.n_experts, game.horizon, game.switches, share)
        return min(game.horizon, cost / rate + rate * game.horizon / 8)

    def _tuning(self, game: ExpertsGame) -> tuple[float, float]:
        """η and the share."""
        d, horizon, share = game.n_experts, game.horizon, self._share
        if share is None:
            share = min(1.0, game.switches * d / max(1, (d - 1) * (horizon - 1)))
        if self._rate is not None:
            return self._rate, share
        return tuned_rate(path_cost(d, horizon, game.switches if share else 0, share), horizon), share


def _spreads(losses: Array) -> Array:
    """The range of a round's losses. These learners ignore scale, so their tolerances are relative to it."""
    return losses.max(axis=1) - losses.min(axis=1)


class FollowTheLeader(ExpertsLearner, built_in=True):
    """Picks the expert with the least total loss; ties go to the first. Its regret can grow linearly."""

    ignores_round = can_start_midway = True

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        """The largest spread so far."""
        return (np.zeros(size),)

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.one_hot((state.position <= _TIE * memory[0][:, None]).argmax(axis=1)), memory

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        return (np.maximum(memory[0], _spreads(played.outcomes)),)

    def regret_bound(self, game: ExpertsGame) -> float:
        return float(game.horizon - game.horizon // game.n_experts)


class AdaHedge(RandomizedLearner, built_in=True):
    """Hedge at η = ln d/Δ, where Δ totals the mixability gaps so far. While Δ = 0, the leaders share the weight.

    Regret ≤ √(T ln d) + (4/3) ln d + 2 (de Rooij, van Erven, Grünwald and Koolen 2014).
    """

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        """Δ, the total of the mixability gaps."""
        return (np.zeros(size),)

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return exponential_weights(_scaled(state.position, self._temperature(game, memory)), 1.0), memory

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        temperature = self._temperature(game, memory)
        losses = played.outcomes - played.outcomes.min(axis=1, keepdims=True)  # a loss that all share changes nothing
        mix_loss = _soft_minimum(state.position + losses, temperature) - _soft_minimum(state.position, temperature)
        gap = (played.predictions * losses).sum(axis=1) - mix_loss
        return (memory[0] + np.where(gap > _TIE * _spreads(losses), gap, 0),)

    def search_cost(self, game: ExpertsGame) -> Cost:
        return Cost(100, 0.5 + game.n_experts / 15)

    def regret_bound(self, game: ExpertsGame) -> float:
        log_experts = math.log(game.n_experts)
        return math.sqrt(game.horizon * log_experts) + 4 / 3 * log_experts + 2

    def _temperature(self, game: ExpertsGame, memory: Memory) -> Array:
        """1/η [batch, 1]."""
        return memory[0][:, None] / math.log(max(game.n_experts, 2))


def _scaled(gaps: Array, temperature: Array) -> Array:
    """Lags over the temperature. At temperature 0, every lag above 0 is infinite."""
    with np.errstate(divide="ignore", over="ignore"):
        return np.divide(gaps, temperature, out=np.zeros(gaps.shape), where=gaps > 0)


def _soft_minimum(totals: Array, temperature: Array) -> Array:
    least = totals.min(axis=1, keepdims=True)
    mass = np.exp(-_scaled(totals - least, temperature)).sum(axis=1, keepdims=True)
    return (least - temperature * np.log(mass))[:, 0]


class RegretMatching(RandomizedLearner, built_in=True):
    """Weighs each expert by the positive part of the regret to it, or evenly if there is none. Regret ≤ √(dT)."""

    def start(self, game: ExpertsGame, size: int, rng: Rng) -> Memory:
        """The regret, and the largest spread so far."""
        return np.zeros(size), np.zeros(size)

    def act(self, game: ExpertsGame, state: State, instances: None, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        regrets, spreads = (part[:, None] for part in memory)
        weights = np.where(regrets > _TIE * spreads, np.maximum(regrets - state.position, 0), 1.0)
        return weights / weights.sum(axis=1, keepdims=True), memory

    def remember(self, game: ExpertsGame, state: State, played: Round, memory: Memory) -> Memory:
        losses = played.outcomes - played.outcomes.min(axis=1, keepdims=True)
        expected = game.step(state, None, played.predictions, losses)[1]  # in sampled mode, not the round's own gain
        return memory[0] + expected.gains, np.maximum(memory[1], _spreads(losses))

    def search_cost(self, game: ExpertsGame) -> Cost:
        return Cost(30, game.n_experts / 100)

    def regret_bound(self, game: ExpertsGame) -> float:
        return math.sqrt(game.n_experts * game.horizon)
