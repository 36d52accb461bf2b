"""Operations on 64 units at once, for Numba. LLVM maps them to whatever vectors the CPU has."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

BLOCK = 64

_CACHE_LINE = 64


def aligned(values: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a cache line, so that no vector straddles two."""
    room = np.empty(values.nbytes + _CACHE_LINE, np.uint8)
    copy = np.ndarray(values.shape, values.dtype, room, -room.ctypes.data % _CACHE_LINE)
    copy[...] = values
    return copy


def block_at(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    """The address of the block from entry ``start`` on, counted through a contiguous array."""
    data = context.make_array(kind)(context, builder, array).data
    block = ir.VectorType(context.get_data_type(kind.dtype), BLOCK)
    return builder.bitcast(builder.gep(data, [start]), block.as_pointer())


def repeated(builder: Any, value: Any) -> Any:
    """A block with ``value`` in every place."""
    first = ir.IntType(32)(0)
    block = builder.insert_element(ir.VectorType(value.type, BLOCK)(None), value, first)
    return builder.shuffle_vector(block, block, ir.VectorType(first.type, BLOCK)(None))


@intrinsic
def below(_typing: Any, array: Any, start: Any, bound: Any) -> Any:
    """A word whose bit ``i`` is set if entry ``start + i`` is less than ``bound``."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        block = builder.load(block_at(context, builder, array, *arguments[:2]), align=1)
        less = builder.icmp_signed("<", block, repeated(builder, arguments[2]))
        return builder.bitcast(less, ir.IntType(BLOCK))

    return types.uint64(array, types.intp, array.dtype), generate


@intrinsic
def add_scaled(_typing: Any, sums: Any, start: Any, terms: Any, origin: Any, factor: Any) -> Any:
    """To the block of ``sums`` at ``start``, adds ``factor`` times ``terms``' at ``origin``."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        target = block_at(context, builder, sums, *arguments[:2])
        block = builder.load(target, align=1)
        term = builder.load(block_at(context, builder, terms, *arguments[2:4]), align=1)
        scaled = builder.mul(builder.sext(term, block.type), repeated(builder, arguments[4]))
        builder.store(builder.add(block, scaled), target, align=1)

    return types.void(sums, types.intp, terms, types.intp, sums.dtype), generate


@intrinsic
def count_differences(
    _typing: Any, counts: Any, start: Any, words: Any, origin: Any, word: Any, mask: Any, add: Any
) -> Any:
    """Counts the bits of ``mask`` in which ``word`` differs from each of a block of ``words``.

    They replace the block of ``counts`` at ``start``, or ``add`` to it. Gives the least there.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def call(name: str, result: Any, block: Any) -> Any:
            full = f"llvm.{name}.v{BLOCK}{block.type.element}"
            kind = ir.FunctionType(result, [block.type])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), [block])

        target = block_at(context, builder, counts, *arguments[:2])
        block = builder.load(block_at(context, builder, words, *arguments[2:4]), align=1)
        block = builder.xor(block, repeated(builder, arguments[4]))
        block = builder.and_(block, repeated(builder, arguments[5]))
        sums = builder.load(target, align=1)
        sums = builder.select(arguments[6], sums, sums.type(None))
        sums = builder.add(sums, builder.trunc(call("ctpop", block.type, block), sums.type))
        builder.store(sums, target, align=1)
        return call("vector.reduce.smin", sums.type.element, sums)

    bits = types.uint64
    return counts.dtype(counts, types.intp, words, types.intp, bits, bits, types.boolean), generate


@intrinsic
def ones(_typing: Any, word: Any) -> Any:
    """How many bits are set."""
    return types.int64(word), lambda _c, builder, _s, arguments: builder.ctpop(*arguments)


@intrinsic
def lowest(_typing: Any, word: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""
    sure = ir.IntType(1)(1)
    return types.int64(word), lambda _c, builder, _s, arguments: builder.cttz(*arguments, sure)
