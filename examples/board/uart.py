"""A UART: eight data bits, no parity, one stop bit. ``divisor`` is the clocks in a bit."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import cdc, stream, wiring
from amaranth.lib.wiring import In, Out

FRAME = 10
"""Bits on the line for each byte."""


class Receiver(wiring.Component):
    """Samples each bit in its middle. Drops a glitch, and a byte that has no stop bit.

    Members
    -------
    line : In(1)
        May change at any time.
    octets : Out(stream of 8)
        Each is valid for one clock, in the middle of its stop bit.
    """

    line: In(1, init=1)
    octets: Out(stream.Signature(8, always_ready=True))

    def __init__(self, *, divisor: int) -> None:
        self._divisor = divisor
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal()
        m.submodules.synchronizer = cdc.FFSynchronizer(self.line, line, init=1)
        timer, left = Signal(range(self._divisor)), Signal(range(FRAME + 1))

        with m.If(left == 0):
            with m.If(~line):
                m.d.sync += [left.eq(FRAME), timer.eq(self._divisor // 2 - 1)]
        with m.Elif(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Elif((left == FRAME) & line):
            m.d.sync += left.eq(0)
        with m.Else():
            m.d.sync += [
                left.eq(left - 1),
                timer.eq(self._divisor - 1),
                self.octets.p.eq(Cat(self.octets.p[1:], line)),
            ]
            m.d.comb += self.octets.valid.eq((left == 1) & line)
        return m


class Transmitter(wiring.Component):
    """Takes the next byte in the clock after a stop bit ends.

    Members
    -------
    octets : In(stream of 8)
    line : Out(1)
    """

    octets: In(stream.Signature(8))
    line: Out(1, init=1)

    def __init__(self, *, divisor: int) -> None:
        self._divisor = divisor
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        timer, left = Signal(range(self._divisor)), Signal(range(FRAME + 1))
        octet = Signal(8)
        shifter = Cat(self.line, octet)

        with m.If(left == 0):
            m.d.comb += self.octets.ready.eq(1)
            with m.If(self.octets.valid):
                m.d.sync += [
                    left.eq(FRAME),
                    timer.eq(self._divisor - 1),
                    shifter.eq(Cat(0, self.octets.p)),
                ]
        with m.Elif(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Else():
            m.d.sync += [left.eq(left - 1), timer.eq(self._divisor - 1), shifter.eq(Cat(octet, 1))]
        return m
