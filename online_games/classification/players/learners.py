"""Deterministic learners of a finite class, whose guarantees are mistake bounds."""

import contextlib
import functools
from dataclasses import replace

import numpy as np

from online_games.classification.players.adversaries import deepest_tree
from online_games.classification.players.roles import FiniteLearner, why_not_realizable
from online_games.classification.rules import FiniteGame
from online_games.core.errors import BudgetExceeded
from online_games.core.limits import DEFAULT_BUDGET, whole_number
from online_games.core.numeric import theorems
from online_games.core.numeric.arrays import Array, unpack
from online_games.core.numeric.bitsets import sizes
from online_games.core.players import Cost
from online_games.core.records.grades import Grade
from online_games.core.rounds import Memory, Rng, State
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.search.attempt import LEAST_FOR_ONE_GAME, attempting
from online_games.search.exact.values import game_value


class Consistent(FiniteLearner, built_in=True):
    """Predicts with the first hypothesis left. At most |H| - 1 mistakes."""

    ignores_round = True

    def why_unfit(self, game: FiniteGame) -> str | None:
        return why_not_realizable(game)

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        first = unpack(state.position, len(game.hypotheses)).argmax(axis=1)
        return game.hypotheses.table[first, instances].astype(float), memory

    def search_cost(self, game: FiniteGame) -> Cost:
        return Cost(10, len(game.hypotheses) / 2000)

    def guarantee(self, game: FiniteGame) -> float:
        return float(min(game.horizon, len(game.hypotheses) - 1))


class _TieBreaking(FiniteLearner):
    ignores_round = True

    def __init__(self, tie: int = 0) -> None:
        self._by_sign = np.array([whole_number("tie", tie, 0, 1), 1.0, 0.0])  # the predictions for 0, 1 and -1

    def guarantee(self, game: FiniteGame) -> float:
        return float(min(game.horizon, theorems.binomial_weights_bound(len(game.hypotheses), game.allowed_errors)))


class _Halves(_TieBreaking):
    """A learner that errs at most ⌊log₂|V|⌋ more times from a version space V."""

    def why_unfit(self, game: FiniteGame) -> str | None:
        return why_not_realizable(game)

    def guarantee_from(self, game: FiniteGame, state: State, memory: Memory) -> Array:
        return np.asarray(np.frexp(sizes(state.position))[1] - 1)


class Halving(_Halves, built_in=True):
    """Predicts the version space's majority; ties go to `tie`. At most ⌊log₂|H|⌋ mistakes."""

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return self._by_sign[game.positions.majority(state.position, instances)], memory


class SOA(_Halves, built_in=True):
    """Predicts the label whose hypotheses have the larger Ldim; ties go to `tie`. At most Ldim(H) mistakes."""

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return self._by_sign[littlestone_solver(game.hypotheses).larger_side(state.position, instances)], memory

    def grade_by_theorem(self, game: FiniteGame, budget: int | None) -> Grade:
        grade = replace(game_value(game.replace(mode="pure"), budget), method="theorem: min(Ldim, T)")
        if grade.exact:
            with contextlib.suppress(BudgetExceeded):
                tree = deepest_tree(game, budget)
                with attempting(game, self, max(budget or DEFAULT_BUDGET, LEAST_FOR_ONE_GAME)) as attempt:
                    return replace(
                        grade, transcript=attempt.play(tree, grade.method, length=max(1, round(grade.lower)))
                    )
        return grade


class BinomialWeights(_TieBreaking, built_in=True):
    """Weighs a hypothesis with e errors by C(q, ≤ k - e), and predicts the heavier label; ties go to `tie`.

    q is the greatest number for which those weights total 2^q. Each mistake lowers it, so there are at most
    max{q : 2^q ≤ |H|·C(q, ≤ k)} mistakes (Cesa-Bianchi, Freund, Helmbold and Warmuth 1996).
    """

    def why_unfit(self, game: FiniteGame) -> str | None:
        return "it needs a limit on the noise" if game.is_agnostic else None

    def act(self, game: FiniteGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        noise, tails = game.allowed_errors, _binomial_tails(len(game.hypotheses), game.allowed_errors)
        most, exact_type = len(tails) - 1, tails.dtype
        errors = game.positions.errors(state.position)
        says_one = game.hypotheses.table.T[instances]
        ones, zeros = (
            np.stack([((errors == e) & side).sum(axis=1) for e in range(noise + 1)], axis=1).astype(exact_type)
            for side in (says_one, ~says_one)
        )
        budgets = ((ones + zeros) @ tails[:, :-1].T >= np.array([2**q for q in range(most + 1)], exact_type)).sum(
            axis=1
        )
        # What a hypothesis would weigh if it were right, less what it would if it were wrong.
        stakes = tails[budgets - 1, :-1] - tails[budgets - 1, 1:]
        return self._by_sign[np.sign(((ones - zeros) * stakes).sum(axis=1)).astype(np.int64)], memory

    def search_cost(self, game: FiniteGame) -> Cost:
        counts, tails = game.allowed_errors + 1, _binomial_tails(len(game.hypotheses), game.allowed_errors)
        products = tails.size / (10 if tails.dtype == object else 500)
        return Cost(30 + 20 * counts, products + counts * (0.1 + len(game.hypotheses) / 400))


@functools.lru_cache(maxsize=16)
def _binomial_tails(n_hypotheses: int, noise: int) -> Array:
    """C(q, ≤ k - e) for each q and e, as integers that cannot overflow when they are summed over the class."""
    most = theorems.binomial_weights_bound(n_hypotheses, noise)
    tails = [[theorems.binomial_tail(q, noise - e) for e in range(noise + 2)] for q in range(most + 1)]
    return np.array(tails, np.int64 if most + n_hypotheses.bit_length() < 62 else object)
