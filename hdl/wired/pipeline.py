"""The wired core of a layered network."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, fifo, stream, wiring

from hopfab.hdl.arithmetic import delayed, pieces, widened
from hopfab.hdl.axi import SHORT, WORD, LiteBridge, Trailer, core_signature
from hopfab.hdl.registers import MAGIC, RegisterFile
from hopfab.hdl.wired.plan import PipelinePlan
from hopfab.hdl.wired.stack import WiredStack


class PipelineCore(wiring.Component):
    """Wired layers behind the streams, with many probes under way at once.

    The layers never stall, so they need no enable. Instead a probe is let in only while the queue
    behind them has a place for its result. Unless results are held up, the stream with the longer
    packets moves a beat in every clock.

    Members
    -------
    probes : In(stream of ProbeBeat)
        The inputs, in the plan's slots. ``user`` is ignored.
    results : Out(stream of ResultBeat)
        The outputs likewise, and then a `Trailer` that counts one step.
    bus : In(AXI4-Lite)
        The registers that tell which core this is.
    """

    def __init__(self, stack: WiredStack, plan: PipelinePlan) -> None:
        self._stack, self.plan = stack, plan
        super().__init__(core_signature(plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.stack = stack = self._stack
        entry = data.StructLayout({"outputs": len(stack.outputs), "short": 1})
        m.submodules.queue = queue = fifo.SyncFIFOBuffered(width=entry.size, depth=self.plan.queue)

        ended, short = self._receive(m)
        m.d.comb += [
            queue.w_en.eq(delayed(m, ended, stack.latency + 1, name="ended")[-1]),
            entry(queue.w_data).short.eq(delayed(m, short, stack.latency + 1, name="short")[-1]),
            entry(queue.w_data).outputs.eq(stack.outputs),
        ]
        sent = self._send(m, queue.r_stream, entry(queue.r_data))

        places = Signal(range(queue.depth + 1), init=queue.depth)
        m.d.sync += places.eq(places - ended + sent)
        m.d.comb += self.probes.ready.eq(places.any())
        self._identify(m)
        return m

    def _receive(self, m: Module) -> tuple[Signal, Signal]:
        """Gathers a probe. Tells when its last beat is taken, and whether that came too soon."""
        probes, slots = self.probes, self.plan.probe
        index, ended, short = Signal(range(slots.beats)), Signal(), Signal()
        taken = probes.valid & probes.ready
        m.d.comb += [short.eq(index != slots.beats - 1), ended.eq(taken & (probes.p.last | ~short))]
        with m.If(taken):
            m.d.sync += index.eq(Mux(ended, 0, index + 1))

        row = Signal(slots.count * slots.width, reset_less=True)
        for place, word in enumerate(pieces(row, WORD)):
            with m.If(index == place):
                m.d.sync += word.eq(probes.p.data)
        bits = self._stack.input_shape.width
        m.d.comb += self._stack.inputs.eq(Cat(slot[:bits] for slot in pieces(row, slots.width)))
        return ended, short

    def _send(self, m: Module, queue: stream.Interface, entry: data.View) -> Value:
        """Sends the queue's first entry beat by beat, and tells when it is done with."""
        results, slots, shape = self.results, self.plan.result, self._stack.output_shape
        outputs = pieces(entry.outputs, shape.width)
        row = Cat(
            widened(each.as_signed() if shape.signed else each, slots.width) for each in outputs
        )
        index = Signal(range(slots.beats + 1))
        last, free = entry.short | (index == slots.beats), ~results.valid | results.ready
        trailer = Mux(entry.short, Trailer.const({"status": SHORT}), Trailer.const({"count": 1}))
        with m.If(free):
            m.d.sync += [
                results.valid.eq(queue.valid),
                results.p.last.eq(last),
                results.p.data.eq(Mux(last, trailer, row.word_select(index, WORD))),
            ]
            with m.If(queue.valid):
                m.d.sync += index.eq(Mux(last, 0, index + 1))
        m.d.comb += queue.ready.eq(free & last)
        return queue.valid & queue.ready

    def _identify(self, m: Module) -> None:
        plan = self.plan
        m.submodules.bridge = bridge = LiteBridge(address_width=plan.address_width)
        m.submodules.registers = registers = RegisterFile(
            plan.registers, address_width=plan.address.size
        )
        wiring.connect(m, wiring.flipped(self.bus), bridge.bus)
        wiring.connect(m, bridge.access, registers.access)
        m.d.comb += [
            bridge.allowed.eq(registers.allowed),
            registers.id.eq(MAGIC),
            registers.shape.eq(plan.shape),
            registers.layout.eq(plan.layout),
        ]
