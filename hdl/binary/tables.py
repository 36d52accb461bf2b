"""The fast engine: fields from tables of partial sums.

For each group of four units, and each of their sixteen states, a row holds what they add to every
field. Two rows are read each clock, and one is taken from the other:

- To load eight units, the first group's row less the second group's row for the *inverse* state.
- To flip a unit, two rows of its group that differ in that unit alone.

The bias is spread over the tables in shares, so it needs no path of its own. It cancels in a flip,
and odd groups hold their share negated, as they are the ones subtracted in a load.
"""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import memory, wiring

from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.arithmetic import delayed, extended, pieces, registered
from hopfab.hdl.binary.builder import Builder
from hopfab.hdl.binary.engine import Engine, Op
from hopfab.hdl.binary.plan import GROUP, ROWS, BinaryPlan
from hopfab.hdl.contents import memory_words


def partial_sums(plan: BinaryPlan, network: BinaryNetwork) -> Integers:
    """The tables at power-up: a row for each group and state, a column for each unit."""
    columns = np.pad(network.weights.T, ((0, GROUP * plan.groups - plan.units), (0, 0)))
    states = 2 * (np.arange(ROWS)[:, None] >> np.arange(GROUP) & 1) - 1
    group = np.arange(plan.groups)[:, None]
    # The n numbers ⌊(I + k) / n⌋, for k from 0 to n - 1, add up to I.
    shares = np.where(group >> plan.share_shift, 0, network.bias + group >> plan.share_shift)
    sums = states @ columns.reshape(plan.groups, GROUP, -1) + ((-1) ** group * shares)[:, None]
    # The tie-breaker: one less where the unit itself is at -1, or in odd groups one more at +1.
    unit = np.arange(plan.units)
    sums[unit // GROUP, :, unit] += (states.T[unit % GROUP] > 0) - (1 - unit // GROUP % 2)[:, None]
    return sums.reshape(-1, plan.units)


class Tables(Engine):
    """Loads eight units, or flips one, every clock."""

    latency = 4

    def __init__(self, plan: BinaryPlan, network: BinaryNetwork) -> None:
        super().__init__(plan)
        self._network = network

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, command = self._plan, self.command

        m.submodules.sums = sums = memory.Memory(
            shape=plan.passes * plan.lanes * plan.sum_bits,
            depth=plan.groups * ROWS,
            init=memory_words(partial_sums(plan, self._network), plan.sum_bits),
        )
        plus, minus = sums.read_port(), sums.read_port()
        write = sums.write_port(granularity=plan.lanes * plan.sum_bits)

        # Like the memories, this outlives a reset.
        fresh = Signal(init=1, reset_less=True)
        builder = Builder(plan)
        m.submodules.builder = ResetInserter(self.fetch.written | fresh)(builder)
        wiring.connect(m, builder.fetch, wiring.flipped(self.fetch))
        with m.If(self.fetch.written):
            m.d.sync += fresh.eq(0)
        with m.Elif(builder.done):
            m.d.sync += fresh.eq(1)

        # The RAMs lie far apart, so an address has a whole clock to reach them.
        rows = [Signal.like(plus.addr, name=name, reset_less=True) for name in ("plus", "minus")]
        group, bit = command.unit[2:], (1 << command.unit[:2])[:GROUP]
        with m.If(command.op == Op.LOAD):
            m.d.sync += [
                rows[0].eq(Cat(command.values[:GROUP], 0, group[1:])),
                rows[1].eq(Cat(~command.values[GROUP:], 1, group[1:])),
            ]
        with m.Elif(command.op == Op.FLIP):
            m.d.sync += [
                rows[0].eq(Cat(Mux(command.values[0], bit, 0), group)),
                rows[1].eq(Cat(Mux(command.values[0], 0, bit), group)),
            ]
        with m.Else():  # any row less itself changes nothing
            m.d.sync += [row.eq(builder.next_row) for row in rows]

        # One port shares its address with the writes, and the other rests during them. So this is
        # one true dual-port RAM.
        m.d.comb += [
            plus.addr.eq(rows[0]),
            minus.addr.eq(rows[1]),
            minus.en.eq(fresh),
            write.addr.eq(rows[0]),
            write.data.eq(builder.sums.replicate(plan.passes)),
            write.en.eq(Mux(fresh, 0, builder.parts)),
            self.tick.eq(1),
            self.ready.eq(fresh),
        ]

        # Block RAM takes most of a clock to answer, so nothing else happens in that one.
        added, taken = (
            registered(m, port.data, name=name)
            for name, port in (("added", plus), ("taken", minus))
        )
        clearing = Signal()
        m.d.comb += clearing.eq(command.op == Op.CLEAR)
        clear = delayed(m, clearing, self.latency - 1, name="clear")[-1]
        fields = [
            Signal(plan.field_bits, name=f"field_{unit}", reset_less=True)
            for unit in range(plan.units)
        ]
        entries = zip(pieces(added, plan.sum_bits), pieces(taken, plan.sum_bits), strict=True)
        for field, (a, b) in zip(fields, entries, strict=False):
            change = extended(a.as_signed() - b.as_signed(), len(field))
            m.d.sync += field.eq(Mux(clear, 0, field + change))
        m.d.comb += self.signs.eq(Cat(field[-1] for field in fields))
        return m
