"""A core behind a UART."""

from typing import Any

from amaranth import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

import hopfab
from hopfab.hdl.axi import WORD, Response

from .protocol import REPLY_BYTES, SEPTETS, Command, Tag
from .uart import Receiver, Transmitter


class SerialMemory(wiring.Component):
    """Serves ``core`` over two pins, with ``divisor`` clocks in a bit.

    Members
    -------
    rx : In(1)
    tx : Out(1)
    """

    rx: In(1, init=1)
    tx: Out(1, init=1)

    def __init__(self, core: hopfab.BinaryCore, *, divisor: int) -> None:
        self._core, self._divisor = core, divisor
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        reset = Signal()
        bridge = Bridge(self._core)
        m.submodules.receiver = receiver = Receiver(divisor=self._divisor)
        m.submodules.bridge = ResetInserter(reset)(bridge)
        m.submodules.transmitter = transmitter = Transmitter(divisor=self._divisor)

        wiring.connect(m, receiver.octets, bridge.requests)
        wiring.connect(m, bridge.replies, transmitter.octets)
        m.d.comb += [receiver.line.eq(self.rx), self.tx.eq(transmitter.line)]
        m.d.sync += reset.eq(receiver.octets.valid & (receiver.octets.p == Command.RESET))
        return m


class Bridge(wiring.Component):
    """Hands each request to ``core``, and turns all that the core says into replies.

    A request must be taken before the next byte comes. An idle core does that within a few clocks,
    so the host need only wait for each probe's result.

    Members
    -------
    requests : In(stream of 8)
    replies : Out(stream of 8)
    """

    requests: In(stream.Signature(8, always_ready=True))
    replies: Out(stream.Signature(8))

    def __init__(self, core: hopfab.BinaryCore) -> None:
        self._core = core
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = self._core
        self._take_requests(m)
        self._send_replies(m)
        return m

    def _take_requests(self, m: Module) -> None:
        probes, bus = self._core.probes, self._core.bus
        septet, is_command = self.requests.p[:7], self.requests.p[7]
        word = Signal(7 * SEPTETS)
        m.d.comb += [
            probes.p.data.eq(word),
            bus.araddr.eq(word),
            bus.wdata.eq(word),
            bus.wstrb.eq(-1),
        ]

        for valid, ready in (
            (probes.valid, probes.ready),
            (bus.arvalid, bus.arready),
            (bus.awvalid, bus.awready),
            (bus.wvalid, bus.wready),
        ):
            with m.If(ready):
                m.d.sync += valid.eq(0)

        with m.If(self.requests.valid & ~is_command):
            m.d.sync += word.eq(Cat(word[7:], septet))
        with m.Elif(self.requests.valid):
            with m.Switch(self.requests.p):
                with m.Case(Command.BEAT, Command.HOLD):
                    hold = self.requests.p == Command.HOLD
                    m.d.sync += [probes.valid.eq(1), probes.p.user.hold.eq(hold)]
                with m.Case(Command.READ):
                    m.d.sync += bus.arvalid.eq(1)
                with m.Case(Command.ADDRESS):
                    m.d.sync += bus.awaddr.eq(word)
                with m.Case(Command.WRITE):
                    m.d.sync += [bus.awvalid.eq(1), bus.wvalid.eq(1)]

    def _send_replies(self, m: Module) -> None:
        results, bus = self._core.results, self._core.bus
        reply, left = Signal(8 * REPLY_BYTES), Signal(range(REPLY_BYTES + 1))
        m.d.comb += [self.replies.p.eq(reply), self.replies.valid.eq(left != 0)]

        def send(ready: Signal, word: Any, tag: Any) -> None:
            m.d.comb += ready.eq(1)
            m.d.sync += [reply[:WORD].eq(word), reply[WORD:].eq(tag), left.eq(REPLY_BYTES)]

        def tag_of(response: Signal) -> Any:
            return Mux(response == Response.OKAY, Tag.OKAY, Tag.REFUSED)

        with m.If(self.replies.valid):
            with m.If(self.replies.ready):
                m.d.sync += [reply.eq(reply >> 8), left.eq(left - 1)]
        with m.Elif(results.valid):
            send(results.ready, results.p.data, Mux(results.p.last, Tag.TRAILER, Tag.BEAT))
        with m.Elif(bus.rvalid):
            send(bus.rready, bus.rdata, tag_of(bus.rresp))
        with m.Elif(bus.bvalid):
            send(bus.bready, 0, tag_of(bus.bresp))
