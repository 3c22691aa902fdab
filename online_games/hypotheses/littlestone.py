"""The Littlestone dimension of a table and of its version spaces, and a shattered tree."""

import functools
import threading
from typing import Any, cast

import numpy as np

from online_games.core.arrays import Array, pack, unpack
from online_games.core.compiling import Function, compiled
from online_games.core.index import RowIndex, slot_of
from online_games.core.work import Work, working
from online_games.hypotheses import FiniteClass, shattering

_CACHE_BYTES = 2**27  # for each of the two caches; a full one is emptied
_CELLS_PER_UNIT = 6000
_CELLS_PER_PAUSE = 10**9
_UNITS_PER_CALL = 10
_UNKNOWN = 2
_TASK = "the Littlestone dimension"


def _in_turn(method: Function) -> Function:
    @functools.wraps(method)
    def locked(solver: "LittlestoneSolver", *arguments: Any, **options: Any) -> Any:
        with solver.lock:
            return method(solver, *arguments, **options)

    return cast(Function, locked)


class LittlestoneSolver:
    """One is shared by everything that plays on the same table, so its public methods take turns between threads."""

    _spaces: RowIndex
    _dimensions: Array  # of each of those version spaces

    def __init__(self, table: Array) -> None:
        self._table = np.pad(table.view(np.uint8), ((0, 0), (0, -table.shape[1] % shattering.POINTS_PER_BLOCK)))
        self.lock = threading.RLock()
        self._columns = pack(table.T)
        self._memo = RowIndex(-(-table.shape[1] // 32))
        self._entries: Array = np.empty((0, 3), np.int32)
        self._whole = pack(np.ones((1, len(table)), bool))
        self._forget_spaces()
        self._tree: list[int] | None = None

    @_in_turn
    def dimension(self, budget: int | None = None, most: int = shattering.MOST_LEVELS) -> int:
        """min(Ldim, most) of the whole table."""
        if 2 ** min(most + 1, shattering.MOST_LEVELS) > len(self._table):
            return int(self.dimensions(self._whole, budget)[0])
        bounds = [0, 0]
        with working(_TASK, budget, lambda: (bounds[0], bounds[1])) as work:
            return self._climb(np.arange(len(self._table)), bounds, work, most)

    @_in_turn
    def dimensions(self, spaces: Array, budget: int | None = None) -> Array:
        """Ldim of each version space, given as bitsets [batch, words]. The empty one has -1."""
        numbers = self._spaces.find(spaces)
        if numbers.min() >= 0:
            return self._dimensions[numbers]
        if self._spaces.size * (spaces[0].nbytes + 9) > _CACHE_BYTES:
            self._forget_spaces()
            return self.dimensions(spaces, budget)
        missing = spaces[numbers < 0]
        missing = missing[RowIndex(spaces.shape[1]).add(missing)[1]]
        bounds = [0, 0]
        with working(_TASK, budget, lambda: (bounds[0], bounds[1])) as work:
            found = [self._climb(self._rows(space), bounds, work) for space in missing]
        # The values go in before their keys, so that Ctrl-C cannot leave a key without one.
        self._spaces.reserve(len(missing))
        if len(self._dimensions) < len(self._spaces.keys):
            self._dimensions = np.resize(self._dimensions, len(self._spaces.keys))
        self._dimensions[self._spaces.size : self._spaces.size + len(found)] = found
        self._spaces.add(missing)
        return self._dimensions[self._spaces.find(spaces)]

    @_in_turn
    def larger_side(self, spaces: Array, columns: Array, instances: Array) -> Array:
        """Per row, 1 if the hypotheses that label the point 1 have the larger Ldim, -1 if the others do, or else 0."""
        known = self._spaces
        signs = np.empty(len(spaces), np.int64)
        if not _compare_cached(spaces, columns, instances, known.keys, known.slots, self._dimensions, signs):
            rows = np.flatnonzero(signs == _UNKNOWN)
            ones = spaces[rows] & columns[instances[rows]]
            sides = self.dimensions(np.concatenate([ones, spaces[rows] ^ ones]))
            signs[rows] = np.sign(sides[: len(rows)] - sides[len(rows) :])
        return signs

    @_in_turn
    def roots(self, spaces: Array) -> Array:
        """The root of a deepest shattered tree of each version space, or point 0 where one hypothesis is left."""
        numbers, fresh = RowIndex(spaces.shape[1]).add(spaces)
        depths = self.dimensions(spaces[fresh])
        with working("a shattered tree", None, lambda: (depths.min(), depths.max())) as work:
            roots = [
                self._root(self._stack(self._rows(space)), int(depth), work) if depth else 0
                for space, depth in zip(spaces[fresh], depths, strict=True)
            ]
        return np.array(roots)[numbers]

    @_in_turn
    def tree(self, budget: int | None = None) -> list[int]:
        """The points of a deepest shattered tree, level by level."""
        if self._tree is None:
            depth = self.dimension(budget)
            points: list[int] = []
            with working("a shattered tree", budget, lambda: (depth, depth)) as work:
                work.expect(2**depth * _UNITS_PER_CALL)
                level = [np.arange(len(self._table))]
                for needed in range(depth, 0, -1):
                    roots = [self._root(self._stack(rows), needed, work) for rows in level]
                    points += roots
                    level = [r[self._table[r, x] == y] for r, x in zip(level, roots, strict=True) for y in (0, 1)]
            self._tree = points
        return self._tree

    def _rows(self, space: Array) -> Array:
        return np.flatnonzero(unpack(space, len(self._table)))

    def _forget_spaces(self) -> None:
        self._spaces = RowIndex(self._whole.shape[1])
        self._dimensions = np.zeros(1, np.int8)

    def _climb(self, rows: Array, bounds: list[int], work: Work, most: int = shattering.MOST_LEVELS) -> int:
        """Ask for ever deeper trees, keeping in `bounds` what is proved."""
        most = min(most, len(rows).bit_length() - 1)
        bounds[:] = min(most, 1), most
        stack = self._stack(rows)
        while bounds[0] < most and self._root(stack, bounds[0] + 1, work) >= 0:
            bounds[0] += 1
        return bounds[0]

    def _stack(self, rows: Array) -> shattering.Stack:
        levels, points = len(rows).bit_length() + 1, self._table.shape[1]
        stack = shattering.Stack(
            rows.astype(np.uint32),
            np.empty(len(rows), np.uint32),
            np.zeros((levels, 6), np.int64),
            np.empty((levels, points), np.int32),
            np.empty((levels, points), np.int32),
            np.empty((1, self._memo.keys.shape[1]), np.uint64),
        )
        shattering.count_ones(self._table, stack.rows, stack.votes[0])
        return stack

    def _root(self, stack: shattering.Stack, depth: int, work: Work) -> int:
        """The root of a shattered tree of this depth, or -1."""
        stack.frames[0, shattering.STOP], stack.frames[0, shattering.PHASE] = len(stack.rows), shattering.ENTER
        verdict, level, tables = shattering.PAUSED, 0, (self._table, self._columns)
        while verdict == shattering.PAUSED:
            memo = self._memo_with_room(stack)
            allowance = min(_CELLS_PER_PAUSE, int(work.budget - work.spent + 1) * _CELLS_PER_UNIT)
            verdict, level, cells = shattering.search(
                *tables, stack, level, depth, memo.keys, memo.slots, memo.count, self._entries, allowance
            )
            work.spend(_UNITS_PER_CALL + cells / _CELLS_PER_UNIT)
        return int(stack.frames[0, shattering.POINT]) if verdict == shattering.PROVED else -1

    def _memo_with_room(self, stack: shattering.Stack) -> RowIndex:
        if self._memo.size == len(self._memo.keys) and self._memo.keys.nbytes + self._entries.nbytes > _CACHE_BYTES:
            self._memo = RowIndex(self._memo.keys.shape[1])
            stack.frames[:, shattering.ENTRY] = -1
        self._memo.reserve(1)
        if len(self._entries) < len(self._memo.keys):
            self._entries = np.resize(self._entries, (len(self._memo.keys), 3))
        return self._memo


def littlestone_solver(hypotheses: FiniteClass) -> LittlestoneSolver:
    cache = hypotheses.cache
    if "littlestone" not in cache:
        cache.setdefault("littlestone", LittlestoneSolver(hypotheses.table))  # another thread may be first
    return cache["littlestone"]


@compiled
def _compare_cached(
    spaces: Array, columns: Array, instances: Array, keys: Array, slots: Array, dimensions: Array, signs: Array
) -> bool:
    """Fill in `larger_side` where the cache suffices, and _UNKNOWN elsewhere. Returns whether it always did."""
    sides = np.empty((2, spaces.shape[1]), np.uint64)
    complete = True
    for row in range(len(spaces)):
        any_zeros = any_ones = np.uint64(0)
        for word in range(spaces.shape[1]):
            sides[0, word] = spaces[row, word] & ~columns[instances[row], word]
            sides[1, word] = spaces[row, word] & columns[instances[row], word]
            any_zeros |= sides[0, word]
            any_ones |= sides[1, word]
        if not any_zeros or not any_ones:
            signs[row] = 1 if any_ones else -1
            continue
        zeros, ones = slots[slot_of(keys, slots, sides, 0)], slots[slot_of(keys, slots, sides, 1)]
        if zeros < 0 or ones < 0:
            signs[row], complete = _UNKNOWN, False
        else:
            signs[row] = np.sign(dimensions[ones] - dimensions[zeros])
    return complete
