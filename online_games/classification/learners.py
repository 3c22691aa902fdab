"""Deterministic classification learners, whose guarantees are mistake bounds."""

from fractions import Fraction

import numpy as np

from online_games.core import fit, theorems
from online_games.core.arrays import Array, objects, unpack
from online_games.core.game import Round, State
from online_games.core.limits import whole_number
from online_games.core.players import AnyGame, Learner, Memory, Rng
from online_games.hypotheses.halfspaces import dot
from online_games.hypotheses.littlestone import littlestone_solver
from online_games.hypotheses.real import coordinates


class Consistent(Learner):
    """Predicts with the first hypothesis left, or a real class's witness. At most |H| - 1 mistakes."""

    ignores_round = True

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_realizable(game)

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        if game.is_real:
            pairs = zip(state.position, instances, strict=True)
            return np.array([region.witness(point) for region, point in pairs], float), memory
        first = unpack(state.position, len(game.hypotheses)).argmax(axis=1)
        return game.hypotheses.table[first, instances].astype(float), memory

    def guarantee(self, game: AnyGame) -> float:
        return float(game.horizon if game.is_real else min(game.horizon, len(game.hypotheses) - 1))


class _TieBreaking(Learner):
    ignores_round = True

    def __init__(self, tie: int = 0) -> None:
        # Indexed by the sign of (case for 1) - (case for 0).
        self._by_sign = np.array([whole_number("tie", tie, 0, 1), 1, 0], float)

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game) or fit.not_realizable(game)

    def guarantee(self, game: AnyGame) -> float:
        return float(min(game.horizon, theorems.binomial_weights_bound(len(game.hypotheses), game.noise)))


class Halving(_TieBreaking):
    """Predicts the version space's majority; ties go to `tie`. At most ⌊log₂|H|⌋ mistakes."""

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return self._by_sign[game.ledger.majority(state.position, instances)], memory


class SOA(_TieBreaking):
    """Predicts the label whose hypotheses have the larger Ldim; ties go to `tie`. At most Ldim(H) mistakes."""

    def misfit(self, game: AnyGame) -> str | None:
        if game.is_real:
            return f"it compares Littlestone dimensions, which are infinite here; {fit.not_finite(game)}"
        return super().misfit(game)

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        signs = littlestone_solver(game.hypotheses).larger_side(state.position, game.hypotheses.columns, instances)
        return self._by_sign[signs], memory


class BinomialWeights(_TieBreaking):
    """Weighs a hypothesis with e errors by C(q, ≤ k - e), and predicts the heavier label; ties go to `tie`.

    q is the greatest number for which those weights total 2^q. Each mistake lowers it, so there are at most
    max{q : 2^q ≤ |H|·C(q, ≤ k)} mistakes (Cesa-Bianchi, Freund, Helmbold and Warmuth 1996).
    """

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game) or ("it needs a limit on the noise" if game.noise == "any" else None)

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        noise, most = game.noise, theorems.binomial_weights_bound(len(game.hypotheses), game.noise)
        exact_type = np.int64 if most + len(game.hypotheses).bit_length() < 62 else object
        tails = np.array(
            [[theorems.binomial_tail(q, noise - e) for e in range(noise + 2)] for q in range(most + 1)], exact_type
        )
        errors = game.ledger.errors(state.position)
        says_one = game.hypotheses.table.T[instances]
        ones, zeros = (
            np.stack([((errors == e) & side).sum(axis=1) for e in range(noise + 1)], axis=1).astype(exact_type)
            for side in (says_one, ~says_one)
        )
        budgets = ((ones + zeros) @ tails[:, :-1].T >= np.array([2**q for q in range(most + 1)], exact_type)).sum(
            axis=1
        )
        # What a hypothesis would weigh if it were right, less what it would if it were wrong.
        stakes = (tails[:, :-1] - tails[:, 1:])[budgets - 1]
        return self._by_sign[np.sign(((ones - zeros) * stakes).sum(axis=1)).astype(np.int64)], memory


class Perceptron(Learner):
    """Predicts 1 if w·(x, 1) > 0, and adds ±(x, 1) to w after a mistake. At most (R/γ)² mistakes under a margin γ."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_real(game)

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        return (objects([(Fraction(0),) * (game.hypotheses.dimensions + 1)] * size),)

    def act(self, game: AnyGame, state: State, instances: Array, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        pairs = zip(memory[0], instances, strict=True)
        return np.array([dot(weights, (*coordinates(point), 1)) > 0 for weights, point in pairs], float), memory

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        rows = zip(memory[0], played.instances, played.outcomes - played.predictions, strict=True)
        return (
            objects(
                tuple(w + int(error) * x for w, x in zip(weights, (*coordinates(point), Fraction(1)), strict=True))
                for weights, point, error in rows
            ),
        )

    def guarantee(self, game: AnyGame) -> float:
        return theorems.perceptron_bound(game)
