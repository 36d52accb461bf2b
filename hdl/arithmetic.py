"""Small pieces of logic that several cores use."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value


def saturate(value: Value, bound: int) -> Value:
    """``value``, cut to ±``bound``."""
    return Mux(value > bound, bound, Mux(value < -bound, -bound, value))


def extended(value: Value, width: int) -> Value:
    """A signed value as ``width`` plain bits.

    A sum that passes through here keeps its own carry chain. Otherwise Yosys merges it with the
    next sum into a carry-save tree, which on an FPGA is twice the size.
    """
    return Cat(value, value[-1].replicate(max(width - len(value), 0)))[:width]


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


def times(value: Value, factor: int) -> Value:
    """``value`` times a small constant, by shifts and sums so that it takes no multiplier."""
    return sum(value.shift_left(bit) for bit in range(factor.bit_length()) if factor >> bit & 1)
