"""A learner's observer of any finite class at one width: counts on the two sides of the point asked."""

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.errors import InputError
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import compiled, popcount
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending

LEADING_POINTS = 8
SIDE_COUNTS = 2 + 3 * LEADING_POINTS
LOG_SCALE = 32  # a count c is shown as log₂(1 + c) / 32


class SideObserver(Observer[FiniteGame, Array]):
    """Among the hypotheses that agree with the learner's mistakes: those that label the point asked 0, and then 1.

    Each side gives its size, its number of points in dispute, and three lists in falling order. For each of its eight
    most even points, they hold the size of the smallest cell once the side is split at that point, once each half is
    split again at its own most even point, and once each quarter is. Nothing is searched. A side's last entry is 1 if
    its `halving_bound` is no lower than that of both sides together, which never holds for both.

    Rounds that the learner got right leave no trace, so a policy that ignores the clock is conservative.
    """

    content = "sides"
    size = 2 * (SIDE_COUNTS + 1) + CLOCK

    def __init__(self, game: FiniteGame) -> None:
        super().__init__(game, shows_pending=True)
        self._by_word = np.ascontiguousarray(game.hypotheses.columns.T)

    def start(self, size: int) -> Memory:
        return (self.game.start(size).position,)

    def remember(self, state: State, played: Round, memory: Memory) -> Memory:
        assert played.instances is not None
        narrowed = self.game.positions.record(memory[0], played.instances, played.outcomes)[0]
        return (np.where((played.predictions != played.outcomes)[:, None], narrowed, memory[0]),)

    def observe(self, state: State, pending: Pending, memory: Memory = ()) -> Array:
        spaces = memory[0]
        seen = np.zeros((len(spaces), 2, SIDE_COUNTS + 1), np.float32)
        if pending is not None:
            sides = split(spaces, self.game.hypotheses.columns[pending])
            counts = _count_sides(sides, self._by_word).reshape(len(spaces), 2, SIDE_COUNTS)
            seen[:, :, :-1], seen[:, :, -1] = np.log2(1 + counts) / LOG_SCALE, self.marks(spaces, pending)
        return self._with_clock(state, seen.reshape(len(spaces), -1))

    def marks(self, spaces: Array, points: Array) -> Array:
        """bool [batch, 2]: the last entry of each side."""
        return _mark_sides(spaces, points, self._by_word)

    @staticmethod
    def is_marked(observations: Array) -> Array:
        return np.asarray(observations[:, SIDE_COUNTS : -CLOCK : SIDE_COUNTS + 1].any(axis=1))

    def halving_bound(self, spaces: Array) -> Array:
        """For each version space, 1 + ⌊log₂ of the largest minority at any point⌋, or 0 if no point is in dispute.

        At every point the smaller side has a lower bound than the whole. So a learner whose every mistake leaves a
        side with a lower bound, as Halving's do, errs at most this many more times.
        """
        return _halving_bounds(spaces, self._by_word)

    def read(self, observations: Array, round: int) -> tuple[State, Pending]:
        raise InputError('a baseline cannot read the version space from observation="sides"; use the basic observation')

    def outcomes_between(self, before: State, instances: Array, after: State) -> Array:
        raise NotImplementedError  # only what `read` returns is ever passed


def split(spaces: Array, columns: Array) -> Array:
    """[2·batch, words]: the side of each version space that labels its point 0, followed by the other."""
    return np.stack([spaces & ~columns, spaces & columns], axis=1).reshape(2 * len(spaces), spaces.shape[1])


@compiled
def _halving_bounds(spaces: Array, by_word: Array) -> Array:
    bounds, votes = np.empty(len(spaces), np.int64), np.empty(by_word.shape[1], np.int64)
    for row in range(len(spaces)):
        size = _tally(spaces[row], by_word, votes)
        bounds[row] = _bit_length(_largest_minority(votes, size))
    return bounds


@compiled
def _mark_sides(spaces: Array, points: Array, by_word: Array) -> Array:
    n_words, n_points = by_word.shape
    marks, ones = np.zeros((len(spaces), 2), np.bool_), np.empty(n_words, np.uint64)
    votes, one_votes = np.empty(n_points, np.int64), np.empty(n_points, np.int64)
    for row in range(len(spaces)):
        size = _tally(spaces[row], by_word, votes)
        whole = _bit_length(_largest_minority(votes, size))
        for word in range(n_words):
            ones[word] = spaces[row, word] & by_word[word, points[row]]
        n_ones = _tally(ones, by_word, one_votes)
        for point in range(n_points):
            votes[point] -= one_votes[point]
        marks[row, 0] = n_ones < size and _bit_length(_largest_minority(votes, size - n_ones)) >= whole
        marks[row, 1] = n_ones > 0 and _bit_length(_largest_minority(one_votes, n_ones)) >= whole
    return marks


@compiled
def _bit_length(count: int) -> int:
    length = 0
    while count >> length:
        length += 1
    return length


@compiled
def _count_sides(sides: Array, by_word: Array) -> Array:
    """[sides, SIDE_COUNTS], given the class's columns as [words, points]."""
    n_words, n_points = by_word.shape
    counts = np.zeros((len(sides), SIDE_COUNTS), np.int64)
    minorities, cell = np.empty(n_points, np.int64), np.empty(n_words, np.uint64)
    half_votes, quarter_votes = np.empty(n_points, np.int64), np.empty(n_points, np.int64)
    for row in range(len(sides)):
        size = _tally(sides[row], by_word, minorities)
        disputed = 0
        for point in range(n_points):
            minorities[point] = min(minorities[point], size - minorities[point])
            disputed += minorities[point] > 0
        counts[row, 0], counts[row, 1] = size, disputed
        for rank in range(min(LEADING_POINTS, disputed)):
            first = np.argmax(minorities)
            counts[row, 2 + rank], minorities[first] = minorities[first], 0
            least_quarter = least_eighth = size
            for label in range(2):
                for word in range(n_words):
                    cell[word] = sides[row, word] & (by_word[word, first] if label else ~by_word[word, first])
                half = _tally(cell, by_word, half_votes)
                second = _most_even(half_votes, half)
                for word in range(n_words):
                    cell[word] &= by_word[word, second]
                quarter = _tally(cell, by_word, quarter_votes)
                for point in range(n_points):
                    half_votes[point] -= quarter_votes[point]  # which leaves the other quarter's
                least_quarter = min(least_quarter, quarter, half - quarter)
                eighths = _largest_minority(quarter_votes, quarter), _largest_minority(half_votes, half - quarter)
                least_eighth = min(least_eighth, min(eighths))
            _insert(counts[row, 2 + LEADING_POINTS :], rank, least_quarter)
            _insert(counts[row, 2 + 2 * LEADING_POINTS :], rank, least_eighth)
    return counts


@compiled
def _tally(members: Array, by_word: Array, votes: Array) -> int:
    """Fills in each point's votes for 1, and returns the number of members."""
    votes[:] = 0
    size = 0
    for word in range(len(members)):
        bits = members[word]
        if bits:
            size += popcount(bits)
            for point in range(len(votes)):
                votes[point] += popcount(by_word[word, point] & bits)
    return size


@compiled
def _largest_minority(votes: Array, size: int) -> int:
    largest = 0
    for point in range(len(votes)):
        largest = max(largest, min(votes[point], size - votes[point]))
    return largest


@compiled
def _most_even(votes: Array, size: int) -> int:
    """The first point with the largest minority."""
    largest, point = _largest_minority(votes, size), 0
    while min(votes[point], size - votes[point]) < largest:
        point += 1
    return point


@compiled
def _insert(falling: Array, length: int, count: int) -> None:
    while length and falling[length - 1] < count:
        falling[length] = falling[length - 1]
        length -= 1
    falling[length] = count
