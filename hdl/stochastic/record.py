"""Which of all the states that the replicas pass through is the one to keep."""

from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.stochastic.dynamics import REPLICAS
from hopfab.hdl.arithmetic import delayed, registered
from hopfab.hdl.axi import Trailer
from hopfab.hdl.stochastic.plan import StochasticPlan
from hopfab.hdl.stochastic.ring import Turn


class Record(wiring.Component):
    """Follows each replica's energy from its reset on, and counts the flips.

    A flip lowers the energy by twice its unit's field times the new value. All replicas start from
    one state, so the sum of those products, the *depth*, is enough to compare them.

    Members
    -------
    best : In(1)
        If low, only replica 0 counts, and each of its states is kept.
    done : In(1)
        No more turns count.
    turn : In(Turn)
    field : In(signed(field_bits))
        A clock after its turn.
    keep : Out(1)
        ``LATENCY`` clocks after a turn: its state is the result so far.
    flips : Out(30)
    """

    LATENCY = 5

    def __init__(self, plan: StochasticPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "best": In(1),
                "done": In(1),
                "turn": In(Turn),
                "field": In(signed(plan.field_bits)),
                "keep": Out(1),
                "flips": Out(Trailer["count"].width),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        turn, counts = self.turn, Signal()
        m.d.comb += counts.eq(turn.flips & ~self.done & (self.best | turn.leads))
        counted = delayed(m, counts, self.LATENCY - 1, name="counted")
        up = registered(m, turn.up, name="up")
        with m.If(counted[1]):
            m.d.sync += self.flips.eq(self.flips + 1)

        gain = Signal.like(self.field, name="gain")
        depth, deepest = (
            Signal(signed(self._plan.depth_bits), name=name) for name in ("depth", "deepest")
        )
        depths = delayed(m, depth, REPLICAS - 1, name="depth")
        m.d.sync += [
            gain.eq(Mux(counted[1], Mux(up, self.field, -self.field), 0)),
            depth.eq(depths[-1] + gain),
        ]

        # The turn before may be about to set a record, so a depth is compared with that one too.
        beats_record = registered(m, (deepest - depth)[-1], name="beats_record")
        beats_last = registered(m, (depths[1] - depth)[-1], name="beats_last")
        keep = counted[-1] & (~self.best | beats_record & (beats_last | ~self.keep))
        m.d.sync += self.keep.eq(keep)
        with m.If(keep):
            m.d.sync += deepest.eq(depths[1])
        return m
