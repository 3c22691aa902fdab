"""Counting votes on a block of points at once, in hand-written LLVM vector code.

The compiler vectorises only long loops, and passes their sums through memory. These keep a block's sums in registers.
`python benchmarks/run.py simd_gain` times each against a plain Numba loop.

An array is followed by the flat index at which to start in it. A whole block is always written, so leave room for one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK, SOLVER_BLOCK = 8, 32  # points; an env's class often has about ten, and a hard one for the solver far more


def _vector_code(write: Callable[..., None]) -> Any:
    """Compiled code can call the result. `write` gets the IR builder and the arguments, with pointers for arrays."""

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> None:
        arguments = (
            context.make_array(kind)(context, builder, value).data if isinstance(kind, numba.types.Array) else value
            for kind, value in zip(signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True)
        )
        write(builder, *arguments)

    def typed(_: Any, *kinds: Any) -> Any:
        if any(kind.layout != "C" for kind in kinds if isinstance(kind, numba.types.Array)):
            return None  # which refuses the call
        return numba.void(numba.types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(typed)


def _integers(bits: int, count: int = BLOCK) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def _pointer(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())


def _store(builder: Any, array: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _pointer(builder, array, index, vector.type), align=1)


def _repeated(builder: Any, value: Any, count: int = BLOCK) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _integers(32, count)(None))


def _popcounts(builder: Any, words: Any) -> Any:
    kind, name = ir.FunctionType(words.type, [words.type]), f"llvm.ctpop.v{words.type.count}i64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [words])


def _reduced(builder: Any, combine: Any, kind: Any, length: Any, term: Callable[[Any], Any]) -> Any:
    """Starts from zeros, and combines them with term(i) for each i below `length`."""
    total = cgutils.alloca_once_value(builder, kind(None))
    with cgutils.for_range(builder, length) as loop:
        builder.store(combine(builder.load(total), term(loop.index)), total)
    return builder.load(total)


def _over_words(
    builder: Any, combine: Any, term: Any, spaces: Any, start: Any, blocks: Any, first: Any, n_words: Any
) -> Any:
    """Combines term(members, columns) over the words of a version space. Each has a block of column words."""

    def term_at(word: Any) -> Any:
        members = _repeated(builder, builder.load(builder.gep(spaces, [builder.add(start, word)])))
        return term(members, builder.load(builder.gep(_pointer(builder, blocks, first, members.type), [word]), align=8))

    return _reduced(builder, combine, _integers(64), n_words, term_at)


def _votes(builder: Any, *words: Any) -> Any:
    votes = _over_words(builder, builder.add, lambda *pair: _popcounts(builder, builder.and_(*pair)), *words)
    return builder.trunc(votes, _integers(32))


# For the envs. `words` stands for the last five arguments of `_over_words`.


@_vector_code
def write_votes(builder: Any, out: Any, at: Any, *words: Any) -> None:
    """int32: how many of the version space label each point 1."""
    _store(builder, out, at, _votes(builder, *words))


@_vector_code
def write_shares(builder: Any, out: Any, at: Any, size: Any, *words: Any) -> None:
    """float32: those votes over `size`."""
    sizes = _repeated(builder, size)
    _store(builder, out, at, builder.fdiv(builder.sitofp(_votes(builder, *words), sizes.type), sizes))


@_vector_code
def write_masks(builder: Any, out: Any, at: Any, *words: Any) -> None:
    """Two int8 for each point: whether it is in dispute, and 1."""
    ones = _over_words(builder, builder.or_, builder.and_, *words)
    zeros = _over_words(builder, builder.or_, lambda members, ones: builder.and_(members, builder.not_(ones)), *words)
    disputed = builder.and_(*(builder.icmp_unsigned("!=", side, side.type(None)) for side in (zeros, ones)))
    pairs = _integers(16)  # little-endian, as bitsets are
    _store(builder, out, at, builder.or_(builder.zext(disputed, pairs), pairs([0x100] * BLOCK)))


# For the Littlestone solver.


def _listed_row(builder: Any, kind: Any, table: Any, point: Any, width: Any, rows: Any, entry: Any) -> Any:
    """table[rows[entry], the block from `point`]"""
    row = builder.zext(builder.load(builder.gep(rows, [entry])), width.type)
    return builder.load(_pointer(builder, table, builder.add(builder.mul(row, width), point), kind), align=1)


def _add_to(builder: Any, votes: Any, point: Any, more: Any) -> None:
    _store(builder, votes, point, builder.add(builder.load(_pointer(builder, votes, point, more.type), align=4), more))


@_vector_code
def add_rows(builder: Any, votes: Any, point: Any, table: Any, width: Any, rows: Any, length: Any) -> None:
    """votes[block] += table[rows[:length], block].sum(axis=0), summed in bytes."""
    kind = _integers(8, SOLVER_BLOCK)
    total = _reduced(builder, builder.add, kind, length, partial(_listed_row, builder, kind, table, point, width, rows))
    _add_to(builder, votes, point, builder.zext(total, _integers(32, SOLVER_BLOCK)))


@_vector_code
def add_words(
    builder: Any, votes: Any, point: Any, by_word: Any, width: Any, places: Any, members: Any, length: Any
) -> None:
    """votes[block] += popcount(by_word[places[:length], block] & members[:length, None]).sum(axis=0)"""
    kind = _integers(64, SOLVER_BLOCK)

    def term(entry: Any) -> Any:
        word = _repeated(builder, builder.load(builder.gep(members, [entry])), SOLVER_BLOCK)
        return _popcounts(builder, builder.and_(word, _listed_row(builder, kind, by_word, point, width, places, entry)))

    total = _reduced(builder, builder.add, kind, length, term)
    _add_to(builder, votes, point, builder.trunc(total, _integers(32, SOLVER_BLOCK)))
