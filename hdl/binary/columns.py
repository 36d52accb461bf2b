"""The small engine: fields straight from the stored weights, a few lanes at a time."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import memory

from hopfab.hdl.arithmetic import delayed, extended
from hopfab.hdl.binary.engine import Engine
from hopfab.hdl.binary.lanes import Lanes, own_lane
from hopfab.hdl.binary.plan import BinaryPlan

LONGEST_REGISTER_RING = 4
"""A ring of more passes than this is kept in RAM."""


class Columns(Engine):
    """Adds one column in a tick of ``passes`` clocks.

    The fields go round a ring past ``lanes`` adders, once a tick, so they need no multiplexers.
    """

    def __init__(self, plan: BinaryPlan) -> None:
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
        newest = Signal(plan.lanes)
        signs = delayed(m, newest, plan.passes - 1, name="signs", reset_less=True)
        m.d.comb += [
            fetch.column.eq(command.unit),
            fetch.part.eq(part),
            lanes.op.eq(command.op),
            lanes.up.eq(command.values[0]),
            lanes.own.eq(own_lane(plan, command.unit, part)),
            lanes.weights.eq(fetch.weights),
            lanes.earlier.eq(_a_tick_later(m, lanes.sums.as_value(), plan.passes)),
            newest.eq(Cat(field[-1] for field in lanes.sums)),
            lanes.starts.eq(Cat(extended(bias, plan.field_bits) for bias in fetch.biases)),
            # The clock in which the last part's sums appear, and the ring is in order.
            self.tick.eq(part == (Lanes.LATENCY - 1) % plan.passes),
            self.signs.eq(Cat(reversed(signs))),
            self.ready.eq(1),
        ]
        return m


def _a_tick_later(m: Module, sums: Value, passes: int) -> Value:
    """``sums``, in time to be added to again."""
    if passes <= LONGEST_REGISTER_RING:
        return delayed(m, sums, passes - 1, name="fields", reset_less=True)[-1]
    # The row being read is never the one being written, which synthesis cannot see for itself.
    ring = memory.Memory(shape=len(sums), depth=passes, init=[], attrs={"no_rw_check": 1})
    m.submodules.fields = ring
    read, write = ring.read_port(), ring.write_port()
    row = Signal(range(passes))
    m.d.sync += row.eq(Mux(row == passes - 1, 0, row + 1))
    m.d.comb += [
        read.addr.eq(row),
        write.addr.eq(delayed(m, row, 2, name="row")[-1]),
        write.data.eq(sums),
        write.en.eq(1),
    ]
    return read.data
