"""Counting votes on eight points at once, for compiled loops.

The compiler vectorises only long loops, and a class often has about ten points. So these three steps are written as
vector code, which LLVM turns into whatever the processor has. Each goes over `n_words` words of a version space from
`spaces.flat[start]`, and over as many groups of eight column words from `blocks.flat[first]`. It then writes eight
entries from `out.flat[at]`, and the caller must leave room for them all.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
_WORDS, _COUNTS, _FLAGS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (64, 32, 16))
_SHARES = ir.VectorType(ir.FloatType(), LANES)


class _Step:
    """Writes the code of one call."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self._n_words = builder, arguments[6]
        self._out, self._space, self._columns = (
            builder.gep(
                context.make_array(signature.args[place])(context, builder, arguments[place]).data,
                [arguments[place + 1]],
            )
            for place in (0, 2, 4)
        )

    def repeated(self, value: Any, kind: Any) -> Any:
        first = self.builder.insert_element(kind(None), value, ir.IntType(32)(0))
        return self.builder.shuffle_vector(first, first, _COUNTS(None))

    def folded(self, *steps: Callable[[Any, Any, Any], Any]) -> list[Any]:
        """For each step(total, members, columns), its total over the words."""
        builder = self.builder
        totals = [cgutils.alloca_once_value(builder, _WORDS(None)) for _ in steps]
        with cgutils.for_range(builder, self._n_words) as loop:
            members = self.repeated(builder.load(builder.gep(self._space, [loop.index])), _WORDS)
            group = builder.gep(builder.bitcast(self._columns, _WORDS.as_pointer()), [loop.index])
            columns = builder.load(group, align=8)
            for total, step in zip(totals, steps, strict=True):
                builder.store(step(builder.load(total), members, columns), total)
        return [builder.load(total) for total in totals]

    def votes(self) -> Any:
        builder = self.builder
        count = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORDS, [_WORDS]), "llvm.ctpop.v8i64")
        [votes] = self.folded(
            lambda total, members, columns: builder.add(total, builder.call(count, [builder.and_(members, columns)]))
        )
        return builder.trunc(votes, _COUNTS)

    def store(self, values: Any) -> None:
        self.builder.store(values, self.builder.bitcast(self._out, values.type.as_pointer()), align=1)


def _signature(out: Any, dtype: Any, spaces: Any, blocks: Any, *more: Any) -> Any:
    """None refuses the call."""
    if out.dtype != dtype or any(array.layout != "C" for array in (out, spaces, blocks)):
        return None
    return numba.void(out, numba.int64, spaces, numba.int64, blocks, numba.int64, numba.int64, *more)


@intrinsic
def write_votes(_: Any, out: Any, at: Any, spaces: Any, start: Any, blocks: Any, first: Any, n_words: Any) -> Any:
    """int32: how many of the version space label each point 1."""

    def generate(*call: Any) -> None:
        step = _Step(*call)
        step.store(step.votes())

    return _signature(out, numba.int32, spaces, blocks), generate


@intrinsic
def write_shares(
    _: Any, out: Any, at: Any, spaces: Any, start: Any, blocks: Any, first: Any, n_words: Any, size: Any
) -> Any:
    """float32: those votes over `size`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        step = _Step(context, builder, signature, arguments)
        step.store(builder.fdiv(builder.sitofp(step.votes(), _SHARES), step.repeated(arguments[-1], _SHARES)))

    return _signature(out, numba.float32, spaces, blocks, numba.float32), generate


@intrinsic
def write_masks(_: Any, out: Any, at: Any, spaces: Any, start: Any, blocks: Any, first: Any, n_words: Any) -> Any:
    """int8, and two entries for each point: whether it is in dispute, and then 1."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        step = _Step(context, builder, signature, arguments)
        sides = step.folded(
            lambda ones, members, columns: builder.or_(ones, builder.and_(members, columns)),
            lambda zeros, members, columns: builder.or_(zeros, builder.and_(members, builder.not_(columns))),
        )
        disputed = builder.and_(*(builder.icmp_unsigned("!=", side, _WORDS(None)) for side in sides))
        step.store(
            builder.or_(builder.zext(disputed, _FLAGS), _FLAGS([0x100] * LANES))
        )  # little-endian, as bitsets are

    return _signature(out, numba.int8, spaces, blocks), generate
