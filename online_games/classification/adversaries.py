"""Scripted adversaries of the classification game."""

import numpy as np

from online_games.classification.certificates import StrategyTree, all_paths_legal
from online_games.classification.game import contradiction
from online_games.core import fit
from online_games.core.arrays import Array, objects
from online_games.core.compiling import compiled
from online_games.core.errors import InputError
from online_games.core.game import Round, State
from online_games.core.players import Adversary, AnyGame, Memory, Rng


@compiled
def _scale(uniform: Array, n: int, indices: Array) -> None:
    for row in range(len(uniform)):
        indices[row] = uniform[row] * n


def random_indices(n: int, size: int, rng: Rng) -> Array:
    """As `rng.integers`, which takes several times as long on one game."""
    indices = np.empty(size, np.int64)
    _scale(rng.random(size), n, indices)
    return indices


class Contrarian(Adversary):
    """Asks random points, and contradicts the prediction whenever the class allows it."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_kind(game, "classification")

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        if game.is_real:
            return objects(game.hypotheses.random_point(rng) for _ in state.position), memory
        return random_indices(game.hypotheses.n_points, len(state.position), rng), memory

    def answer(
        self, game: AnyGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return contradiction(predictions)


class RandomTarget(Contrarian):
    """Asks random points, and labels them by a hidden hypothesis that is drawn for each game."""

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        if game.is_real:
            return (objects(game.hypotheses.random_hypothesis(rng) for _ in range(size)),)
        return (random_indices(len(game.hypotheses), size, rng),)

    def answer(
        self, game: AnyGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        if game.is_real:
            return np.array([target(point) for target, point in zip(memory[0], instances, strict=True)])
        return _look_up(game.hypotheses.columns, memory[0], instances)


@compiled
def _look_up(columns: Array, rows: Array, points: Array) -> Array:
    labels = np.empty(len(rows), np.int64)
    for game in range(len(rows)):
        labels[game] = columns[points[game], rows[game] >> 6] >> np.uint64(rows[game] & 63) & np.uint64(1)
    return labels


class Greedy(Contrarian):
    """Asks the point that splits the surviving hypotheses most evenly, the first on a tie, and contradicts."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_finite(game)

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.ledger.most_disputed(state.position), memory


class Bisection(Contrarian):
    """Asks the middle of the region in dispute, and contradicts. Forces a mistake in every round, margins aside."""

    def misfit(self, game: AnyGame) -> str | None:
        return fit.not_real(game)

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return objects(region.midpoint() for region in state.position), memory


class TreeAdversary(Adversary):
    """Walks a strategy tree, contradicting at each node. Forces its depth in mistakes on every pure learner.

    Past the last level it repeats its last point and label.
    """

    def __init__(self, game: AnyGame, tree: StrategyTree) -> None:
        if not tree.points and game.is_real:
            raise InputError("a tree on a real-valued class needs at least one point")
        self._tree, self._depth = tree, tree.depth
        self._points = game.legal_instances(tree.points or [0], max(1, len(tree.points)))

    def misfit(self, game: AnyGame) -> str | None:
        try:
            legal = fit.not_kind(game, "classification") is None and all_paths_legal(game, self._tree)
        except InputError as error:
            return str(error)
        return None if legal else "the class does not shatter this tree: some path has labels that it forbids"

    def start(self, game: AnyGame, size: int, rng: Rng) -> Memory:
        return (np.zeros(size, np.int64),)

    def ask(self, game: AnyGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return self._points[memory[0] if state.round < self._depth else (memory[0] - 1) >> 1], memory

    def answer(
        self, game: AnyGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return contradiction(predictions) if state.round < self._depth else (memory[0] - 1) & 1

    def remember(self, game: AnyGame, state: State, played: Round, memory: Memory) -> Memory:
        return (_children(memory[0], played.outcomes),) if state.round < self._depth else memory


@compiled
def _children(nodes: Array, labels: Array) -> Array:
    return 2 * nodes + 1 + labels
