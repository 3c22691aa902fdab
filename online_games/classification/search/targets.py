"""The search of one target at a time, which is exact for a learner that sees only the examples.

A realizable sequence is one that some hypothesis labels, so the worst case is the greatest over the hypotheses. For
each, the search is over the learner's states alone. What the learner does in a state is found once, for all of them.
"""

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.errors import LearnerFailed, OutOfWork
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, Search
from online_games.search.exact.nodes import Nodes
from online_games.search.exact.paths import best_path
from online_games.search.moves import branches

_METHOD = "search of one target at a time"
_UNKNOWN = -1
_LEVEL_COST, _EDGES_PER_UNIT = 30, 30


def targets_suffice(game: Game, learner: Learner) -> bool:
    if not isinstance(game, FiniteGame):
        return False
    return game.score == Mistakes() and learner.ignores_round and not learner.reads_position and game.noise == 0


@Search
def by_targets(game: FiniteGame, attempt: Attempt) -> None:
    if not targets_suffice(game, attempt.learner):
        return
    states = TargetGraphs(game, attempt)
    hardest: tuple[Array, Array, float] | None = None
    for target in game.hypotheses.table:
        labels = target.astype(np.int64)
        try:
            graph = states.of(labels, game.horizon)
        except LearnerFailed:  # the way to the state that failed may have been labelled by an earlier target
            attempt.budget.work *= 2
            graph = TargetGraphs(game, attempt).of(labels, game.horizon)
        score, _, points, is_best = best_path(*graph[:2], game.horizon, attempt.budget)
        if hardest is None or score > hardest[2]:
            hardest = points, labels[points], score
            attempt.offer_sequence(*hardest, _METHOD)
            if score >= attempt.best.upper:
                break
        if not is_best:
            raise OutOfWork
    assert hardest is not None
    attempt.prove(*hardest, _METHOD)


class TargetGraphs:
    """The learner's states, and where move 2·point + label leads from each, as far as any target has needed them."""

    def __init__(self, game: FiniteGame, attempt: Attempt) -> None:
        self._attempt = attempt
        self._n_points = game.hypotheses.n_points
        self._nodes = Nodes(
            attempt,
            False,
            children=np.full((1, 2 * self._n_points), _UNKNOWN, np.int32),
            gains=np.zeros((1, 2 * self._n_points), bool if game.mode == "pure" else float),
            numbers=np.full(1, -1, np.int32),  # in the graph of the present target
        )

    def of(self, labels: Array, depth: int) -> tuple[Array, Array, bool]:
        """The children and the gains [nodes, points] of the states that these labels reach within `depth` rounds.

        The last value says whether more rounds would reach no other.
        """
        moves, work = 2 * np.arange(self._n_points) + labels, self._attempt.budget
        levels, size = [np.zeros(1, np.int32)], 1
        self._nodes.columns["numbers"][0] = 0
        while len(levels[-1]) and len(levels) <= depth:
            work.charge(_LEVEL_COST + len(levels[-1]) * len(moves) / _EDGES_PER_UNIT)
            reached = self._children(levels[-1], moves, labels)
            numbers = self._nodes.columns["numbers"]
            levels.append(np.unique(reached[numbers[reached] < 0]))
            numbers[levels[-1]] = size + np.arange(len(levels[-1]))
            size += len(levels[-1])
        work.expect(size * len(moves))  # for the memory that the graph takes while it is solved
        columns, states = self._nodes.columns, np.concatenate(levels)
        children = columns["numbers"][columns["children"][states][:, moves]]
        gains = columns["gains"][states][:, moves].astype(float)
        columns["numbers"][states] = -1
        children[size - len(levels[-1]) :] = -1  # these are reached only as the game ends
        children[(children == np.arange(size)[:, None]) & (gains == 0)] = -1  # these moves change nothing
        return np.ascontiguousarray(children), np.ascontiguousarray(gains), not len(levels[-1])

    def _children(self, states: Array, moves: Array, labels: Array) -> Array:
        def answers(asked: Match) -> Array:
            return labels[asked.instances, None]

        nodes = self._nodes
        children = nodes.columns["children"][states][:, moves]
        rows, points = np.nonzero(children == _UNKNOWN)
        if not len(rows):
            return children
        for parents, played, after in branches(nodes.match(states), rows, points, answers, 1, self._attempt.budget):
            children[parents, played.instances] = reached = nodes.add(after)
            nodes.columns["children"][states[parents], moves[played.instances]] = reached
            nodes.columns["gains"][states[parents], moves[played.instances]] = played.gains
        return children
