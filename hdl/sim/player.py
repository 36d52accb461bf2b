"""The driver of every simulation. It is itself hardware, so every simulator runs the same one, and
gives the same stalls in the same clocks."""

import enum
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.axi import WORD, Flags, core_signature

ALWAYS = 16
"""Rates of stalling are in sixteenths."""

_CHECKSUM_TAPS = 0b1001  # x^20 + x^3 + 1, which is primitive


class Do(enum.IntEnum):
    BEAT = 0
    """Send ``word``; ``argument`` is a `BeatArgument`."""
    WRITE = 1
    """Write ``word`` to the word whose number is ``argument``."""
    WRITE_PART = 2
    """The same, with the word's lowest four bits as the strobes."""
    READ = 3
    PACE = 4
    """``word`` is a `Pace`."""
    FENCE = 5
    """Wait until all is sent, the bus has answered and ``word`` results have come, and then for
    ``argument`` clocks more."""
    RESET = 6
    """Reset the core after ``argument`` clocks, and forget what it has not taken or answered."""
    STOP = 7


Instruction = data.StructLayout({"word": WORD, "argument": 29, "do": Do})

BeatArgument = data.StructLayout({"first": 1, "last": 1, "user": Flags})

Pace = data.StructLayout(
    {
        "idle": 5,  # how often a transfer is held back
        "stall": 5,  # how often a result's beat, or an answer on the bus, is stalled
        "patience": 6,  # give up if an instruction takes 2^this clocks
    }
)

Event = data.StructLayout(
    {
        "clock": WORD,
        "result_word": WORD,
        "read_word": WORD,
        "first": 1,
        "result": 1,
        "last": 1,
        "wrote": 1,
        "write_response": 2,
        "read": 1,
        "read_response": 2,
        "unsteady": 1,  # the core changed or withdrew something that had not been taken
        "stuck": 1,
        "stopped": 1,
        "handshakes": 20,  # a checksum of the core's every valid and ready since its reset
    }
)
"""What happened in one clock."""


class Player(wiring.Component):
    """Plays instructions to a core, and reports what comes back.

    Whatever it drives while its ``valid`` is low is noise.

    Members
    -------
    instruction : In(Instruction)
    next : Out(1)
        Present the next instruction after this clock.
    event : Out(Event)
    eventful : Out(1)
    halt : Out(1)
        This event is the last.
    core : the core's ports, reversed
    reset : Out(1)
        The core's reset.
    """

    def __init__(self, *, address_width: int) -> None:
        super().__init__(
            {
                "instruction": In(Instruction),
                "next": Out(1),
                "event": Out(Event),
                "eventful": Out(1),
                "halt": Out(1),
                "core": In(core_signature(address_width)),
                "reset": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, argument, do = self.instruction.word, self.instruction.argument, self.instruction.do
        probes, results, bus, event = self.core.probes, self.core.results, self.core.bus, self.event
        pace = Signal(Pace, init={"patience": 8})

        noise = Signal(64, init=0x9E3779B97F4A7C15)  # Marsaglia's xorshift
        mixed = (noise ^ noise << 13)[:64]
        mixed ^= mixed >> 7
        m.d.sync += noise.eq(mixed ^ mixed << 17)
        dice = (noise[low : low + 4] for low in range(0, 64, 4))

        def source(name: str, wanted: Any, valid: Any, ready: Any, wires: Any, value: Any) -> Any:
            """Offers ``value`` once, if ``wanted``. Tells whether it is on its way."""
            loaded, offering = Signal(name=f"{name}_loaded"), Signal(name=f"{name}_offering")
            m.d.comb += valid.eq(offering & ~self.reset)
            free = ~valid | ready
            loads = wanted & ~loaded & free & (next(dice) >= pace.idle)
            with m.If(free):
                m.d.sync += [offering.eq(loads), wires.eq(Mux(loads, value, noise))]
            m.d.sync += loaded.eq((loaded | loads) & ~self.next)
            return loaded | loads

        def sink(name: str, valid: Any, ready: Any, wires: Any) -> tuple[Any, Any]:
            """Tells whether something is taken, and whether the rule of holding it was broken."""
            waiting, offered = (
                Signal(name=f"{name}_waiting"),
                Signal(len(wires), name=f"{name}_was"),
            )
            m.d.sync += [ready.eq(next(dice) >= pace.stall), offered.eq(wires)]
            m.d.sync += waiting.eq(valid & ~ready & ~self.reset)
            return valid & ready & ~self.reset, waiting & (~valid | (wires != offered))

        beat, first = BeatArgument(argument[:4]), Signal()
        writing = (do == Do.WRITE) | (do == Do.WRITE_PART)
        address = argument.shift_left(2)
        strobes = Mux(do == Do.WRITE, 0b1111, word[:4])
        beat_wires = Cat(probes.p.data, probes.p.last, probes.p.user, first)
        beat_value = Cat(word, beat.last, beat.user, beat.first)
        sent = source("beat", do == Do.BEAT, probes.valid, probes.ready, beat_wires, beat_value)
        asked = source("ar", do == Do.READ, bus.arvalid, bus.arready, bus.araddr, address)
        aimed = source("aw", writing, bus.awvalid, bus.awready, bus.awaddr, address)
        written = source(
            "w", writing, bus.wvalid, bus.wready, Cat(bus.wdata, bus.wstrb), Cat(word, strobes)
        )
        taken, unsteady = zip(
            sink("result", results.valid, results.ready, results.p.as_value()),
            sink("b", bus.bvalid, bus.bready, bus.bresp),
            sink("r", bus.rvalid, bus.rready, Cat(bus.rdata, bus.rresp)),
            strict=True,
        )

        waited, unanswered, finished = Signal(48), Signal(16), Signal(WORD)
        quiet = Signal(len(argument))
        drained = ~probes.valid & (unanswered == 0) & (finished >= word)
        m.d.sync += [
            event.clock.eq(event.clock + 1),
            waited.eq(Mux(self.next, 0, waited + 1)),
            unanswered.eq(unanswered + (asked | aimed & written) - event.wrote - event.read),
            finished.eq(finished + event.last),
            quiet.eq(Mux(self.next | ~drained, 0, quiet + 1)),
        ]
        readies = Cat(probes.ready, bus.awready, bus.wready, bus.arready)
        valids = Cat(results.valid, bus.bvalid, bus.rvalid)
        shifted = event.handshakes << 1 ^ Mux(event.handshakes[-1], _CHECKSUM_TAPS, 0)
        m.d.sync += event.handshakes.eq(shifted ^ Cat(readies, valids))
        with m.If(self.reset):
            m.d.sync += [unanswered.eq(0), event.handshakes.eq(0)]

        with m.Switch(do):
            with m.Case(Do.PACE):
                m.d.sync += pace.eq(word)
                m.d.comb += self.next.eq(1)
            with m.Case(Do.FENCE):
                m.d.comb += self.next.eq(drained & (quiet == argument))
            with m.Case(Do.RESET):
                m.d.comb += [self.reset.eq(waited == argument), self.next.eq(self.reset)]
            with m.Default():
                m.d.comb += self.next.eq(sent | asked | aimed & written)

        m.d.comb += [
            event.first.eq(probes.valid & probes.ready & first),
            Cat(event.result, event.wrote, event.read).eq(Cat(taken)),
            event.unsteady.eq(Cat(unsteady).any()),
            event.stuck.eq(waited.bit_select(pace.patience, 1)),
            event.stopped.eq(do == Do.STOP),
            self.halt.eq(event.stuck | event.stopped),
            self.eventful.eq(Cat(event.first, *taken, event.unsteady, self.halt).any()),
        ]
        with m.If(event.result):
            m.d.comb += [event.result_word.eq(results.p.data), event.last.eq(results.p.last)]
        with m.If(event.wrote):
            m.d.comb += event.write_response.eq(bus.bresp)
        with m.If(event.read):
            m.d.comb += [event.read_word.eq(bus.rdata), event.read_response.eq(bus.rresp)]
        return m
