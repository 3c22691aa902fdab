"""Beams for any game whose moves can be listed. They have no heuristic, and so break ties at random."""

import itertools
from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from online_games.core.game import Game
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.rounds import Rng
from online_games.core.scores import Mistakes
from online_games.search.attempt import Attempt, Search
from online_games.search.beam import Beam, Guide, trial_lengths

_FEWEST_INSTANCES = 256  # of a game with more, a narrow beam tries only a random sample in each round


class PlainGuide(Guide):
    heuristic_cost = 0.1

    def __init__(self, game: Game, rng: Rng, width: int, length: int | None = None) -> None:
        self._game, self._rng, self._most_instances = game, rng, max(_FEWEST_INSTANCES, 4 * width)
        self.tries, self.length, self.may_stop = game.n_outcomes, length or game.horizon, game.score == Mistakes()
        self.asks_everything = game.n_instances <= self._most_instances

    def instances(self) -> Array:
        count = self._game.n_instances
        if self.asks_everything:
            return np.arange(count)
        return self._rng.choice(count, self._most_instances, replace=False)

    def answers(self, asked: Match) -> Array:
        return np.tile(np.arange(self.tries), (len(asked), 1))

    def heuristic(self, match: Match, notes: Array) -> Array:
        return self._rng.random(len(match)) / 1000


@singledispatch
def guide_for(game: Game, rng: Rng, width: int, length: int) -> Guide | None:
    """What steers a beam over the first `length` rounds, whatever the score; or None if no beam suits the game."""
    return PlainGuide(game, rng, width, length)


@Search
def plain_greedy(game: Game, attempt: Attempt) -> None:
    for length in (*trial_lengths(game), game.horizon):
        if (guide := guide_for(game, np.random.default_rng(attempt.seed), 1, length)) is not None:
            Beam(attempt, guide, 1).run("greedy play")


@Search
def plain_beams(game: Game, attempt: Attempt, lengths: Sequence[int] = (), guided_as: Game | None = None) -> None:
    """Ever wider beams over the whole game, or over each of these `lengths`, of which the longer get the narrower."""
    rng, lengths = np.random.default_rng(attempt.seed), lengths or [game.horizon]
    for power in itertools.count():
        for length in lengths:
            if not (width := 4**power * lengths[0] // length):
                break
            if (guide := guide_for(guided_as or game, rng, width, length)) is None:
                return
            is_whole = Beam(attempt, guide, width).run("beam search").complete and length == lengths[-1]
            if attempt.is_done or (is_whole and game.n_instances <= max(_FEWEST_INSTANCES, 4 * width)):
                return
