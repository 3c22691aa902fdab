"""Beams for any game whose moves can be listed. They know nothing of it, and so break ties at random."""

import itertools

import numpy as np

from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, Search
from online_games.search.beam import Beam, Guide

_FEWEST_INSTANCES = 256  # of a game with more, a narrow beam tries only a random sample in each round


class PlainGuide(Guide):
    heuristic_cost = 0.1

    def __init__(self, game: Game, rng: Rng, width: int, length: int | None = None) -> None:
        self._game, self._rng, self._most_instances = game, rng, max(_FEWEST_INSTANCES, 4 * width)
        self.tries, self.length, self.may_stop = game.n_outcomes, length or game.horizon, game.score == Mistakes()

    def instances(self) -> Array:
        count = self._game.n_instances
        return (
            np.arange(count)
            if count <= self._most_instances
            else self._rng.choice(count, self._most_instances, replace=False)
        )

    def answers(self, asked: Match) -> Array:
        return np.tile(np.arange(self.tries), (len(asked), 1))

    def heuristic(self, match: Match, notes: Array) -> Array:
        return self._rng.random(len(match)) / 1000


@Search
def plain_greedy(game: Game, attempt: Attempt) -> None:
    Beam(attempt, PlainGuide(game, np.random.default_rng(attempt.seed), 1), 1).run("greedy play")


@Search
def plain_beams(game: Game, attempt: Attempt) -> None:
    rng = np.random.default_rng(attempt.seed)
    for width in (4**power for power in itertools.count()):
        found = Beam(attempt, PlainGuide(game, rng, width), width).run("beam search")
        if attempt.best.exact or (found.complete and game.n_instances <= max(_FEWEST_INSTANCES, 4 * width)):
            return
