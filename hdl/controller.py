"""The digital side of a mixed-signal memory: it serves the streams, and an analog array recalls."""

from dataclasses import dataclass
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from hopfab.golden.outcome import Status
from hopfab.hdl.arithmetic import pieces, registered
from hopfab.hdl.axi import WORD, ProbeBeat, ResultBeat
from hopfab.hdl.framer import Framer, held_units


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The phases of a recall, in clocks.

    Attributes:
        load: For which every switch is closed.
        steady: For which no comparator may change, if the array is to count as settled.
        lingering: The same while an amplifier is out of saturation, where it may creep for long.
        limit: The longest that the array runs.
    """

    load: int
    steady: int
    lingering: int
    limit: int


class Controller(wiring.Component):
    """Loads a probe through switches, releases the array, and waits for steady comparators.

    A unit's state is the rail that its output was last near. The switch of a held unit stays
    closed. The trailer counts the clocks for which the array ran, and says settled or limit.

    Members
    -------
    probes : In(stream of ProbeBeat)
    results : Out(stream of ResultBeat)
    closed : Out(units)
        Joins each capacitor to its source. It comes straight from a register, so it cannot glitch.
    positive : Out(units)
        The sign of each source.
    high, low : In(units)
        Each output is nearer to the upper rail than to zero, or to the lower.
    railed : In(1)
        Every amplifier is saturated. Like ``high`` and ``low`` it may change at any time, and takes
        two clocks to be seen.
    """

    def __init__(self, *, units: int, timing: Timing) -> None:
        self.units, self.timing, self.beats = units, timing, -(-units // WORD)
        super().__init__(
            {
                "probes": In(stream.Signature(ProbeBeat)),
                "results": Out(stream.Signature(ResultBeat)),
                "closed": Out(units),
                "positive": Out(units),
                "high": In(units),
                "low": In(units),
                "railed": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        timing, state = self.timing, self.positive
        m.submodules.framer = framer = Framer(words=self.beats, mask_words=self.beats, learn=False)
        wiring.connect(m, wiring.flipped(self.probes), framer.probes)
        wiring.connect(m, wiring.flipped(self.results), framer.results)
        frame, held = framer.frame, held_units(m, framer, self.units)
        m.d.comb += framer.open.eq(1)
        for index, word in enumerate(pieces(state, WORD)):
            with m.If(frame.index == index):
                m.d.comb += frame.word.eq(word)
                with m.If(frame.in_state & self.probes.valid):
                    m.d.sync += word.eq(frame.beat)

        high, low, railed = Signal(self.units), Signal(self.units), Signal()
        seen = Cat(high, low, railed)
        m.submodules.synchronizer = FFSynchronizer(Cat(self.high, self.low, self.railed), seen)
        changed = seen != registered(m, seen, name="seen_before")

        clocks = Signal(range(max(timing.load, timing.limit) + 1))
        quiet = Signal(range(max(timing.steady, timing.lingering)))
        outcome = Signal(frame.trailer.status.shape())
        m.d.comb += [frame.trailer.count.eq(clocks), frame.trailer.status.eq(outcome)]

        def finish(status: Status) -> None:
            m.d.sync += outcome.eq(status)
            m.next = "Answer"

        with m.FSM():
            with m.State("Wait"):
                with m.If(frame.arrived == self.beats):
                    m.d.sync += [self.closed.eq(-1), clocks.eq(1)]
                    m.next = "Load"

            with m.State("Load"):
                m.d.sync += clocks.eq(clocks + 1)
                with m.If(clocks == timing.load):
                    m.d.sync += [self.closed.eq(held), clocks.eq(0), quiet.eq(0)]
                    m.next = "Run"

            with m.State("Run"):
                m.d.sync += [
                    state.eq(state & (held | ~low) | high & ~held),
                    quiet.eq(Mux(changed, 0, quiet + 1)),
                    clocks.eq(clocks + 1),
                ]
                with m.If(
                    ~changed & (quiet == Mux(railed, timing.steady - 1, timing.lingering - 1))
                ):
                    finish(Status.SETTLED)
                with m.Elif(clocks == timing.limit - 1):
                    finish(Status.LIMIT)

            with m.State("Answer"):
                m.d.comb += frame.recalled.eq(1)
                with m.If(~frame.recalling):
                    m.next = "Wait"
        return m
