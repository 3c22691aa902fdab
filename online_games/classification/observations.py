"""What a seat sees: one flat float32 row for each game, which ends with the clock [rounds left / T, 1 / T]."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from online_games.classification.ledgers import count_votes
from online_games.core.arrays import Array, pack
from online_games.core.compiling import compiled
from online_games.core.game import Instances, State
from online_games.core.players import AnyGame

CLOCK = 2
Cue = Any  # the move that a seat must answer: the point asked, or the learner's weights. None if there is none.
_NO_POINTS = np.zeros(0, np.int64)


class View(ABC):
    low = 0.0
    size: int

    def __init__(self, game: AnyGame, cued: bool) -> None:
        self.game, self.cued = game, cued

    @abstractmethod
    def observe(self, state: State, cue: Cue) -> Array: ...

    @abstractmethod
    def read(self, observations: Array, round: int) -> tuple[State, Cue]:
        """The inverse of `observe`, for baselines that act as policies."""

    @abstractmethod
    def outcomes_between(self, before: State, instances: Instances, after: State) -> Array:
        """The labels or losses that lead from one state that was read to the next."""

    def rounds(self, observations: Array) -> Array:
        return np.rint(self.game.horizon * (1 - observations[:, -CLOCK].astype(float))).astype(int)

    def _with_clock(self, state: State, *columns: Any) -> Array:
        clock = np.empty((len(state.position), CLOCK), np.float32)
        _set_clock(clock, state.round, self.game.horizon)
        return np.concatenate([*columns, clock], axis=1, dtype=np.float32)


@compiled
def _set_clock(observations: Array, round: int, horizon: int) -> None:
    left, tick = np.float32((horizon - round) / horizon), np.float32(1 / horizon)
    for row in range(len(observations)):
        observations[row, -2], observations[row, -1] = left, tick


class _TableView(View):
    def outcomes_between(self, before: State, instances: Array, after: State) -> Array:
        position, labels, _ = self.game.ledger.record(before.position, instances, np.zeros(len(instances), np.int64))
        return labels | (position != after.position).any(axis=1)

    def _asked(self, observations: Array) -> Cue:
        n = self.game.hypotheses.n_points
        return observations[:, n : 2 * n].argmax(axis=1) if self.cued else None


class VoteView(_TableView):
    """The realizable game: each point's share of votes for 1, and 1/(1 + log₂|V|).

    For the learner, the point asked (one-hot) and its share come between the two. The unanimous points determine V.
    """

    def __init__(self, game: AnyGame, cued: bool) -> None:
        super().__init__(game, cued)
        self.size = game.hypotheses.n_points * (1 + cued) + cued + 1 + CLOCK
        self._size_entries = (1 / (1 + np.log2(np.arange(1, len(game.hypotheses) + 1)))).astype(np.float32)

    def observe(self, state: State, cue: Cue) -> Array:
        asked = _NO_POINTS if cue is None else cue
        game = self.game
        seen = np.zeros((len(state.position), self.size), np.float32)
        _observe_votes(
            state.position, game.hypotheses.columns, asked, self._size_entries, state.round, game.horizon, seen
        )
        return seen

    def read(self, observations: Array, round: int) -> tuple[State, Cue]:
        table = self.game.hypotheses.table.T.astype(np.float32)
        shares = observations[:, : len(table)]
        agrees = (shares == 0) @ table + (shares == 1) @ (1 - table) == 0
        return State(round, pack(agrees)), self._asked(observations)


@compiled
def _observe_votes(
    spaces: Array, columns: Array, asked: Array, size_entries: Array, round: int, horizon: int, observations: Array
) -> None:
    n, votes = len(columns), count_votes(spaces, columns)
    shares = np.empty(len(spaces), np.float32)
    for point in range(n):
        for row in range(len(spaces)):  # apart from the scattered writes, so that it is vectorised
            shares[row] = np.float32(votes[point, row]) / np.float32(votes[n, row])
        for row in range(len(spaces)):
            observations[row, point] = shares[row]
    for row in range(len(spaces)):
        observations[row, -3] = size_entries[votes[n, row] - 1]
        if len(asked):
            observations[row, n + asked[row]] = 1
            observations[row, 2 * n] = observations[row, asked[row]]
    _set_clock(observations, round, horizon)


class ErrorView(_TableView):
    """Noisy and agnostic games: each point's share of votes at weight 2^-errors, and each hypothesis's errors.

    Errors are divided by noise + 1, or by T in the agnostic game. The learner's cue comes between, as in VoteView.
    """

    def __init__(self, game: AnyGame, cued: bool) -> None:
        super().__init__(game, cued)
        self._scale = game.horizon if game.noise == "any" else game.noise + 1
        self.size = game.hypotheses.n_points * (1 + cued) + cued + len(game.hypotheses) + CLOCK

    def observe(self, state: State, cue: Cue) -> Array:
        errors = state.position
        weights = np.where(errors < self._scale, np.ldexp(1.0, -errors), 0)
        shares = np.minimum(weights @ self.game.hypotheses.table / weights.sum(axis=1, keepdims=True), 1)
        asked = np.zeros((len(errors), (shares.shape[1] + 1) * self.cued))
        if cue is not None:
            rows = np.arange(len(cue))
            asked[rows, cue], asked[:, -1] = 1, shares[rows, cue]
        return self._with_clock(state, shares, asked, errors / self._scale)

    def read(self, observations: Array, round: int) -> tuple[State, Cue]:
        errors = observations[:, -CLOCK - len(self.game.hypotheses) : -CLOCK].astype(float) * self._scale
        return State(round, np.rint(errors).astype(self.game.ledger.first.dtype)), self._asked(observations)


class GapView(View):
    """The experts game: each expert's gap to the best, over T. The adversary then sees the learner's weights."""

    def __init__(self, game: AnyGame, cued: bool) -> None:
        super().__init__(game, cued)
        self.size = game.n_experts * (1 + cued) + CLOCK
        self._no_weights = np.zeros((0, game.n_experts))

    def observe(self, state: State, cue: Cue) -> Array:
        weights = self._no_weights if cue is None else cue
        seen = np.zeros((len(state.position), self.size), np.float32)
        _observe_gaps(state.position, weights, state.round, self.game.horizon, seen)
        return seen

    def read(self, observations: Array, round: int) -> tuple[State, Cue]:
        d = self.game.n_experts
        gaps = observations[:, :d].astype(float) * self.game.horizon
        whole = np.rint(gaps)
        gaps = np.where(np.abs(gaps - whole) <= 2e-7 * whole, whole, gaps)  # undo float32's rounding
        return State(round, gaps), observations[:, d : 2 * d].astype(float) if self.cued else None

    def outcomes_between(self, before: State, instances: Instances, after: State) -> Array:
        """Up to a loss that all experts share, which no baseline heeds."""
        change = after.position - before.position
        return np.minimum(change - change.min(axis=1, keepdims=True), 1)


@compiled
def _observe_gaps(gaps: Array, weights: Array, round: int, horizon: int, observations: Array) -> None:
    d, tick = gaps.shape[1], 1 / horizon
    for row in range(len(gaps)):
        for expert in range(d):
            observations[row, expert] = gaps[row, expert] * tick
    for row in range(len(weights)):
        for expert in range(d):
            observations[row, d + expert] = weights[row, expert]
    _set_clock(observations, round, horizon)
