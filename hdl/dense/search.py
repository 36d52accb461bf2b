"""The first half of a step: how near the nearest pattern is, and in which rows the voters lie."""

from typing import Any

from amaranth import Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.dense import VOTES
from hopfab.hdl.arithmetic import count_latency, count_ones, delayed, reduced, registered
from hopfab.hdl.bank import FETCH_LATENCY
from hopfab.hdl.dense.plan import DensePlan


def distance_latency(plan: DensePlan) -> int:
    """Clocks from the naming of a row to its distances."""
    return FETCH_LATENCY + count_latency(plan.units)


class Search(wiring.Component):
    """Measures a row of slots in each clock.

    Members
    -------
    state : In(units)
    row : In(range(rows))
        As the store is told it.
    patterns, used : In(as the store gives them)
    distances : Out(array of lanes distances)
        Of any row, `distance_latency` clocks after it was named.
    restart : In(1)
        Forgets the rows so far.
    valid, last : In(1)
        ``row`` is the next of a search; and is its last.
    done : Out(1)
        For one clock. What follows then holds until a restart.
    least : Out(distance)
    first_row, last_row : Out(range(rows))
        No pattern outside these rows has a vote.
    exact : Out(1)
        The state is a pattern. This rises as soon as it is found.
    """

    def __init__(self, plan: DensePlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "state": In(plan.units),
                "row": In(range(plan.rows)),
                "patterns": In(data.ArrayLayout(plan.units, plan.lanes)),
                "used": In(plan.lanes),
                "distances": Out(data.ArrayLayout(plan.distance, plan.lanes)),
                "restart": In(1),
                "valid": In(1),
                "last": In(1),
                "done": Out(1),
                "least": Out(plan.distance.size, init=2**plan.distance.size - 1),
                "first_row": Out(range(plan.rows)),
                "last_row": Out(range(plan.rows)),
                "exact": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self._plan
        used = delayed(m, self.used, count_latency(plan.units), name="used", reset_less=True)[-1]
        for lane, distance in enumerate(self.distances):
            wrong = count_ones(m, self.patterns[lane] ^ self.state, name=f"lane_{lane}")
            m.d.comb += [distance.units.eq(wrong), distance.empty.eq(~used[lane])]
        nearest = reduced(m, list(map(Value.cast, self.distances)), _lesser, name="nearest")

        latency = distance_latency(plan) + plan.slot["lane"].width
        *_, comparing, bounding = delayed(m, self.valid, latency + 1, name="valid")
        row = delayed(m, self.row, latency + 1, name="row", reset_less=True)[-1]
        with m.If(self.restart):
            m.d.sync += [self.least.eq(self.least.init), self.first_row.eq(0)]
        with m.Elif(comparing & (nearest < self.least)):
            m.d.sync += self.least.eq(nearest)

        gain = registered(m, self.least - nearest, name="gain")
        with m.If(bounding & (gain >= len(VOTES))):  # every earlier row has lost its vote
            m.d.sync += self.first_row.eq(row)
        with m.If(bounding & (gain > -len(VOTES))):
            m.d.sync += self.last_row.eq(row)
        m.d.sync += self.exact.eq(self.least == 0)
        m.d.comb += self.done.eq(delayed(m, self.last, latency + 2, name="last")[-1])
        return m


def _lesser(a: Value, b: Value) -> Value:
    return Mux(a < b, a, b)
