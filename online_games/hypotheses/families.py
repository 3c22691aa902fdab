"""The named finite classes. Stored files refer to them by spec, so their row and point order never changes."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from online_games.core import limits
from online_games.core.io.specs import number_between
from online_games.core.limits import whole_number
from online_games.core.numeric.arrays import Array

# Sizes are capped here before they become exponents; anything this large is past the cell limit already.
_PAST_ANY_LIMIT = 64


def thresholds(n: int) -> Array:
    """1{x < i} for i = 0…n."""
    _check_size(whole_number("n", n) + 1, n)
    return np.arange(n) < np.arange(n + 1)[:, None]


def intervals(n: int) -> Array:
    """The empty interval, then [a, b] by a, then by b."""
    return unions(n, 1)


def unions(n: int, k: int = 2) -> Array:
    """Unions of at most k intervals: an even number of the n + 1 boundaries, at each of which the label flips."""
    boundaries = _subsets(whole_number("n", n) + 1, range(0, min(2 * whole_number("k", k), n + 1) + 1, 2), n)
    return np.logical_xor.accumulate(boundaries[:, :n], axis=1)


def singletons(n: int) -> Array:
    return _subsets(whole_number("n", n), range(1, 2), n)


def at_most(n: int, k: int = 2) -> Array:
    """At most k ones among n points."""
    return _subsets(whole_number("n", n), range(min(whole_number("k", k, 0), n) + 1), n)


def all_functions(n: int) -> Array:
    _check_size(2 ** min(whole_number("n", n), _PAST_ANY_LIMIT), n)
    return _cube(n)


def conjunctions(bits: int) -> Array:
    """False, then every conjunction of literals. Point x has bit i equal to (x >> i) & 1."""
    capped = min(whole_number("bits", bits), _PAST_ANY_LIMIT)
    _check_size(3**capped + 1, 2**capped)
    table = np.ones((1, 1), bool)
    for _ in range(bits):
        table = np.kron(np.array([[1, 1], [1, 0], [0, 1]], bool), table)
    return _with_empty(table)


def disjunctions(bits: int) -> Array:
    """The monotone disjunctions: row r is 1 at the points that share a set bit with r, so row 0 is the empty one."""
    return _by_shared_bits(bits, np.logical_or)


def parities(bits: int) -> Array:
    return _by_shared_bits(bits, np.logical_xor)


def rectangles(width: int, height: int | None = None) -> Array:
    """The empty set, then the axis-aligned rectangles of a grid whose points are numbered row by row."""
    width = whole_number("width", width)
    height = width if height is None else whole_number("height", height)
    _check_size(math.comb(width + 1, 2) * math.comb(height + 1, 2) + 1, width * height)
    return _with_empty(np.kron(intervals(height)[1:], intervals(width)[1:]))


def halfspaces(bits: int) -> Array:
    """The linear threshold functions on {0,1}^bits, ordered as binary numbers."""
    whole_number("bits", bits, most=5)
    # Whole weights up to `bits` give them all; the tests compare the counts with the published ones.
    weights = np.array(list(itertools.product(range(-bits, bits + 1), repeat=bits)), np.int8)
    sums = weights @ _cube(bits).T.astype(np.int8)
    places = np.int64(1) << np.arange(2**bits, dtype=np.int64)
    codes = np.unique(np.concatenate([np.unique((sums >= cut) @ places) for cut in range(-(bits**2), bits**2 + 2)]))
    return (codes[:, None] & places) > 0


def random_table(rows: int, points: int, density: float = 0.5, seed: int = 0) -> Array:
    _check_size(whole_number("rows", rows), whole_number("points", points))
    density = number_between("density", density, 0, 1)
    # RandomState, because NumPy promises never to change its stream.
    generator = np.random.RandomState(whole_number("seed", seed, 0, 2**32 - 1))
    return generator.random_sample((rows, points)) < density


def _check_size(rows: int, points: int) -> None:
    limits.check_table_size("this class", rows, points)


def _subsets(n: int, sizes: range, points: int) -> Array:
    _check_size(1, points)
    _check_size(sum(math.comb(n, size) for size in sizes[:_PAST_ANY_LIMIT]), points)
    blocks = []
    for size in sizes:
        members = np.array(list(itertools.combinations(range(n), size)), np.intp)
        blocks.append(np.zeros((len(members), n), bool))
        np.put_along_axis(blocks[-1], members, True, axis=1)
    return np.concatenate(blocks)


def _by_shared_bits(bits: int, combine: np.ufunc) -> Array:
    """Row r combines, at point x, a True for each bit that r and x share."""
    capped = min(whole_number("bits", bits), _PAST_ANY_LIMIT)
    _check_size(2**capped, 2**capped)
    table = np.zeros((1, 1), bool)
    for _ in range(bits):
        table = np.block([[table, table], [table, combine(table, True)]])
    return table


def _cube(bits: int) -> Array:
    corners = np.arange(2**bits, dtype=np.int64)
    return np.stack([(corners >> bit & 1).astype(bool) for bit in range(bits)], axis=1)


def _with_empty(table: Array) -> Array:
    return np.concatenate([np.zeros_like(table[:1]), table])


FAMILIES: dict[str, Callable[..., Array]] = {
    "thresholds": thresholds,
    "intervals": intervals,
    "unions": unions,
    "singletons": singletons,
    "at-most": at_most,
    "all": all_functions,
    "conjunctions": conjunctions,
    "disjunctions": disjunctions,
    "parities": parities,
    "rectangles": rectangles,
    "halfspaces": halfspaces,
    "random": random_table,
}
