"""Adds a pattern that came on the stream."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib.wiring import Out

from hopfab.hdl.axi import WORD
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.learning import BaseLearner
from hopfab.hdl.plan import Region


class Learner(BaseLearner[DensePlan]):
    """Writes a pattern into the first free slot, or drops it if there is none.

    The slot is marked as used last, so a reset leaves the pattern there whole or not at all.

    Members
    -------
    dropped : Out(1)
        High for one clock, with ``done``, if there was no free slot.
    """

    def __init__(self, plan: DensePlan) -> None:
        super().__init__(plan, dropped=Out(1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, access, place = self._plan, self.access, Signal(self._plan.grid_address)
        m.d.comb += [access.address.region.eq(Region.USED), access.address.offset.eq(place.row)]

        with m.FSM():
            with m.State("Idle"):
                m.d.sync += place.eq(0)
                with m.If(self.learning):
                    m.next = "Look"

            with m.State("Look"):
                m.d.comb += access.valid.eq(1)
                with m.If(access.ready & ~access.rdata[0]):
                    m.next = "Write"
                with m.Elif(access.ready):
                    m.d.sync += place.row.eq(place.row + 1)
                    with m.If(place.row == plan.slots - 1):
                        m.next = "Drop"

            with m.State("Write"):
                m.d.comb += [
                    access.valid.eq(1),
                    access.write.eq(1),
                    access.address.region.eq(Region.PATTERNS),
                    access.address.offset.eq(place),
                    access.wdata.eq(self.pattern.word_select(place.word, WORD)),
                ]
                with m.If(access.ready):
                    m.d.sync += place.word.eq(place.word + 1)
                    with m.If(place.word == plan.beats - 1):
                        m.next = "Mark"

            with m.State("Mark"):
                m.d.comb += [access.valid.eq(1), access.write.eq(1), access.wdata.eq(1)]
                with m.If(access.ready):
                    m.next = "Done"

            with m.State("Drop"):
                m.d.comb += [self.dropped.eq(1), self.done.eq(1)]
                m.next = "Idle"

            with m.State("Done"):
                m.d.comb += self.done.eq(1)
                m.next = "Idle"
        return m
