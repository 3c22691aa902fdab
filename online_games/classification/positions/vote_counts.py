"""Compiled loops that count how the hypotheses of each version space, given as a bitset, vote at each point."""

import numpy as np

from online_games.core.numeric import simd
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import most_even, size_of
from online_games.core.numeric.compiling import compiled, lean
from online_games.core.numeric.simd import BLOCK
from online_games.core.spaces.observations import set_clock
from online_games.hypotheses import FiniteClass

Clock = tuple[int, int]  # the round and the horizon


class VoteCounter:
    def __init__(self, hypotheses: FiniteClass) -> None:
        self.n_points, n_words = hypotheses.columns.shape
        columns = np.pad(hypotheses.columns, ((0, -self.n_points % BLOCK), (0, 0)))
        # [blocks of points, words, points of a block]
        self.blocks = np.ascontiguousarray(columns.reshape(-1, BLOCK, n_words).swapaxes(1, 2))

    def observe(self, spaces: Array, asked: Array, size_entries: Array, clock: Clock, width: int) -> Array:
        """The entries of VoteObserver. `asked` is empty where no point is shown."""
        seen = np.zeros((len(spaces) + 1, width), np.float32)  # the last block of shares may run into the spare row
        _observe(np.ascontiguousarray(spaces), self.blocks, self.n_points, asked, size_entries, clock, seen)
        return seen[:-1]

    def masks(self, spaces: Array) -> Array:
        """int8 [batch, 2·points]: for each point, whether it is in dispute, and then 1."""
        masks = np.empty((len(spaces) + BLOCK, 2 * self.n_points), np.int8)
        _mask(np.ascontiguousarray(spaces), self.blocks, masks)
        return masks[:-BLOCK]

    def most_disputed(self, spaces: Array) -> Array:
        """The point at which most of the version space gives the rarer label; the first on a tie."""
        return _most_disputed(np.ascontiguousarray(spaces), self.blocks)


@lean
def _write_shares(spaces: Array, blocks: Array, n_words: int, size_entries: Array, seen: Array) -> None:
    for row in range(len(spaces)):
        size = max(1, size_of(spaces, row, n_words))
        for block in range(len(blocks)):
            at, first = row * seen.shape[1] + block * BLOCK, block * n_words * BLOCK
            simd.write_shares(seen, at, np.float32(size), spaces, row * n_words, blocks, first, n_words)
        seen[row, -3] = size_entries[np.uint64(size - 1)]


@lean
def _observe(
    spaces: Array, blocks: Array, n: int, asked: Array, size_entries: Array, clock: Clock, seen: Array
) -> None:
    # With a constant number of words, the compiler unrolls the loop over them.
    if blocks.shape[1] == 1:
        _write_shares(spaces, blocks, 1, size_entries, seen)
    elif blocks.shape[1] == 2:
        _write_shares(spaces, blocks, 2, size_entries, seen)
    else:
        _write_shares(spaces, blocks, blocks.shape[1], size_entries, seen)
    set_clock(seen, *clock)
    for row in range(len(asked)):
        seen[row, np.uint64(n + asked[row])], seen[row, np.uint64(2 * n)] = 1, seen[row, np.uint64(asked[row])]


@lean
def _write_masks(spaces: Array, blocks: Array, n_words: int, masks: Array) -> None:
    for row in range(len(spaces)):
        for block in range(len(blocks)):
            at, first = row * masks.shape[1] + 2 * block * BLOCK, block * n_words * BLOCK
            simd.write_masks(masks, at, spaces, row * n_words, blocks, first, n_words)


@lean
def _mask(spaces: Array, blocks: Array, masks: Array) -> None:
    if blocks.shape[1] == 1:
        _write_masks(spaces, blocks, 1, masks)
    elif blocks.shape[1] == 2:
        _write_masks(spaces, blocks, 2, masks)
    else:
        _write_masks(spaces, blocks, blocks.shape[1], masks)


@compiled
def _most_disputed(spaces: Array, blocks: Array) -> Array:
    n_blocks, n_words, _ = blocks.shape
    votes, points = np.empty(n_blocks * BLOCK, np.int32), np.zeros(len(spaces), np.int64)
    for row in range(len(spaces)):
        size = size_of(spaces, row, n_words)
        if size > 1:
            for block in range(n_blocks):
                simd.write_votes(votes, block * BLOCK, spaces, row * n_words, blocks, block * n_words * BLOCK, n_words)
            points[row] = most_even(votes, size)[1]
    return points
