"""The small engine: fields straight from the stored weights, a few lanes at a time."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal

from hopfab.hdl.arithmetic import delayed
from hopfab.hdl.binary.fields import LANE_LATENCY, Engine, add_lanes
from hopfab.hdl.binary.plan import Plan


class Columns(Engine):
    """Adds one column in a tick of ``passes`` clocks.

    The fields go round a ring of registers past ``lanes`` adders, once a tick, so they need no
    multiplexers.
    """

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.latency = 1 + LANE_LATENCY // plan.passes

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, fetch = self._plan, self.fetch

        command = Signal.like(self.command)
        part = Signal(range(plan.passes), init=plan.passes - 1)
        wraps = part == plan.passes - 1
        with m.If(wraps):
            m.d.sync += command.eq(self.command)
        m.d.sync += part.eq(Mux(self.running, Mux(wraps, 0, part + 1), part.init))
        m.d.comb += [
            fetch.column.eq(command.unit),
            fetch.part.eq(part),
            # The clock in which the last part's sums appear, and the ring is in order.
            self.tick.eq(part == (LANE_LATENCY - 1) % plan.passes),
            self.ready.eq(1),
        ]

        sums, signs, zeros = [], [], []
        for lane in range(min(plan.lanes, plan.units)):
            field = Signal(plan.field_bits, name=f"field_{lane}", reset_less=True)
            zero = Signal(name=f"zero_{lane}")
            m.d.comb += zero.eq(field == 0)
            ring = delayed(m, field, plan.passes - 1, name=field.name, reset_less=True)
            sums.append((field, ring[-1]))
            signs.append([stage[-1] for stage in ring])
            zeros.append(delayed(m, zero, plan.passes - 1, name=zero.name, reset_less=True))
        add_lanes(m, command.op, command.values[0], fetch.weights, list(fetch.biases), sums)

        def by_unit(stages: list[list[Any]]) -> Any:
            places = (divmod(unit, plan.lanes) for unit in range(plan.units))
            return Cat(stages[lane][plan.passes - 1 - part] for part, lane in places)

        m.d.comb += [
            self.negative.eq(by_unit(signs)),
            self.positive.eq(~self.negative & ~by_unit(zeros)),
        ]
        return m
