"""The slots: their patterns, and which of them are in use."""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from numpy.typing import NDArray

from hopfab.hdl.arithmetic import pieces
from hopfab.hdl.axi import WORD, Words, access_signature
from hopfab.hdl.bank import Bank
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.plan import Region


class Store(wiring.Component):
    """Powers up with a row of ``words`` in each slot, of which those marked in ``used`` count.

    Members
    -------
    row : In(range(rows))
    patterns : Out(array of lanes patterns)
    used : Out(lanes)
        That row's slots, ``FETCH_LATENCY`` clocks later, unless an access was under way.
    access : In(access)
    """

    def __init__(self, plan: DensePlan, words: Words, used: NDArray[np.bool_]) -> None:
        self._plan, spare = plan, -plan.slots % plan.lanes
        # With the lane lowest, a word's place in its row takes no multiplication.
        by_lane = np.pad(words, ((0, spare), (0, 0))).reshape(plan.rows, plan.lanes, plan.beats)
        self._words = by_lane.transpose(0, 2, 1).reshape(plan.rows, -1)
        self._used = np.pad(used, (0, spare)).reshape(plan.rows, plan.lanes).astype(np.uint8)
        super().__init__(
            {
                "row": In(range(plan.rows)),
                "patterns": Out(data.ArrayLayout(plan.units, plan.lanes)),
                "used": Out(plan.lanes),
                "access": In(access_signature(plan.address)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, access, word_bits = self._plan, self.access, min(self._plan.units, WORD)
        m.submodules.words = words = Bank(self._words, bits=word_bits)
        m.submodules.marks = marks = Bank(self._used, bits=1)

        fetched = pieces(words.contents, word_bits)
        for lane in range(plan.lanes):
            m.d.comb += self.patterns[lane].eq(Cat(fetched[lane :: plan.lanes]))
        m.d.comb += [words.row.eq(self.row), marks.row.eq(self.row), self.used.eq(marks.contents)]

        place = plan.grid_address(access.address.offset[: plan.grid_address.size])
        slot = plan.slot(place.row)
        last_word = access.wdata[: plan.units - WORD * (plan.beats - 1)]
        m.d.comb += [
            words.access.address.row.eq(slot.row),
            words.access.address.word.eq(Cat(slot.lane, place.word)),
            words.access.wdata.eq(Mux(place.word == plan.beats - 1, last_word, access.wdata)),
            marks.access.address.eq(access.address.offset),
            marks.access.wdata.eq(access.wdata),
        ]
        for bank, region in (marks, Region.USED), (words, Region.PATTERNS):
            with m.If(access.address.region == region):
                bank.serve(m, access)
                m.d.comb += access.rdata.eq(bank.access.rdata)
        return m
