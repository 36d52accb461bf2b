"""One number for each of 64 replicas, held in vector registers, for Numba.

A word has a bit for each lane. Whole numbers keep their width, and wrap round. LLVM maps the
operations to whatever vectors the CPU has.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from hopfab.golden.binary.vectors import BLOCK, block_at, repeated


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Register(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, BLOCK))


def _select(builder: Any, word: Any, chosen: Any, others: Any) -> Any:
    flags = builder.bitcast(word, ir.VectorType(ir.IntType(1), BLOCK))
    return builder.select(flags, chosen, others)


def _add(builder: Any, kind: Lanes) -> Any:
    return builder.fadd if kind.dtype in types.real_domain else builder.add


@intrinsic
def only(_typing: Any, word: Any, value: Any) -> Any:
    """``value`` in the lanes whose bit is set, and zero in the rest."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        values = repeated(builder, arguments[1])
        return _select(builder, arguments[0], values, values.type(None))

    return Lanes(value)(types.uint64, value), generate


@intrinsic
def plus(_typing: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda _c, builder, _s, arguments: _add(builder, left)(*arguments)


@intrinsic
def negated(_typing: Any, word: Any, lanes: Any) -> Any:
    """With the sign changed in the lanes whose bit is set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits, values = arguments
        negate = builder.fneg if lanes.dtype in types.real_domain else builder.neg
        return _select(builder, bits, negate(values), values)

    return lanes(types.uint64, lanes), generate


@intrinsic
def at_most(_typing: Any, lanes: Any, array: Any, start: Any) -> Any:
    """A word whose bit ``i`` is set if lane ``i`` is no more than entry ``start + i``."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bounds = builder.load(block_at(context, builder, array, *arguments[1:]), align=1)
        return builder.bitcast(builder.icmp_signed("<=", arguments[0], bounds), ir.IntType(BLOCK))

    return types.uint64(lanes, array, types.intp), generate


@intrinsic
def add_to(_typing: Any, sums: Any, start: Any, lanes: Any) -> Any:
    """Adds lane ``i`` to entry ``start + i`` of an array of doubles."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        target = block_at(context, builder, sums, *arguments[:2])
        block, terms = builder.load(target, align=1), arguments[2]
        if lanes.dtype not in types.real_domain:
            terms = builder.sitofp(terms, block.type)
        builder.store(builder.fadd(block, terms), target, align=1)

    return types.void(sums, types.intp, lanes), generate
