"""The score of a search for a broken bound."""

import math
from typing import Any

import numpy as np

from online_games.claims.bounds import BEST_DIGITS, Bound, allowance, comparators
from online_games.core.errors import Refusal
from online_games.core.game import Game
from online_games.core.numeric.arrays import Array
from online_games.core.registry import GAMES
from online_games.core.rounds import Memory, Round, State
from online_games.core.scores import Regret, Score

_LARGEST_SCORE = 1e7  # totals a few times larger than this still hold the allowance for rounding


class ReadsBest(Refusal):
    """The bound turned out to depend on the best comparator's loss."""


class Excess(Score):
    """The game's score less the bound, plus `offset`. A total above `offset` after any round breaks the bound.

    The offset makes every first round gain, so that no search prefers the empty sequence. With `steps`, there is no
    account of the best comparator's loss, so that many more positions merge. Each round then checks that the
    bound is the same for every such loss that is a multiple of 1/steps, and raises ReadsBest if it is not.
    """

    kind, counts_every_round = "excess over a bound", True

    def __init__(self, game: Game, bound: Bound, steps: int | None = None) -> None:
        self._inner, self._bound = game.score, bound
        # Far outside the range of the scores, one bound is as good as another, and an infinite one would give NaN.
        largest = max(map(abs, game.score.bounds(game, game.horizon)))
        self._limit, self._is_loose = 4 * min(largest, _LARGEST_SCORE) + 1, largest > _LARGEST_SCORE
        self.offset = 2 * self._limit
        reads_best = bound.takes_best and not game.is_realizable
        is_on_grid = type(game.score) is Regret and game.kind in GAMES.built_in  # a user's losses may be any
        self._steps = steps if reads_best and is_on_grid else None
        self._keeps_best = reads_best and self._steps is None
        self._comparators = comparators(game) if self._keeps_best and type(game.score) is not Regret else None
        self._flat_until = 0

    def start(self, game: Any, size: int) -> Memory:
        """The inner score's memory, the comparators' losses, and the best one's.

        The inner memory comes first, because the guide of a beam reads it at `score_memory[0]`.
        """
        totals = np.zeros((size, 0)) if self._comparators is None else self._comparators.start(game, size)[0]
        return *(() if self._inner == game.step_score else self._inner.start(game, size)), totals, np.zeros(size)

    def update(self, game: Any, state: State, played: Round, memory: Memory) -> tuple[Array, Memory]:
        own, (totals, before), gains = memory[:-2], memory[-2:], played.gains
        if self._inner != game.step_score:
            gains, own = self._inner.update(game, state, played, own)
        if self._is_loose and np.abs(gains).max(initial=0) > (most := _LARGEST_SCORE / game.horizon):
            raise Refusal(f"to check a bound, scale {self._inner.kind} so that no round adds more than {most:g}")
        best = before
        if self._comparators is not None:
            added, (totals,) = self._comparators.best_loss(game, played, (totals,))
            best = (before + added).round(BEST_DIGITS) + 0.0
        elif self._keeps_best:
            best = np.maximum((before + game.learner_loss(played) - gains).round(BEST_DIGITS), 0) + 0.0
        elif self._steps is not None and state.round >= self._flat_until:
            self._require_flat(state.round + 1, self._steps)
        earlier = self._level(state.round, before) if state.round else self.offset
        return gains - self._level(state.round + 1, best) + earlier, (*own, totals, best)

    def merged(self, memory: Memory) -> Memory:
        own, (totals, best) = memory[:-2], memory[-2:]
        return *(own and self._inner.merged(own)), *Regret().merged((totals,)), best

    def bounds(self, game: Any, rounds: int) -> tuple[float, float]:
        return -math.inf, math.inf

    def _level(self, round: int, bests: Array) -> Array:
        bounds = self._bound.after(round, bests if self._keeps_best else bests[:1])
        return np.asarray(bounds.clip(-self._limit, self._limit) + allowance(round))

    def _require_flat(self, round: int, steps: int) -> None:
        try:
            bounds = self._bound.after(round, np.arange(round * steps + 1) / steps)
        except Refusal:  # perhaps at a loss that no game reaches
            raise ReadsBest from None
        if (bounds != bounds[0]).any():
            raise ReadsBest
        self._flat_until = round
