"""Learning on the chip."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal

from hopfab.golden.fixed import largest
from hopfab.hdl.arithmetic import pieces
from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.learning import BaseLearner
from hopfab.hdl.plan import Region


class Learner(BaseLearner[BinaryPlan]):
    """Adds a pattern to the weights by Hebb's rule, with saturation, in ten clocks a bus word.

    The diagonal and the bias stay as they are.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, access = self._plan, self.access
        place = Signal(plan.grid_address)
        m.d.comb += [
            access.valid.eq(self.learning),
            access.address.region.eq(Region.WEIGHTS),
            access.address.offset.eq(place),
        ]

        # These are ready long before the word that they apply to has been read.
        agree, diagonal = Signal(plan.per_word), Signal(plan.per_word)
        source = self.pattern.bit_select(place.row, 1).replicate(plan.per_word)
        own_word, own_slot = place.row // plan.per_word, place.row % plan.per_word
        m.d.sync += [
            agree.eq(~(self.pattern.word_select(place.word, plan.per_word) ^ source)),
            diagonal.eq((place.word == own_word) << own_slot),
        ]
        learned, bound = [], largest(plan.bits)
        for index, slot in enumerate(pieces(access.rdata, plan.slot)):
            weight, up = slot.as_signed(), agree[index]
            stays = diagonal[index] | (weight == Mux(up, bound, -bound))
            learned.append(Mux(stays, weight, weight + Mux(up, 1, -1))[: plan.slot])

        last_word, last_column = place.word == plan.column_words - 1, place.row == plan.units - 1
        with m.If(access.ready):
            m.d.sync += [access.write.eq(~access.write), access.wdata.eq(Cat(learned))]
            with m.If(access.write):
                m.d.sync += place.word.eq(Mux(last_word, 0, place.word + 1))
                with m.If(last_word):
                    m.d.sync += place.row.eq(Mux(last_column, 0, place.row + 1))
                    m.d.comb += self.done.eq(last_column)
        return m
