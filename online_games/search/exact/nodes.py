"""The distinct positions that a search has met, for a learner whose play does not depend on the round."""

import numpy as np

from online_games.core.budget import BYTES_PER_UNIT
from online_games.core.match import Match
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.index import RowIndex
from online_games.core.players import take
from online_games.search.attempt import Attempt


class Nodes:
    """Numbers positions in order of discovery, from 0 for the start, and keeps a row of each `column` for each.

    Without `with_position`, a node is the learner's memory alone, and is always played from the game's first position.
    """

    def __init__(self, attempt: Attempt, with_position: bool, **columns: Array) -> None:
        """Each column is given as the row [1, ...] that a new node gets."""
        self._attempt, self._with_position, self._blank = attempt, with_position, columns
        self._start = attempt.start()
        self._held = tuple(array.copy() for array in self._arrays(self._start))
        self.columns = {name: row.copy() for name, row in columns.items()}
        keys = attempt.keys.of(self._held[1:])
        self._index = RowIndex(keys.shape[1])
        self._index.add(keys)
        # Arrays double as they grow, so they may take three times what they hold.
        self._cost = 3 * sum(row.nbytes for row in (keys, *self._held, *columns.values())) / BYTES_PER_UNIT

    def __len__(self) -> int:
        return self._index.size

    def add(self, match: Match) -> Array:
        """The node of each game."""
        arrays, first = self._arrays(match), len(self)
        numbers, fresh = self._index.add(self._attempt.keys.of(arrays[1:], self._index))
        self._attempt.budget.charge(len(numbers) / 10 + len(fresh) * self._cost)
        if len(self) > len(self._held[0]):
            extra = len(self._index.keys) - len(self._held[0])
            self._held = tuple(_longer(array, array[:1], extra) for array in self._held)
            self.columns = {name: _longer(self.columns[name], row, extra) for name, row in self._blank.items()}
        for held, array in zip(self._held, arrays, strict=True):
            held[first : len(self)] = array[fresh]
        return numbers

    def match(self, nodes: Array) -> Match:
        """A game at each of these nodes."""
        traced, position, *memory = take(self._held, nodes)
        if not self._with_position:
            position = self._start.state.position.repeat(len(nodes), axis=0)
        return self._start.with_rows(0, (traced, position, *memory))

    def _arrays(self, match: Match) -> tuple[Array, ...]:
        traced, position, *memory = match.rows()
        return traced, position if self._with_position else np.zeros((len(match), 1), np.uint8), *memory


def _longer(array: Array, row: Array, extra: int) -> Array:
    return np.concatenate([array, np.broadcast_to(row, (extra, *row.shape[1:]))])
