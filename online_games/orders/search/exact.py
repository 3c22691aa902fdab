"""The hardest of all orders of a few rows, by branch and bound. It reaches about eight rows."""

import math

import numpy as np

from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.players import Learner
from online_games.core.rounds import Rng
from online_games.orders.rules import EMPTY, OrderGame
from online_games.search.attempt import Attempt, Search
from online_games.search.beam import Guide, prove_by_pruning

_MOST_ORDERS = 2**64
_METHOD = "search of all orders"


def has_few_orders(game: Game, learner: Learner) -> bool:
    """Whether a search of all orders has any hope, as it has where many orders lead to one state of the learner."""
    if not isinstance(game, OrderGame):
        return False
    slots = game.n_slots
    return (game.horizon - slots) * math.log(slots) + math.lgamma(slots + 1) <= math.log(_MOST_ORDERS)


class _OrderGuide(Guide):
    tries = 1

    def __init__(self, game: OrderGame, rng: Rng, reads_position: bool) -> None:
        self._game, self._rng, self._reads_position, self.length = game, rng, reads_position, game.horizon

    def questions(self, match: Match) -> tuple[Array, Array]:
        offered = self._game.on_offer(match.state.position)
        rows, slots = np.nonzero(offered != EMPTY)
        return rows, offered[rows, slots].astype(np.int64)

    def answers(self, asked: Match) -> Array:
        return np.asarray(self._game.data.labels[asked.instances, None])

    def heuristic(self, match: Match, notes: Array) -> Array:
        return self._rng.random(len(match)) / 1000

    def ceiling(self, match: Match) -> Array:
        return np.full(len(match), self._game.score.bounds(self._game, self.length - match.state.round)[1])

    def position_key(self, match: Match) -> Array:
        """Sorts the slots, since a row's slot matters only to a learner that reads the position."""
        return match.state.position if self._reads_position else np.sort(match.state.position, axis=1)


@Search
def all_orders(game: OrderGame, attempt: Attempt) -> None:
    """Ever wider beams drop each order that cannot beat the best so far, until one holds all that are left."""
    guide = _OrderGuide(game, np.random.default_rng(0), attempt.learner.reads_position or not game.has_own_score)
    prove_by_pruning(attempt, guide, _METHOD)
