"""The multipliers."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import delayed, extended, pieces, registered
from hopfab.hdl.graded.plan import GradedPlan

_GROUP = 8


class Lanes(wiring.Component):
    """Sums T v for one pass, a column a clock, and hands the sums on one at a time.

    The multipliers lie all over a chip, too far apart for one register to reach in a clock. So each
    group of eight works a clock later than the one before, which costs nothing, as their sums
    are wanted later still.

    Members
    -------
    weights : In(lanes of signed(bits))
    output : In(signed(factor_bits))
        That of the column's unit, or 0 in a clock without a column.
    closes : In(1)
        This is the last column of the pass.
    clear : In(1)
        Forget what has been summed.
    field : Out(signed(field_bits))
        Lane 0's sum ``LATENCY`` clocks after ``closes``, and then each of the others in turn.
    """

    LATENCY = 2

    def __init__(self, plan: GradedPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "weights": In(data.ArrayLayout(signed(plan.bits), plan.lanes)),
                "output": In(signed(plan.factor_bits)),
                "closes": In(1),
                "clear": In(1),
                "field": Out(signed(plan.field_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self._plan
        groups = pieces(self.weights.as_value(), _GROUP * plan.bits)
        outputs = delayed(m, self.output, len(groups) - 1, name="output", reset_less=True)
        closes = delayed(m, self.closes, len(groups), name="closes")
        ending = Signal()
        m.d.comb += ending.eq(self.closes | self.clear)
        restarts = delayed(m, ending, len(groups), name="restart", reset_less=True)

        queue = Signal(plan.lanes * plan.field_bits, reset_less=True)
        m.d.sync += queue.eq(queue >> plan.field_bits)
        m.d.comb += self.field.eq(queue)
        for late, group in enumerate(groups):
            weights = delayed(m, group, late, name=f"weights_{late}", reset_less=True)[-1]
            fields = Cat(
                self._sum(m, lane, weight.as_signed() * outputs[late], restarts[late + 1])
                for lane, weight in enumerate(pieces(weights, plan.bits), late * _GROUP)
            )
            # By now the queue has moved on, one place for each clock that this group is late.
            with m.If(closes[late + 1]):
                m.d.sync += queue[late * (_GROUP - 1) * plan.field_bits :][: len(fields)].eq(fields)
        return m

    def _sum(self, m: Module, lane: int, product: Value, restart: Value) -> Value:
        """One lane's sum with its latest product in it, cut to a field."""
        plan = self._plan
        total = Signal(plan.sum_bits, name=f"sum_{lane}", reset_less=True)
        added = total + extended(registered(m, product, name=f"product_{lane}"), len(total))
        m.d.sync += total.eq(Mux(restart, 0, added))
        return extended(
            added[: len(total)].as_signed().shift_right(plan.formats.field_shift), plan.field_bits
        )
