"""The loop that limits how fast a sweep can go: one unit picked every clock."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import pieces

_CHAIN = 32  # bits that one carry chain searches


class Picker(wiring.Component):
    """Each clock, moves on past the first candidate that is still ahead.

    Members
    -------
    run : In(1)
        While low, it goes back to the start.
    candidates : In(units)
    ahead : Out(units + 1)
        Bit ``i`` is set while unit ``i`` is ahead. The top bit is set until a clock finds no
        candidate; then all are clear.
    unit : Out(range(units))
        The one just passed.
    passed : Out(units)
        The same, as one bit set.
    """

    def __init__(self, *, units: int) -> None:
        super().__init__(
            {
                "run": In(1),
                "candidates": In(units),
                "ahead": Out(units + 1),
                "unit": Out(range(units)),
                "passed": Out(units),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        left = Signal.like(self.candidates)
        m.d.comb += left.eq(self.candidates & self.ahead)

        # A number and its negation agree up to the lowest set bit, and differ from there on. The
        # registers come straight after the carry chains, or synthesis trades those for a ripple.
        masks, found = [], Const(0)
        for index, block in enumerate(pieces(left, _CHAIN)):
            kept, negated = (
                Signal(len(block), name=f"{name}_{index}", reset_less=True)
                for name in ("kept", "negated")
            )
            whole = Signal(name=f"whole_{index}", reset_less=True)
            negation = -block
            m.d.sync += [kept.eq(block), negated.eq(negation), whole.eq(found | ~self.run)]
            masks.append(Mux(whole, -1, kept ^ negated)[: len(block)])
            found |= negation[-1]
        going = Signal(reset_less=True)
        m.d.sync += going.eq(found | ~self.run)

        m.d.comb += [
            self.ahead.eq(Cat(*masks, going)),
            self.unit.eq(_edge(self.ahead)),
            self.passed.eq(self.ahead[1:] & ~self.ahead),
        ]
        return m


def _edge(mask: Value) -> Value:
    """The number of the highest zero in a mask of zeros below ones."""
    bits = []
    for bit in range((len(mask) - 2).bit_length()):
        # This bit is set for the upper half of each span of 2 * half positions.
        half, top = 1 << bit, len(mask) - 1
        spans = range(half, top, 2 * half)
        bits.append(Cat(~mask[low] & mask[min(low + half, top)] for low in spans).any())
    return Cat(bits)
