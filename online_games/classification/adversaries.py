"""Scripted adversaries of a finite class, and the adversary that walks a tree."""

import numpy as np

from online_games.classification.game import ClassificationGame, FiniteGame, RealGame
from online_games.classification.labels import contradiction
from online_games.classification.roles import FiniteAdversary, Labeller
from online_games.classification.trees import StrategyTree, all_paths_legal
from online_games.core.arrays import Array
from online_games.core.compiling import compiled
from online_games.core.errors import InputError
from online_games.core.game import Rng, Round, State
from online_games.core.players import Cost, Memory
from online_games.core.sampling import random_indices
from online_games.hypotheses.littlestone import littlestone_solver


class Contrarian(FiniteAdversary, built_in=True):
    """Asks random points, and contradicts the prediction whenever the class allows it."""

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return random_indices(game.hypotheses.n_points, len(state.position), rng), memory


class RandomTarget(Contrarian, built_in=True):
    """Asks random points, and labels them by a hidden hypothesis that is drawn for each game."""

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Memory:
        return (random_indices(len(game.hypotheses), size, rng),)

    def answer(
        self, game: FiniteGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return _look_up(game.hypotheses.columns, memory[0], instances)


@compiled
def _look_up(columns: Array, rows: Array, points: Array) -> Array:
    labels = np.empty(len(rows), np.int64)
    for game in range(len(rows)):
        labels[game] = columns[points[game], rows[game] >> 6] >> np.uint64(rows[game] & 63) & np.uint64(1)
    return labels


class Greedy(FiniteAdversary, built_in=True):
    """Asks the point that splits the surviving hypotheses most evenly, the first on a tie, and contradicts."""

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.ledger.most_disputed(state.position), memory

    def search_cost(self, game: FiniteGame) -> Cost:
        return Cost(10, game.hypotheses.table.size / 20_000)


class TreeAdversary(Labeller[ClassificationGame], built_in=True):
    """Walks a strategy tree, contradicting at each node. Forces its depth in mistakes on every pure learner.

    Past the last level it repeats its last point and label.
    """

    game_type = ClassificationGame

    def __init__(self, game: ClassificationGame, tree: StrategyTree) -> None:
        if not tree.points and isinstance(game, RealGame):
            raise InputError("a tree on a real-valued class needs at least one point")
        self._tree, self._depth = tree, tree.depth
        self._points = game.legal_instances(tree.points or [0], max(1, len(tree.points)))

    def why_unfit(self, game: ClassificationGame) -> str | None:
        try:
            legal = all_paths_legal(game, self._tree)
        except InputError as error:
            return str(error)
        return None if legal else "the class does not shatter this tree: some path has labels that it forbids"

    def start(self, game: ClassificationGame, size: int, rng: Rng) -> Memory:
        return (np.zeros(size, np.int64),)

    def ask(self, game: ClassificationGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return self._points[memory[0] if state.round < self._depth else (memory[0] - 1) >> 1], memory

    def answer(
        self, game: ClassificationGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return contradiction(predictions) if state.round < self._depth else (memory[0] - 1) & 1

    def remember(self, game: ClassificationGame, state: State, played: Round, memory: Memory) -> Memory:
        return (_children(memory[0], played.outcomes),) if state.round < self._depth else memory


@compiled
def _children(nodes: Array, labels: Array) -> Array:
    return 2 * nodes + 1 + labels


def deepest_tree(game: FiniteGame, budget: int | None = None) -> TreeAdversary:
    adversary = TreeAdversary(game, StrategyTree(littlestone_solver(game.hypotheses).tree(budget)))
    adversary.spec = "tree"
    return adversary
