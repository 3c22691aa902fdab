"""The learner's "sides" observation: counts on both sides of the point asked, of one size for every finite class."""

import numpy as np

from online_games.classification.rules import FiniteGame
from online_games.core.numeric.arrays import Array
from online_games.core.numeric.bitsets import bit_length, count_ones, most_even
from online_games.core.numeric.compiling import compiled
from online_games.core.rounds import Memory, Round, State
from online_games.core.spaces.observations import CLOCK, Observer, Pending

LEADING_POINTS = 8
SIDE_COUNTS = 2 + 3 * LEADING_POINTS
LOG_SCALE = 32  # a count c is shown as log₂(1 + c) / 32


class SideObserver(Observer[FiniteGame]):
    """The learner's "sides" observation of the pure realizable game, which has one size for every finite class.

    The hypotheses that agree with every mistake so far form two *sides*, by their label for the point asked. The side
    of label 0 has these 27 entries, then the other has, and the clock follows.

    1. One entry counts its hypotheses, and one the points on which they disagree.
    2. Eight count the smaller half, at each of the eight points that split the side most evenly.
    3. Eight count the smallest quarter, when those halves are split at their own most even points.
    4. Eight count the smallest eighth, likewise.
    5. The last is the *mark*: 1 if the side is not empty and has the halving bound of both sides together.

    A count c is shown as log₂(1 + c)/32, and each list of eight is in falling order and is filled up with zeros. The
    *halving bound* is 1 + ⌊log₂ m⌋, where m is the largest minority at any point, or 0 if all agree. At most one side
    is marked. Nothing is searched. Rounds that the learner got right leave no trace, so a policy that ignores the clock
    is conservative.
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
            lists = counts[:, :, 2:].reshape(-1, LEADING_POINTS)
            counts[:, :, 2:] = np.sort(lists)[:, ::-1].reshape(len(spaces), 2, 3 * LEADING_POINTS)
            seen[:, :, :-1], seen[:, :, -1] = np.log2(1 + counts) / LOG_SCALE, self.marks(spaces, pending)
        return self._with_clock(state, seen.reshape(len(spaces), -1))

    def marks(self, spaces: Array, points: Array) -> Array:
        """bool [batch, 2]: the last entry of each side."""
        sides = split(spaces, self.game.hypotheses.columns[points])
        keeps_bound = self.halving_bound(sides) >= self.halving_bound(spaces).repeat(2)
        return (keeps_bound & sides.any(axis=1)).reshape(-1, 2)

    @staticmethod
    def is_marked(observations: Array) -> Array:
        return np.asarray(observations[:, SIDE_COUNTS : -CLOCK : SIDE_COUNTS + 1].any(axis=1))

    def halving_bound(self, spaces: Array) -> Array:
        """For each version space, 1 + ⌊log₂ of the largest minority at any point⌋, or 0 if no point is in dispute.

        At every point the smaller side has a lower bound than the whole. So a learner whose every mistake leaves a
        side with a lower bound, as Halving's do, errs at most this many more times.
        """
        return _halving_bounds(spaces, self._by_word)


def split(spaces: Array, columns: Array) -> Array:
    """[2·batch, words]: the side of each version space that labels its point 0, followed by the other."""
    return np.stack([spaces & ~columns, spaces & columns], axis=1).reshape(2 * len(spaces), spaces.shape[1])


@compiled
def _halving_bounds(spaces: Array, by_word: Array) -> Array:
    bounds, votes = np.empty(len(spaces), np.int64), np.empty(by_word.shape[1], np.int64)
    for row in range(len(spaces)):
        bounds[row] = bit_length(most_even(votes, count_ones(spaces[row], by_word, votes))[0])
    return bounds


@compiled
def _count_sides(sides: Array, by_word: Array) -> Array:
    """[sides, SIDE_COUNTS] with its lists unsorted, given the class's columns as [words, points]."""
    n_words, n_points = by_word.shape
    counts = np.zeros((len(sides), SIDE_COUNTS), np.int64)
    minorities, cell = np.empty(n_points, np.int64), np.empty(n_words, np.uint64)
    half_votes, quarter_votes = np.empty(n_points, np.int64), np.empty(n_points, np.int64)
    for row in range(len(sides)):
        size = count_ones(sides[row], by_word, minorities)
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
                half = count_ones(cell, by_word, half_votes)
                second = most_even(half_votes, half)[1]
                for word in range(n_words):
                    cell[word] &= by_word[word, second]
                quarter = count_ones(cell, by_word, quarter_votes)
                for point in range(n_points):
                    half_votes[point] -= quarter_votes[point]  # what remains are the other quarter's votes
                least_quarter = min(least_quarter, quarter, half - quarter)
                eighths = most_even(quarter_votes, quarter)[0], most_even(half_votes, half - quarter)[0]
                least_eighth = min(least_eighth, min(eighths))
            counts[row, 2 + LEADING_POINTS + rank] = least_quarter
            counts[row, 2 + 2 * LEADING_POINTS + rank] = least_eighth
    return counts
