"""Minimax regret in the mixed experts game, by backward induction with a linear program for each position.

Losses in {0,1} suffice, because the value is convex in them. Experts are interchangeable, so lags are sorted; and an
expert whose lag is at least the rounds left can no longer lead, so lags are capped there.
"""

import itertools
import math

import numpy as np

from online_games.core.budget import Budget
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import State
from online_games.experts.rules import ExpertsGame, loss_grid
from online_games.search.moves import outcomes_after

CONSTRAINTS_PER_BLOCK = 2000  # HiGHS slows down on larger programs, and its set-up dominates smaller ones
_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


class RegretTable:
    """Values and optimal weights at every position whose lags are multiples of 1/resolution."""

    def __init__(self, n_experts: int, horizon: int, resolution: int, work: Budget) -> None:
        self._game = ExpertsGame(n_experts, horizon)
        self._resolution = resolution
        cost_of_one = 2 ** min(n_experts, 64) * n_experts * (1 + n_experts / 8)
        work.expect(max(cost_of_one, 3000 * horizon))
        counts = [math.comb(self._cap(round) + n_experts - 1, n_experts - 1) for round in range(horizon)]
        work.expect(sum(counts) * cost_of_one)
        self.losses = loss_grid(n_experts)[:-1]  # a loss for everyone changes nothing, like a loss for no one
        most = self._cap(horizon // 2)
        ranks = [[math.comb(gap + i, i + 1) for gap in range(most + 1)] for i in range(n_experts - 1)]
        self._ranks = np.array(ranks, np.int64)
        self._values: list[Array] = [np.zeros(1)] * (horizon + 1)
        self._weights: list[Array] = [np.zeros(0)] * horizon
        for round in reversed(range(horizon)):
            self._solve_round(round, cost_of_one, work)

    def values(self, state: State) -> Array:
        """The regret still to come under optimal play."""
        return self._values[state.round][self._numbers(state.round, np.sort(state.position, axis=1))]

    def weights(self, state: State) -> Array:
        order = state.position.argsort(axis=1, kind="stable")
        ranked = self._weights[state.round][self._numbers(state.round, np.take_along_axis(state.position, order, 1))]
        weights = np.empty_like(ranked)
        np.put_along_axis(weights, order, ranked, axis=1)
        return weights

    def loss_values(self, state: State, weights: Array) -> Array:
        """[batch, rows of `losses`]: this round's regret against these weights, plus the value of what follows."""
        after, gains = outcomes_after(self._game, state, None, weights, self.losses)
        return (gains + self.values(after)).reshape(len(weights), -1)

    def _cap(self, round: int) -> int:
        return min(round, self._game.horizon - round) * self._resolution

    def _numbers(self, round: int, sorted_gaps: Array) -> Array:
        """Each position's rank in the combinatorial number system."""
        steps = np.minimum(np.rint(sorted_gaps[:, 1:] * self._resolution).astype(np.intp), self._cap(round))
        return sum((ranks[steps[:, i]] for i, ranks in enumerate(self._ranks)), np.zeros(len(steps), np.intp))

    def _solve_round(self, round: int, cost_of_one: float, work: Budget) -> None:
        behind = itertools.combinations_with_replacement(range(self._cap(round) + 1), self._game.n_experts - 1)
        gaps = np.array([(0, *others) for others in behind]) / self._resolution
        gaps = gaps[self._numbers(round, gaps).argsort()]
        values, weights = [], []
        for block in np.array_split(gaps, min(len(gaps), -(-len(gaps) * len(self.losses) // CONSTRAINTS_PER_BLOCK))):
            work.charge(len(block) * cost_of_one)
            offsets = self.loss_values(State(round, block), np.zeros(block.shape))
            weights.append(best_weights(self.losses, offsets))
            # What these weights really guarantee, rather than the program's own figure.
            values.append((weights[-1] @ self.losses.T + offsets).max(axis=1))
        self._values[round], self._weights[round] = np.concatenate(values), np.concatenate(weights)


def best_weights(losses: Array, offsets: Array) -> Array:
    """For each row c of `offsets`, the p that minimises max over ℓ of p·ℓ + c(ℓ).

    Solved as one block-diagonal program in its dual form, which has d + 1 rows for each position instead of 2^d:
    maximise q·c + m over distributions q with E_q[ℓᵢ] ≥ m for every i. The weights are those rows' multipliers.
    """
    from scipy import optimize, sparse

    size, n_experts = len(offsets), losses.shape[1]
    blocks = sparse.identity(size, format="csr")
    result = optimize.linprog(
        -np.column_stack([offsets, np.ones(size)]).ravel(),
        A_ub=sparse.kron(blocks, np.column_stack([-losses.T, np.ones(n_experts)]), format="csr"),
        b_ub=np.zeros(size * n_experts),
        A_eq=sparse.kron(blocks, [[1.0] * len(losses) + [0.0]], format="csr"),
        b_eq=np.ones(size),
        bounds=np.tile([[0, np.inf]] * len(losses) + [[-np.inf, np.inf]], (size, 1)),
        method="highs-ds",
        options={"presolve": False, **_TOLERANCES},
    )
    if not result.success:
        raise ArithmeticError(f"HiGHS failed on a round of the experts game: {result.message}")
    weights = np.maximum(-result.ineqlin.marginals.reshape(size, n_experts), 0)
    return weights / weights.sum(axis=1, keepdims=True)
