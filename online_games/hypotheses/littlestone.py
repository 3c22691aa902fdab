"""The Littlestone dimension of a table and of its version spaces, and a shattered tree."""

import functools
import threading

import numpy as np

from online_games.core.budget import Budget, working
from online_games.core.numeric.arrays import Array, pack
from online_games.core.numeric.index import RowIndex
from online_games.core.numeric.simd import SOLVER_BLOCK
from online_games.hypotheses import FiniteClass, shattering, sides
from online_games.hypotheses.sides import LEAST, MOST

_CACHE_BYTES = 2**27  # for each of the two caches; a full one is emptied
_CELLS_PER_UNIT = 6000
_CELLS_PER_PAUSE = 10**9
_CELLS_PER_BATCH = 10**8  # of comparisons, between two looks at the budget
_UNITS_PER_CALL = 10
# Comparisons ask many easy questions, whose shallow parts are quicker to solve again than to fetch from a large memo.
_MEMO_DEPTH, _BATCH_MEMO_DEPTH = 3, 5
_TASK = "the Littlestone dimension"


class LittlestoneSolver:
    """The solver of one table. Every game on the table shares it, so its public methods hold a lock."""

    _spaces: RowIndex
    _bounds: Array  # int8 [spaces, 2]: the least and the most that the dimension of each can be

    def __init__(self, table: Array) -> None:
        padded = np.zeros((len(table), table.shape[1] + -table.shape[1] % SOLVER_BLOCK), np.uint8)
        padded[:, : table.shape[1]] = table
        self._columns = pack(padded.T)
        self._tables = padded, np.ascontiguousarray(self._columns.T), self._columns
        self._lock = threading.RLock()
        self._memo = RowIndex(-(-table.shape[1] // 32))
        self._entries: Array = np.empty((0, 3), np.int32)
        self._whole = pack(np.ones((1, len(table)), bool))
        self._sides, self._open_rows = self._whole.repeat(2, axis=0), np.empty(0, np.uint64)  # scratch space
        self._n_rows = len(table)
        self._forget_spaces()
        self._tree: list[int] | None = None

    def dimension(self, budget: int | None = None, most: int = shattering.MOST_LEVELS) -> int:
        """min(Ldim, most) of the whole table."""
        with self._lock:
            if 2 ** min(most + 1, shattering.MOST_LEVELS) > self._n_rows:
                return int(self.dimensions(self._whole, budget)[0])
            bounds = [0, 0]
            with working(_TASK, budget, lambda: (bounds[0], bounds[1])) as work:
                return self._climb(self._whole[0], bounds, work, most)

    def dimensions(self, spaces: Array, budget: int | None = None) -> Array:
        """Ldim of each version space, given as bitsets [batch, words]. The empty one has -1."""
        with self._lock:
            numbers = self._spaces.find(spaces)
            if numbers.min() < 0:
                numbers = self._cached(spaces)
            known = self._bounds[numbers]
            if (unsolved := np.flatnonzero(known[:, LEAST] != known[:, MOST])).size:
                bounds = [0, 0]
                with working(_TASK, budget, lambda: (bounds[0], bounds[1])) as work:
                    for row in unsolved[np.unique(numbers[unsolved], return_index=True)[1]]:
                        self._bounds[numbers[row]] = self._climb(spaces[row], bounds, work)
            return self._bounds[numbers, LEAST]

    def larger_side(self, spaces: Array, instances: Array) -> Array:
        """Per row, 1 if the hypotheses that label the point 1 have the larger Ldim, -1 if the others do, or else 0."""
        signs = np.empty(len(spaces), np.int64)
        with self._lock:
            if len(self._open_rows) < len(spaces):
                self._open_rows = np.empty(len(spaces), np.uint64)
            cache = self._spaces.keys, self._spaces.slots, self._bounds
            if not sides.compare_cached(spaces, self._columns, instances, signs, self._open_rows, self._sides, *cache):
                with working(_TASK, None, lambda: (0, self._n_rows.bit_length() - 1)) as work:
                    self._compare_by_search(spaces, instances, signs, work)
        return signs

    def roots(self, spaces: Array) -> Array:
        """The root of a deepest shattered tree of each version space, or point 0 where one hypothesis is left."""
        with self._lock:
            numbers, fresh = RowIndex(spaces.shape[1]).add(spaces)
            depths = self.dimensions(spaces[fresh])
            with working("a shattered tree", None, lambda: (depths.min(), depths.max())) as work:
                roots = [
                    self._root_of(space, int(depth), work) if depth else 0
                    for space, depth in zip(spaces[fresh], depths, strict=True)
                ]
            return np.array(roots)[numbers]

    def tree(self, budget: int | None = None) -> list[int]:
        """The points of a deepest shattered tree, level by level."""
        with self._lock:
            if self._tree is None:
                depth = self.dimension(budget)
                points: list[int] = []
                with working("a shattered tree", budget, lambda: (depth, depth)) as work:
                    work.expect(2**depth * _UNITS_PER_CALL)
                    level = self._whole
                    for needed in range(depth, 0, -1):
                        roots = [self._root_of(space, needed, work) for space in level]
                        points += roots
                        ones = level & self._columns[roots]
                        level = np.stack([level ^ ones, ones], axis=1).reshape(-1, level.shape[1])
                self._tree = points
            return self._tree

    def _compare_by_search(self, spaces: Array, instances: Array, signs: Array, work: Budget) -> None:
        row = 0
        while row < len(spaces):
            known, first = self._cache_with_room(2), row
            row, cells = sides.compare_by_search(
                spaces,
                instances,
                signs,
                first,
                self._tables,
                (known.keys, known.slots, known.count, self._bounds),
                self._memo_with_room(),
                tuple(self._stack),
                _BATCH_MEMO_DEPTH,
                _CELLS_PER_BATCH,
            )
            work.charge(_UNITS_PER_CALL + cells / _CELLS_PER_UNIT)
            if row == first:  # this row is too hard for one call, so it goes to the search that can pause
                column = self._columns[instances[row]]
                pair = spaces[row] & np.stack([~column, column])
                signs[row] = np.sign(np.diff(self.dimensions(pair)))[0]
                row += 1

    def _forget_spaces(self) -> None:
        self._spaces = RowIndex(self._whole.shape[1])
        self._bounds = np.zeros((1, 2), np.int8)

    def _cache_with_room(self, extra: int) -> RowIndex:
        if self._spaces.size * (self._whole.nbytes + 10) > _CACHE_BYTES:
            self._forget_spaces()
        self._spaces.reserve(extra)
        if len(self._bounds) < len(self._spaces.keys):
            self._bounds = np.resize(self._bounds, (len(self._spaces.keys), 2))
        return self._spaces

    def _cached(self, spaces: Array) -> Array:
        """The numbers of these version spaces, once all are in the cache."""
        missing = spaces[self._cache_with_room(0).find(spaces) < 0]
        missing = missing[RowIndex(spaces.shape[1]).add(missing)[1]]
        known = self._cache_with_room(len(missing))
        # The bounds go in before their keys, so that Ctrl-C cannot leave a key without them.
        self._bounds[known.size : known.size + len(missing)] = -1, shattering.MOST_LEVELS
        known.add(missing)
        return known.find(spaces)

    def _climb(self, space: Array, bounds: list[int], work: Budget, most: int = shattering.MOST_LEVELS) -> int:
        """Ask for ever deeper trees, keeping in `bounds` what is proved."""
        most = min(most, shattering.load(self._tables, self._stack, space).bit_length() - 1)
        bounds[:] = min(most, 1), most
        while bounds[0] < most and self._root(bounds[0] + 1, work) >= 0:
            bounds[0] += 1
        return bounds[0]

    @functools.cached_property
    def _stack(self) -> shattering.Stack:
        levels, words, points = self._n_rows.bit_length() + 1, -(-self._n_rows // 64), len(self._columns)
        return shattering.Stack(
            np.empty((levels, words), np.uint32),
            np.empty((levels, words), np.uint64),
            np.empty(self._n_rows, np.uint32),
            np.zeros((levels, 5), np.int64),
            np.empty((levels, points), np.int32),
            np.empty((levels, points), np.int32),
            np.empty((1, self._memo.keys.shape[1]), np.uint64),
        )

    def _root_of(self, space: Array, depth: int, work: Budget) -> int:
        shattering.load(self._tables, self._stack, space)
        return self._root(depth, work)

    def _root(self, depth: int, work: Budget) -> int:
        """The root of a shattered tree of this depth in the version space last loaded, or -1."""
        stack, verdict, level = self._stack, shattering.PAUSED, 0
        stack.frames[0, shattering.PHASE] = shattering.ENTER
        while verdict == shattering.PAUSED:
            memo = self._memo_with_room()
            allowance = min(_CELLS_PER_PAUSE, int(work.work - work.spent + 1) * _CELLS_PER_UNIT)
            verdict, level, cells = shattering.search(self._tables, stack, level, depth, _MEMO_DEPTH, *memo, allowance)
            work.charge(_UNITS_PER_CALL + cells / _CELLS_PER_UNIT)
        return int(stack.frames[0, shattering.POINT]) if verdict == shattering.PROVED else -1

    def _memo_with_room(self) -> tuple[Array, Array, Array, Array]:
        """The memo as the compiled search takes it."""
        if self._memo.size == len(self._memo.keys) and self._memo.keys.nbytes + self._entries.nbytes > _CACHE_BYTES:
            self._memo = RowIndex(self._memo.keys.shape[1])
            self._stack.frames[:, shattering.ENTRY] = -1
        self._memo.reserve(1)
        if len(self._entries) < len(self._memo.keys):
            self._entries = np.resize(self._entries, (len(self._memo.keys), 3))
        return self._memo.keys, self._memo.slots, self._memo.count, self._entries


def littlestone_solver(hypotheses: FiniteClass) -> LittlestoneSolver:
    cache = hypotheses.cache
    if "littlestone" not in cache:
        cache.setdefault("littlestone", LittlestoneSolver(hypotheses.table))  # another thread may be first
    return cache["littlestone"]
