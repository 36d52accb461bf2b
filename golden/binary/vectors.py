"""Operations on 64 units at once, for Numba. LLVM maps them to whatever vectors the CPU has."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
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
def negatives(_typing: Any, array: Any, start: Any) -> Any:
    """A word whose bit ``i`` is set if entry ``start + i`` is negative."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        block = builder.load(block_at(context, builder, array, *arguments), align=1)
        return builder.bitcast(builder.icmp_signed("<", block, block.type(None)), ir.IntType(BLOCK))

    return types.uint64(array, types.intp), generate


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
def ones(_typing: Any, word: Any) -> Any:
    """How many bits are set."""
    return types.int64(word), lambda _c, builder, _s, arguments: builder.ctpop(*arguments)


@intrinsic
def lowest(_typing: Any, word: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""
    sure = ir.IntType(1)(1)
    return types.int64(word), lambda _c, builder, _s, arguments: builder.cttz(*arguments, sure)
