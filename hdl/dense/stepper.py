"""A recall, step by step: search, vote, move, and judge whether to go on."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.outcome import Status
from hopfab.hdl.arithmetic import count_latency, count_ones, delayed, pieces, registered
from hopfab.hdl.axi import Trailer
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.dense.search import Search
from hopfab.hdl.dense.tally import Tally

_ORED = 16  # bits in a clock


class Stepper(wiring.Component):
    """Runs one recall, and then waits for a reset.

    Members
    -------
    start : In(1)
        The probe has arrived whole.
    state, held : In(units)
    limit : In(range(MAX_STEPS + 1))
    row : Out(range(rows))
    patterns, used : In(as the store gives that row)
    move : Out(1)
    change : Out(units)
        The units that are to flip when ``move`` is high.
    finishing : Out(1)
        For one clock. What follows then holds.
    trailer : Out(Trailer)
    steps : Out(range(MAX_STEPS + 1))
    """

    def __init__(self, plan: DensePlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "start": In(1),
                "state": In(plan.units),
                "held": In(plan.units),
                "limit": In(range(MAX_STEPS + 1)),
                "row": Out(range(plan.rows)),
                "patterns": In(data.ArrayLayout(plan.units, plan.lanes)),
                "used": In(plan.lanes),
                "move": Out(1),
                "change": Out(plan.units),
                "finishing": Out(1),
                "trailer": Out(Trailer),
                "steps": Out(range(MAX_STEPS + 1), init=1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, slot = self._plan, Signal(self._plan.slot)
        m.submodules.search = search = Search(plan)
        m.submodules.tally = tally = Tally(plan)
        change = registered(m, (tally.elected ^ self.state) & ~self.held, name="changing")
        m.d.sync += self.move.eq(tally.done)
        m.d.comb += [
            self.row.eq(slot.row),
            self.change.eq(change),
            search.state.eq(self.state),
            search.row.eq(slot.row),
            search.patterns.eq(self.patterns),
            search.used.eq(self.used),
            tally.state.eq(self.state),
            tally.lane.eq(slot.lane),
            tally.patterns.eq(self.patterns),
            tally.distances.eq(search.distances),
            tally.least.eq(search.least),
            tally.restart.eq(search.done),
        ]

        flips = count_ones(m, change, name="flips")
        counted = delayed(m, self.move, count_latency(plan.units), name="move")[-1]
        holding = Cat(part.any() for part in pieces(self.held, _ORED))
        holding = registered(m, holding, name="holding")
        # The state is then that pattern, so the next step is known to change nothing.
        landed = registered(m, tally.unopposed & ~holding.any(), name="landed")
        at_limit = registered(m, self.steps >= self.limit, name="at_limit")

        with m.FSM():
            with m.State("Start"):
                m.d.comb += search.restart.eq(1)
                m.d.sync += slot.eq(0)
                with m.If(self.start):
                    m.next = "Search"

            with m.State("Search"):
                m.d.comb += [search.valid.eq(1), search.last.eq(slot.row == plan.rows - 1)]
                m.d.sync += slot.row.eq(slot.row + 1)
                with m.If(search.exact):
                    m.next = "Finish"
                with m.Elif(search.last):
                    m.next = "Narrow"

            with m.State("Narrow"):
                m.d.sync += slot.row.eq(search.first_row)
                with m.If(search.exact):
                    m.next = "Finish"
                with m.Elif(search.done):
                    m.next = "Vote"

            with m.State("Vote"):
                last = (slot.row == search.last_row) & (slot.lane == plan.lanes - 1)
                m.d.comb += [tally.valid.eq(1), tally.last.eq(last)]
                m.d.sync += slot.eq(slot.as_value() + 1)
                with m.If(last):
                    m.next = "Judge"

            with m.State("Judge"), m.If(counted):
                m.d.sync += self.trailer.count.eq(self.trailer.count + flips)
                m.next = "Finish"
                with m.If(flips.any() & at_limit):
                    m.d.sync += self.trailer.status.eq(Status.LIMIT)
                with m.Elif(flips.any()):
                    m.d.sync += self.steps.eq(self.steps + 1)
                    with m.If(~landed):
                        m.next = "Start"

            with m.State("Finish"):
                m.d.comb += self.finishing.eq(1)
                m.next = "Done"

            with m.State("Done"):
                pass
        return m
