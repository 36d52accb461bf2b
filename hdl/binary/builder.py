"""Brings the tables of partial sums up to date after a write to the store."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from hopfab.hdl.arithmetic import delayed, extended
from hopfab.hdl.bank import FETCH_LATENCY
from hopfab.hdl.binary.engine import Op
from hopfab.hdl.binary.lanes import Lanes, own_lane
from hopfab.hdl.binary.plan import GROUP, ROWS, BinaryPlan
from hopfab.hdl.binary.store import fetch_signature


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
