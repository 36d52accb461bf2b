"""The multipliers."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import delayed, extended
from hopfab.hdl.graded.plan import GradedPlan


class Lanes(wiring.Component):
    """Sums T v for one pass, a column a clock, and hands the sums on one at a time.

    Members
    -------
    weights : In(lanes of signed(bits))
    output : In(signed(output_bits))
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
                "output": In(signed(plan.output_bits)),
                "closes": In(1),
                "clear": In(1),
                "field": Out(signed(plan.field_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self._plan
        closes = delayed(m, self.closes, 1, name="closes")[-1]
        restart = Signal(reset_less=True)
        m.d.sync += restart.eq(self.closes | self.clear)

        fields = []
        for lane, weight in enumerate(self.weights):
            product = Signal(plan.bits + plan.output_bits, name=f"product_{lane}", reset_less=True)
            total = Signal(plan.sum_bits, name=f"sum_{lane}", reset_less=True)
            added = (total + extended(product, plan.sum_bits))[: plan.sum_bits]
            m.d.sync += [product.eq(weight * self.output), total.eq(Mux(restart, 0, added))]
            fields.append(extended(added.as_signed() >> plan.formats.field_shift, plan.field_bits))

        queue = Signal(plan.lanes * plan.field_bits, reset_less=True)
        m.d.sync += queue.eq(Mux(closes, Cat(fields), queue >> plan.field_bits))
        m.d.comb += self.field.eq(queue)
        return m
