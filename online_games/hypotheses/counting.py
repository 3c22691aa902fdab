"""Counting the votes of a set of rows, on which the search for a shattered tree spends most of its time.

A set is a list of the words of its bitset that are not empty: their places, and their members. The two innermost loops
are written as vector code, which keeps their sums in registers. The compiler would pass them through memory.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from online_games.core.numeric.arrays import Array
from online_games.core.numeric.compiling import lean, lowest_bit

POINTS_PER_BLOCK = 32  # tables are padded to whole blocks
_ROWS_PER_WORD = 4  # from this many, it is faster to count a word's members at once than one by one
_BYTES, _COUNTS, _WORDS = (ir.VectorType(ir.IntType(bits), POINTS_PER_BLOCK) for bits in (8, 32, 64))


@lean
def count_ones(
    table: Array, by_word: Array, places: Array, members: Array, size: int, rows: Array, votes: Array
) -> None:
    """`table` is uint8 [rows, points], and `by_word` the same as uint64 [words, points]. `rows` is scratch space."""
    for point in range(len(votes)):
        votes[point] = 0
    if size >= _ROWS_PER_WORD * len(places):
        for point in range(0, len(votes), POINTS_PER_BLOCK):
            _add_words(votes, point, by_word, places, members)
        return
    listed = 0
    for entry in range(len(places)):
        left = members[entry]
        while left:
            rows[np.uint64(listed)] = 64 * places[entry] + lowest_bit(left)
            left &= left - np.uint64(1)
            listed += 1
    for first in range(0, size, 255):  # so that no byte overflows
        for point in range(0, len(votes), POINTS_PER_BLOCK):
            _add_rows(votes, point, table, rows[first : min(first + 255, size)])


@intrinsic
def _add_rows(_: Any, votes: Any, first: Any, table: Any, rows: Any) -> Any:
    """votes[block] += table[rows, block].sum(axis=0), for the block of points from `first`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _add_up(context, builder, signature, arguments, kind=_BYTES, term=lambda labels, entry: labels)

    return _signature(votes, table, rows), generate


@intrinsic
def _add_words(_: Any, votes: Any, first: Any, by_word: Any, places: Any, members: Any) -> Any:
    """votes[block] += popcount(by_word[places, block] & members[:, None]).sum(axis=0)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        words = context.make_array(signature.args[4])(context, builder, arguments[4]).data
        count = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORDS, [_WORDS]), "llvm.ctpop.v32i64")

        def term(columns: Any, entry: Any) -> Any:
            one = builder.insert_element(_WORDS(None), builder.load(builder.gep(words, [entry])), entry.type(0))
            return builder.call(count, [builder.and_(columns, builder.shuffle_vector(one, one, _COUNTS(None)))])

        _add_up(context, builder, signature, arguments, kind=_WORDS, term=term)

    return _signature(votes, by_word, places, members), generate


def _signature(votes: Any, *arrays: Any) -> Any:
    """None refuses the call."""
    is_contiguous = all(array.layout == "C" for array in (votes, *arrays))
    return numba.void(votes, numba.int64, *arrays) if is_contiguous else None


def _add_up(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any, term: Any) -> None:
    """Writes the loop that adds term(table[row, block], its place in the list) over a list of rows to the votes."""
    votes, table, rows = (context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 2, 3))
    block, width = builder.gep(table.data, [arguments[1]]), builder.extract_value(table.shape, 1)
    sums = cgutils.alloca_once_value(builder, kind(None))
    with cgutils.for_range(builder, rows.nitems) as loop:
        row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), width.type)
        start = builder.bitcast(builder.gep(block, [builder.mul(row, width)]), kind.as_pointer())
        builder.store(builder.add(builder.load(sums), term(builder.load(start, align=1), loop.index)), sums)
    total = (builder.zext if kind is _BYTES else builder.trunc)(builder.load(sums), _COUNTS)
    out = builder.bitcast(builder.gep(votes.data, [arguments[1]]), _COUNTS.as_pointer())
    builder.store(builder.add(builder.load(out, align=4), total), out, align=4)
