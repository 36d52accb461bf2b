"""The small engine: fields straight from the stored weights, a few lanes at a time."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal

from hopfab.hdl.arithmetic import delayed, pieces
from hopfab.hdl.binary.fields import Engine, Lanes, own_lane
from hopfab.hdl.binary.plan import Plan


class Columns(Engine):
    """Adds one column in a tick of ``passes`` clocks.

    The fields go round a ring of registers past ``lanes`` adders, once a tick, so they need no
    multiplexers.
    """

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.latency = 1 + Lanes.LATENCY // plan.passes

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, fetch = self._plan, self.fetch

        command = Signal.like(self.command)
        part = Signal(range(plan.passes), init=plan.passes - 1)
        wraps = part == plan.passes - 1
        with m.If(wraps):
            m.d.sync += command.eq(self.command)
        m.d.sync += part.eq(Mux(self.running, Mux(wraps, 0, part + 1), part.init))

        m.submodules.lanes = lanes = Lanes(plan, width=plan.field_bits)
        ring = delayed(m, lanes.sums.as_value(), plan.passes - 1, name="fields", reset_less=True)
        fields = [field for stage in reversed(ring) for field in pieces(stage, plan.field_bits)]
        m.d.comb += [
            fetch.column.eq(command.unit),
            fetch.part.eq(part),
            lanes.op.eq(command.op),
            lanes.up.eq(command.values[0]),
            lanes.own.eq(own_lane(plan, command.unit, part)),
            lanes.weights.eq(fetch.weights),
            lanes.earlier.eq(ring[-1]),
            *(start.eq(bias) for start, bias in zip(lanes.starts, fetch.biases, strict=True)),
            # The clock in which the last part's sums appear, and the ring is in order.
            self.tick.eq(part == (Lanes.LATENCY - 1) % plan.passes),
            self.signs.eq(Cat(field[-1] for field in fields)),
            self.ready.eq(1),
        ]
        return m
