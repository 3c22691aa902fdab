"""The search over mistakes alone, which is exact for a conservative learner in pure mode.

A round that such a learner gets right leaves it as it was, and only narrows the adversary's choices. Any sequence is
therefore as hard without those rounds, and the worst case is the longest run of mistakes, up to the horizon.
"""

import numpy as np

from online_games.classification.labels import contradiction
from online_games.classification.rules import FiniteGame
from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, Search
from online_games.search.exact.nodes import Nodes
from online_games.search.exact.paths import follow, unlimited_values
from online_games.search.moves import branches, every_instance

_PAIRS_AT_ONCE = 2**18
_PREPAID = 9  # the graph is charged for its memory, which leaves time for a small network's answers


def mistakes_suffice(game: Game, learner: Learner) -> bool:
    if not isinstance(game, FiniteGame):
        return False
    return game.score == Mistakes() and learner.is_conservative and game.mode == "pure" and not game.is_agnostic


@Search
def over_mistakes(game: FiniteGame, attempt: Attempt) -> None:
    if not mistakes_suffice(game, attempt.learner):
        return
    children, labels = mistake_graph(game, attempt)
    gains = np.broadcast_to(1.0, children.shape)
    values = unlimited_values(children, gains)
    nodes, points = follow(children, gains, values, game.horizon)
    attempt.prove(points, labels[nodes, points].astype(np.int64), min(values[0], game.horizon), "search over mistakes")


def contradict(asked: Match) -> Array:
    assert asked.predictions is not None
    return contradiction(asked.predictions)[:, None]


def mistake_graph(game: FiniteGame, attempt: Attempt) -> tuple[Array, Array]:
    """[nodes, points]: where a mistake leads, or -1 if none can be forced; and its label. Node 0 is the start."""
    n_points = game.hypotheses.n_points
    attempt.prepay(_PREPAID)
    nodes = Nodes(attempt, True, children=np.full((1, n_points), -1, np.int32), labels=np.zeros((1, n_points), bool))
    step, ends = max(1, _PAIRS_AT_ONCE // max(n_points, game.width // 64)), [0, 1]
    while len(ends) - 2 < game.horizon and ends[-2] < ends[-1]:
        for first in range(ends[-2], ends[-1], step):
            match = nodes.match(np.arange(first, min(first + step, ends[-1])))
            rows, points = every_instance(match, np.arange(n_points))
            for parents, played, after in branches(match, rows, points, contradict, 1, attempt.budget):
                children = nodes.add(after)
                nodes.columns["children"][first + parents, played.instances] = children
                nodes.columns["labels"][first + parents, played.instances] = played.outcomes
        ends.append(len(nodes))
    return nodes.columns["children"][: len(nodes)], nodes.columns["labels"][: len(nodes)]
