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
from amaranth import Cat, Const, Module, Mux, ResetInserter, Signal
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import Out

from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.arithmetic import delayed, extended, pieces, registered
from hopfab.hdl.bank import FETCH_LATENCY
from hopfab.hdl.binary.fields import Engine, Lanes, Op, own_lane
from hopfab.hdl.binary.plan import GROUP, BinaryPlan
from hopfab.hdl.binary.store import fetch_signature
from hopfab.hdl.contents import memory_words

ROWS = 2**GROUP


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


class Builder(wiring.Component):
    """Works the tables out anew from the store, a few lanes at a time. It runs from its reset.

    A table's first row is its share of the bias less its four columns. The others follow in Gray
    code, one flip each.

    Members
    -------
    fetch : Out(fetch)
    next_row : Out(range(groups * 16))
        The row to write in the next clock.
    parts : Out(passes)
        Which part of a row to write, if any.
    sums : Out(lanes * sum_bits)
    done : Out(1)
        This is the last write.
    """

    def __init__(self, plan: BinaryPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "fetch": Out(fetch_signature(plan)),
                "next_row": Out(range(plan.groups * ROWS)),
                "parts": Out(plan.passes),
                "sums": Out(plan.lanes * plan.sum_bits),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, fetch = self._plan, self.fetch
        program = _program()

        step = Signal(range(len(program)))
        group = Signal(range(plan.groups))
        part = Signal(range(plan.passes))
        last_step, last_part = step == len(program) - 1, part == plan.passes - 1
        with m.If(~fetch.taken):
            m.d.sync += step.eq(Mux(last_step, 0, step + 1))
            with m.If(last_step):
                m.d.sync += part.eq(Mux(last_part, 0, part + 1))
                with m.If(last_part):
                    m.d.sync += group.eq(group + 1)

        todo = Signal(_Step)
        with m.Switch(step):
            for index, entry in enumerate(program):
                with m.Case(index):
                    m.d.comb += todo.eq(entry)
        column = Cat(todo.member, group)
        idle = fetch.taken | (column >= plan.units) & (todo.op != Op.CLEAR)
        breaks_ties = (todo.op == Op.FLIP) | ~group[0]
        m.submodules.lanes = lanes = Lanes(plan, width=plan.sum_bits)
        m.d.comb += [
            fetch.column.eq(Mux(column < plan.units, column, 0)),
            fetch.part.eq(part),
            lanes.op.eq(Mux(idle, Op.KEEP, todo.op)),
            lanes.up.eq(todo.up),
            lanes.own.eq(Mux(breaks_ties, own_lane(plan, column, part), 0)),
            lanes.weights.eq(fetch.weights),
            lanes.earlier.eq(lanes.sums),
            self.sums.eq(lanes.sums),
        ]

        owner = delayed(m, group, FETCH_LATENCY, name="group", reset_less=True)[-1]
        shares = [bias + owner[: plan.share_shift] >> plan.share_shift for bias in fetch.biases]
        with m.If(owner >> plan.share_shift == 0):
            signed_shares = (extended(Mux(owner[0], -s, s), plan.sum_bits) for s in shares)
            m.d.comb += lanes.starts.eq(Cat(signed_shares))

        layout = {"write": 1, "row": len(self.next_row), "part": len(part), "last": 1}
        target = Signal(data.StructLayout(layout))
        m.d.comb += [
            target.write.eq(todo.write & ~fetch.taken),
            target.row.eq(Cat(todo.state, group)),
            target.part.eq(part),
            target.last.eq(last_step & last_part & (group == plan.groups - 1)),
        ]
        target = delayed(m, target, Lanes.LATENCY - 1, name="target")[-1]
        m.d.comb += self.next_row.eq(target.row)
        m.d.sync += [
            self.parts.eq(target.write << target.part),
            self.done.eq(target.write & target.last),
        ]
        return m


_Step = data.StructLayout({"op": Op, "member": range(GROUP), "up": 1, "write": 1, "state": GROUP})


def _program() -> list[Const]:
    steps: list[dict[str, Any]] = [{"op": Op.CLEAR}]
    steps += [{"op": Op.LOAD, "member": k, "write": k == GROUP - 1} for k in range(GROUP)]
    for count in range(1, ROWS):
        state, member = count ^ count >> 1, (count & -count).bit_length() - 1
        up = state >> member & 1
        steps.append({"op": Op.FLIP, "member": member, "up": up, "write": 1, "state": state})
    return [_Step.const(step) for step in steps]
