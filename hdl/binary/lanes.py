"""Adders that work straight from the store, for the small engine and for building tables."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from hopfab.hdl.arithmetic import delayed, extended, registered
from hopfab.hdl.bank import FETCH_LATENCY
from hopfab.hdl.binary.engine import Op
from hopfab.hdl.binary.plan import BinaryPlan


def own_lane(plan: BinaryPlan, unit: Any, part: Any) -> Any:
    """One bit set for the lane of ``unit``, if it lies in this part of a column."""
    lane_bits = ceil_log2(plan.lanes)
    return (unit[lane_bits:] == part) << unit[:lane_bits]


class Lanes(wiring.Component):
    """One adder for each lane of the store, with a register for its sum.

    Members
    -------
    op : In(Op)
    up : In(1)
        Whether the column is added or subtracted.
    own : In(lanes)
        Marks the lane whose unit the column is from, if that lane is to break ties.
    weights : In(lanes of signed(bits))
    starts : In(lanes of signed(width))
        What a CLEAR sets. These two come ``FETCH_LATENCY`` clocks after the three above.
    earlier : In(lanes of signed(width))
        What to add to, a clock later again.
    sums : Out(lanes of signed(width))
        The results, ``LATENCY`` clocks after ``op``.
    """

    LATENCY = FETCH_LATENCY + 2

    def __init__(self, plan: BinaryPlan, *, width: int) -> None:
        sums = data.ArrayLayout(signed(width), plan.lanes)
        super().__init__(
            {
                "op": In(Op),
                "up": In(1),
                "own": In(plan.lanes),
                "weights": In(data.ArrayLayout(signed(plan.bits), plan.lanes)),
                "starts": In(sums),
                "earlier": In(sums),
                "sums": Out(sums),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        *_, op, applied = delayed(m, self.op, FETCH_LATENCY + 1, name="op")
        up = delayed(m, self.up, FETCH_LATENCY, name="up", reset_less=True)[-1]
        own = delayed(m, self.own, FETCH_LATENCY, name="own", reset_less=True)[-1]
        starts = registered(m, self.starts, name="starts")
        subtract = ~up & (op != Op.KEEP)

        totals = []
        for lane, weight in enumerate(self.weights):
            # To subtract is to invert and carry. A unit loaded at -1 goes without the carry.
            change = Signal(len(weight) + 1, name=f"change_{lane}", reset_less=True)
            carry = Signal(name=f"carry_{lane}", reset_less=True)
            scaled = Mux(op == Op.FLIP, Cat(own[lane], weight), extended(weight, len(change)))
            m.d.sync += [
                change.eq(Mux(op == Op.KEEP, 0, scaled ^ subtract.replicate(len(change)))),
                carry.eq(subtract & ~(own[lane] & (op == Op.LOAD))),
            ]
            earlier = self.earlier[lane].as_unsigned()
            totals.append((earlier + extended(change, len(earlier)) + carry)[: len(earlier)])

        sums = Signal.like(self.sums, name="totals", reset_less=True)
        m.d.sync += sums.eq(Mux(applied == Op.CLEAR, starts.as_value(), Cat(totals)))
        m.d.comb += self.sums.eq(sums)
        return m
