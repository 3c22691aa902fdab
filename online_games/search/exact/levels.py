"""Every position of each round in turn, with the highest score that reaches it. Nothing looks ahead."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT
from online_games.core.game import Moves
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex
from online_games.search.attempt import Attempt
from online_games.search.guards import check_memory
from online_games.search.moves import expand, expect_room, joined, row_bytes

_BLOCK_BYTES = 2**21
_BLOCK_COST, _MOVE_COST = 300, 0.35
_COPIES_KEPT = 8  # of a round's positions, that they and their keys may take at one time


class Level(NamedTuple):
    """The highest score after one round, and what is needed to trace its sequence."""

    score: float
    round: int  # from 1
    row: int
    edges: list[Array]  # for each round and position: its parent's row times the number of moves, plus the move

    def moves(self, n_moves: int) -> Array:
        row, chosen = self.row, []
        for edges in reversed(self.edges[: self.round]):
            row, move = divmod(int(edges[row]), n_moves)
            chosen.append(move)
        return np.array(chosen[::-1], np.int64)


def levels(attempt: Attempt, moves: Moves) -> Iterator[Level]:
    check_memory(attempt.start(2))  # one game hides a misplaced axis
    match, scores, history = attempt.start(), np.zeros(1), []
    while not match.is_over:
        match, scores, edges = _next_level(attempt, moves, match, scores)
        history.append(edges)
        yield Level(float(scores.max()), len(history), int(scores.argmax()), history)


def _next_level(attempt: Attempt, moves: Moves, match: Match, scores: Array) -> tuple[Match, Array, Array]:
    work, size, index = attempt.budget, row_bytes(match) + 24, None
    expect_room(len(moves), size, work)
    step = max(1, _BLOCK_BYTES // (len(moves) * size))
    parts, best, edges = [], np.zeros(0), np.zeros(0, np.int64)
    for first in range(0, len(match), step):
        block = match.take(slice(first, first + step))
        work.charge(_BLOCK_COST + len(block) * len(moves) * (_MOVE_COST + size / 400))
        gains, reached, played = expand(block, moves)
        legal = np.flatnonzero(gains > -np.inf)
        totals = (scores[first : first + step, None] + gains).ravel()[legal]
        keys = attempt.keys.of((reached.state.position, *reached.merged_memory), index)
        index = index or RowIndex(keys.shape[1])
        numbers, fresh = index.add(keys)
        work.expect(index.size * size * _COPIES_KEPT / BYTES_PER_UNIT)
        parts.append(reached.take(fresh))
        parts[-1].trace(played.take(fresh))
        best, edges = np.append(best, np.full(len(fresh), -np.inf)), np.append(edges, np.zeros(len(fresh), np.int64))
        ranked = np.argsort(-totals, kind="stable")
        winners = ranked[np.unique(numbers[ranked], return_index=True)[1]]
        winners = winners[totals[winners] > best[numbers[winners]]]
        best[numbers[winners]], edges[numbers[winners]] = totals[winners], first * len(moves) + legal[winners]
    work.charge(edges.nbytes / BYTES_PER_UNIT)
    return joined(parts), best, edges
