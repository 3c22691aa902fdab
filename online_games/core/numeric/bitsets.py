"""Compiled loops over bitsets of hypotheses, and over their votes."""

import numpy as np

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled, lean, popcount


@lean
def bit_length(count: int) -> int:
    length = 0
    while count:
        count, length = count >> 1, length + 1
    return length


@lean
def size_of(spaces: Array, row: int, n_words: int) -> int:
    size = 0
    for word in range(n_words):
        size += popcount(spaces[row, word])
    return size


@compiled
def sizes(spaces: Array) -> Array:
    """How many hypotheses each version space holds."""
    return np.array([size_of(spaces, row, spaces.shape[1]) for row in range(len(spaces))], np.int64)


@lean
def count_ones(space: Array, by_word: Array, votes: Array) -> int:
    """Fills in each point's votes for 1, given the class's columns as [words, points]. Returns the space's size."""
    size = 0
    for point in range(len(votes)):
        votes[point] = 0
    for word in range(len(space)):
        members = space[word]
        if members:
            size += popcount(members)
            for point in range(len(votes)):
                votes[point] += popcount(by_word[word, point] & members)
    return size


@compiled
def count_votes(spaces: Array, columns: Array) -> Array:
    """[points + 1, batch]: how many of each version space label each point 1, and last its size."""
    by_word, votes = np.ascontiguousarray(columns.T), np.empty((len(spaces), len(columns) + 1), np.int32)
    for row in range(len(spaces)):
        votes[row, -1] = count_ones(spaces[row], by_word, votes[row][:-1])
    return votes.T


@lean
def most_even(votes: Array, size: int) -> tuple[int, int]:
    """The largest minority, and the first point that has it. One maximum finds both, which can be vectorised."""
    best = 0
    for point in range(len(votes)):
        best = max(best, min(votes[point], size - votes[point]) << 32 | 0xFFFFFFFF - point)
    return best >> 32, 0xFFFFFFFF - (best & 0xFFFFFFFF)
