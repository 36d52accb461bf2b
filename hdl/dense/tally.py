"""The second half of a step: the votes, summed for every unit at once."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.dense import LEADER_VOTE, VOTES
from hopfab.hdl.arithmetic import delayed, registered
from hopfab.hdl.bank import FETCH_LATENCY
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.dense.search import distance_latency


class Tally(wiring.Component):
    """Takes the vote of one slot in each clock.

    With ``ayes`` the votes for +1, a field is 2 ayes - total. So a unit's sum starts as its own
    bit, which settles a tie, gains twice each vote for +1, and at the end loses total + 1. That
    takes one adder a unit, and all adders share one addend.

    Members
    -------
    state : In(units)
    lane : In(range(lanes))
        Of the row that the store is told in this clock.
    patterns, distances, least : In(as the store and the search give them)
    restart : In(1)
        Forgets the votes so far.
    valid, last : In(1)
        That slot is the next to vote; and is the last.
    done : Out(1)
        For one clock. What follows then holds until a restart.
    elected : Out(units)
        The next state, if no unit is held.
    unopposed : Out(1)
        Only one pattern voted.
    """

    def __init__(self, plan: DensePlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "state": In(plan.units),
                "lane": In(range(plan.lanes)),
                "patterns": In(data.ArrayLayout(plan.units, plan.lanes)),
                "distances": In(data.ArrayLayout(plan.distance, plan.lanes)),
                "least": In(plan.distance.size),
                "restart": In(1),
                "valid": In(1),
                "last": In(1),
                "done": Out(1),
                "elected": Out(plan.units),
                "unopposed": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, latency = self._plan, distance_latency(self._plan)
        lanes = delayed(m, self.lane, latency, name="lane", reset_less=True)
        clearing = registered(m, self.restart, name="clearing")
        vote = self._weigh(m, self.distances[lanes[-1]], clearing)
        *_, closing, _, done = delayed(m, self.last, latency + 6, name="last")
        pattern = self.patterns[lanes[FETCH_LATENCY]]
        wait = latency + 3 - FETCH_LATENCY
        pattern = delayed(m, pattern, wait, name="pattern", reset_less=True)[-1]

        total = Signal(plan.field_bits, reset_less=True)
        m.d.sync += total.eq(Mux(clearing, 0, total + vote))
        m.d.sync += self.unopposed.eq(total == LEADER_VOTE)
        addend = registered(m, Mux(closing, ~total, 2 * vote)[: plan.field_bits], name="addend")
        ayes = registered(m, pattern | closing.replicate(plan.units), name="ayes")

        # A sum may wrap round on its way, since only its last value counts.
        shape = signed(plan.field_bits)
        sums = [Signal(shape, name=f"sum_{unit}", reset_less=True) for unit in range(plan.units)]
        with m.If(clearing):
            m.d.sync += [value.eq(bit) for value, bit in zip(sums, self.state, strict=True)]
        with m.Else():
            for value, aye in zip(sums, ayes, strict=True):
                with m.If(aye):
                    m.d.sync += value.eq(value + addend)
        m.d.comb += [self.elected.eq(~Cat(value[-1] for value in sums)), self.done.eq(done)]
        return m

    def _weigh(self, m: Module, distance: Any, clearing: Signal) -> Signal:
        """A slot's vote, three clocks after its distance; or 0 if no slot is voting."""
        valid = delayed(m, self.valid, distance_latency(self._plan), name="valid")[-1]
        counts = delayed(m, valid & ~distance.empty, 2, name="counts")[-1]
        own = registered(m, distance.units, name="distance")
        behind = registered(m, (own - self.least)[: len(own)], name="behind")

        vote, led = Signal(range(LEADER_VOTE + 1)), Signal()
        m.d.sync += vote.eq(0)
        with m.If(clearing):
            m.d.sync += led.eq(0)
        with m.Elif(counts):
            for units, weight in enumerate(VOTES):
                with m.If(behind == units):
                    m.d.sync += vote.eq(weight)
            with m.If((behind == 0) & ~led):
                m.d.sync += [vote.eq(LEADER_VOTE), led.eq(1)]
        return vote
