"""What the two engines that keep the fields have in common."""

import enum
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import delayed, extended
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.binary.store import FETCH_LATENCY, fetch_signature


class Op(enum.Enum):
    """What to do to the fields."""

    CLEAR = 0
    """Start afresh."""
    KEEP = 1
    """Nothing."""
    LOAD = 2
    """Add the columns from ``unit`` on, each with the sign of its bit in ``values``."""
    FLIP = 3
    """Add twice the column of ``unit``, with the sign of bit 0 of ``values``."""


def command_layout(plan: Plan) -> data.StructLayout:
    return data.StructLayout({"op": Op, "unit": range(plan.units), "values": plan.stride})


class Engine(wiring.Component):
    """Keeps every unit's field, taking one command a tick.

    After a CLEAR, and a LOAD of each unit in order, the fields are T x + I.

    Members
    -------
    running : In(1)
        Low between recalls, for a clock at least, while ``command`` is CLEAR.
    command : In(command)
        Changes only on a tick.
    tick : Out(1)
        The last clock of a tick.
    positive, negative : Out(units)
        On that clock, the signs of the fields after the command of ``latency`` ticks ago.
    ready : Out(1)
        Low while it catches up with a change in the store.
    fetch : Out(fetch)
    """

    latency: int

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        super().__init__(
            {
                "running": In(1),
                "command": In(command_layout(plan)),
                "tick": Out(1),
                "positive": Out(plan.units),
                "negative": Out(plan.units),
                "ready": Out(1),
                "fetch": Out(fetch_signature(plan)),
            }
        )


LANE_LATENCY = FETCH_LATENCY + 2
"""Clocks from a fetch until the registers that `add_lanes` drives show it."""


def add_lanes(
    m: Module, op: Any, up: Any, weights: Any, starts: list[Value], sums: list[tuple[Any, Any]]
) -> None:
    """One adder for each lane of the store.

    ``op`` and ``up``, the sign, are given in the clock of the fetch. ``weights`` and ``starts``,
    the values that a CLEAR sets, are given when it returns. Each pair in ``sums`` is a register to
    write, and the value to add to.
    """
    *_, op, applied = delayed(m, op, FETCH_LATENCY + 1, name="op")
    up = delayed(m, up, FETCH_LATENCY, name="up", reset_less=True)[-1]
    # Subtraction is inversion here and a carry into the adder below.
    carry = Signal(reset_less=True)
    subtract = ~up & (op != Op.KEEP)
    m.d.sync += carry.eq(subtract)

    for lane, (weight, start, (total, earlier)) in enumerate(
        zip(weights, starts, sums, strict=False)
    ):
        change = Signal(len(weight) + 1, name=f"change_{lane}", reset_less=True)
        first = Signal.like(total, name=f"start_{lane}")
        scaled = Mux(op == Op.FLIP, weight.shift_left(1), weight)
        m.d.sync += [
            change.eq(Mux(op == Op.KEEP, 0, scaled ^ subtract.replicate(len(change)))),
            first.eq(start),
            total.eq(
                Mux(applied == Op.CLEAR, first, earlier + extended(change, len(total)) + carry)
            ),
        ]
