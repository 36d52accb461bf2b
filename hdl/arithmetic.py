"""Small pieces of logic that several cores use."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.utils import ceil_log2


def saturate(value: Value, bound: int) -> Value:
    """``value``, cut to ±``bound``."""
    return Mux(value > bound, bound, Mux(value < -bound, -bound, value))


def extended(value: Value, width: int) -> Value:
    """A signed value as ``width`` plain bits.

    A sum that passes through here keeps its own carry chain. Otherwise Yosys merges it with the
    next sum into a carry-save tree, which on an FPGA is twice the size.
    """
    return Cat(value, value[-1].replicate(max(width - len(value), 0)))[:width]


def widened(value: Value, width: int) -> Value:
    """A signed or unsigned value as ``width`` plain bits."""
    return extended(value if value.shape().signed else Cat(value, Const(0, 1)), width)


def delayed(
    m: Module, value: Any, clocks: int, *, name: str, reset_less: bool = False
) -> list[Any]:
    """``value`` as it is now, as it was a clock ago, and so on up to ``clocks`` ago."""
    stages = [value]
    for age in range(1, clocks + 1):
        stages.append(Signal.like(value, name=f"{name}_{age}", reset_less=reset_less))
        m.d.sync += stages[age].eq(stages[age - 1])
    return stages


def registered(m: Module, value: Value, *, name: str) -> Signal:
    """``value`` as it was a clock ago, in a register that needs no reset."""
    register = Signal.like(value, name=name, reset_less=True)
    m.d.sync += register.eq(value)
    return register


def pieces(value: Value, width: int) -> list[Value]:
    """``value`` cut into slices of ``width`` bits, lowest first. The last may be shorter."""
    return [value[low : low + width] for low in range(0, len(value), width)]


def reduced(
    m: Module, values: Sequence[Value], combine: Callable[[Value, Value], Value], *, name: str
) -> Value:
    """``values`` combined in pairs, with a register after each of the ⌈log2⌉ levels."""
    for level in range(ceil_log2(len(values))):
        pairs = [values[first : first + 2] for first in range(0, len(values), 2)]
        values = [
            registered(m, reduce(combine, pair), name=f"{name}_{level}_{index}")
            for index, pair in enumerate(pairs)
        ]
    return values[0]


def count_ones(m: Module, value: Value, *, name: str) -> Value:
    """How many bits were set, `count_latency` clocks ago."""
    # Each bit of a count of four is one LUT. An adder there would take several.
    quarter = -(-len(value) // 4)
    bits = Signal(4 * quarter, name=f"{name}_bits")
    m.d.comb += bits.eq(value)
    a, b, c, d = pieces(bits, quarter)
    ones = registered(m, a ^ b ^ c ^ d, name=f"{name}_ones")
    twos = registered(m, (a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d)), name=f"{name}_twos")
    fours = registered(m, a & b & c & d, name=f"{name}_fours")
    counts = [Cat(ones[index], twos[index], fours[index]) for index in range(quarter)]
    return reduced(m, counts, add, name=name)


def count_latency(width: int) -> int:
    return 1 + ceil_log2(-(-width // 4))


def times(value: Value, factor: int) -> Value:
    """``value`` times a small constant, by shifts and sums so that it takes no multiplier."""
    return sum(value.shift_left(bit) for bit in range(factor.bit_length()) if factor >> bit & 1)
