"""Scripted adversaries of a finite class, and the adversaries that follow a tree or a fixed sequence."""

from typing import Any

import numpy as np

from online_games.classification.labels import contradiction
from online_games.classification.players.roles import FiniteAdversary, Labeller
from online_games.classification.players.trees import StrategyTree, all_paths_legal
from online_games.classification.rules import ClassificationGame, FiniteGame, RealGame
from online_games.core.baselines.mixture import AdversaryMixture
from online_games.core.baselines.replay import Locate, Replay
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array, random_indices
from online_games.core.numeric.compiling import lean
from online_games.core.rounds import Memory, Rng, Round, State
from online_games.hypotheses import FiniteClass, HypothesisClass
from online_games.hypotheses.littlestone import littlestone_solver


class Contrarian(FiniteAdversary, built_in=True):
    """Asks random points, and contradicts the prediction whenever the class allows it."""

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return random_indices(game.hypotheses.n_points, len(state.position), rng), memory


class RandomTarget(Contrarian, built_in=True):
    """Asks random points, and labels them by a hidden hypothesis that is drawn for each game."""

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Memory:
        """The target's row."""
        return (random_indices(len(game.hypotheses), size, rng),)

    def answer(
        self, game: FiniteGame, state: State, instances: Array, predictions: Array, memory: Memory, rng: Rng
    ) -> Array:
        return game.hypotheses.table[memory[0], instances].astype(np.int64)


class Greedy(FiniteAdversary, built_in=True):
    """Asks the point that splits the surviving hypotheses most evenly, the first on a tie, and contradicts."""

    def ask(self, game: FiniteGame, state: State, memory: Memory, rng: Rng) -> tuple[Array, Memory]:
        return game.positions.votes.most_disputed(game.positions.alive(state.position)), memory


class ScriptedMixture(AdversaryMixture, built_in=True):
    """Draws `contrarian`, `random` or `greedy` for each game.

    This equals an AdversaryMixture of the three, but is faster: each fills in its own rows, so no batch is sorted.
    """

    def __init__(self) -> None:
        super().__init__([Contrarian(), RandomTarget(), Greedy()])

    def start(self, game: FiniteGame, size: int, rng: Rng) -> Any:  # type: ignore[override]
        contrarian, targeted, greedy = self.draw_rows(size, rng)
        targets = random_indices(len(game.hypotheses), len(targeted), rng)
        return np.concatenate([contrarian, targeted]), greedy, targeted, targets

    def ask(self, game: FiniteGame, state: State, memory: Any, rng: Rng) -> tuple[Array, Any]:  # type: ignore[override]
        (random, greedy, _, _), positions, points = memory, game.positions, np.empty(len(state.position), np.int64)
        disputed = positions.votes.most_disputed(positions.alive(state.position.take(greedy, axis=0)))
        _mixed_points(random, rng.random(len(random)), game.hypotheses.n_points, greedy, disputed, points)
        return points, memory

    def answer(  # type: ignore[override]
        self, game: FiniteGame, state: State, instances: Array, predictions: Array, memory: Any, rng: Rng
    ) -> Array:
        (_, _, targeted, targets), labels = memory, contradiction(predictions)
        _target_labels(game.hypotheses.table, targeted, targets, instances, labels)
        return labels


@lean
def _mixed_points(random: Array, uniform: Array, n_points: int, greedy: Array, disputed: Array, points: Array) -> None:
    for place in range(len(random)):
        points[random[place]] = uniform[place] * n_points
    for place in range(len(greedy)):
        points[greedy[place]] = disputed[place]


@lean
def _target_labels(table: Array, rows: Array, targets: Array, points: Array, labels: Array) -> None:
    for place in range(len(rows)):
        labels[rows[place]] = table[targets[place], points[rows[place]]]


class TreeAdversary(Labeller[ClassificationGame], built_in=True):
    """Walks a strategy tree, contradicting at each node. Forces its depth in mistakes on every pure learner.

    Past the last level it repeats its last point and label.
    """

    game_type = ClassificationGame

    def __init__(self, game: ClassificationGame, tree: StrategyTree) -> None:
        if not tree.points and isinstance(game, RealGame):
            raise InputError("a tree on a real-valued class needs at least one point")
        self._tree, self._depth = tree, tree.depth
        self._points = game.checked_instances(tree.points or [0], max(1, len(tree.points)))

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
        return (2 * memory[0] + 1 + played.outcomes,) if state.round < self._depth else memory


def deepest_tree(game: FiniteGame, budget: int | None = None) -> TreeAdversary:
    adversary = TreeAdversary(game, StrategyTree(littlestone_solver(game.hypotheses).tree(budget)))
    adversary.spec = "tree"
    return adversary


class ExampleReplay(Replay[ClassificationGame], built_in=True):
    game_type = ClassificationGame

    def __init__(self, points: Array, labels: Array, hypotheses: HypothesisClass, locate: Locate | None = None) -> None:
        super().__init__(points, labels, locate)
        self._is_finite = isinstance(hypotheses, FiniteClass)
        self._point_names = getattr(hypotheses, "point_names", None)  # what the numbers in `points` stood for

    def _illegal_move(self, game: ClassificationGame) -> str | None:
        if self._is_finite != isinstance(game.hypotheses, FiniteClass):
            return "its points belong to another class"
        if self._point_names and self._point_names != getattr(game.hypotheses, "point_names", None):
            return "it was made for a class whose points have other names, or another order"
        return super()._illegal_move(game)

    def _why_not_asked(self, game: ClassificationGame) -> str:
        return "is a point that the margin forbids, whatever its label"

    def _why_not_given(self, game: ClassificationGame) -> str:
        labels = f"all but {game.noise} of the labels" if game.noise else "the labels"
        return f"breaks realizability: no hypothesis agrees with {labels} so far"
