"""What the two engines that keep the fields have in common."""

import enum

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.binary.store import fetch_signature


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


def command_layout(plan: BinaryPlan) -> data.StructLayout:
    return data.StructLayout({"op": Op, "unit": range(plan.units), "values": plan.stride})


class Engine(wiring.Component):
    """Keeps every unit's field, taking one command a tick.

    After a CLEAR, and a LOAD of each unit in order, a unit's register holds its field T x + I, less
    one if the unit is at -1. That breaks a tie in favour of staying, so the sign bit alone says
    what the unit should be, and no unit needs a test for zero.

    Members
    -------
    running : In(1)
        Low between recalls, for a clock at least, while ``command`` is CLEAR.
    command : In(command)
        Changes only on a tick.
    tick : Out(1)
        The last clock of a tick.
    signs : Out(units)
        On that clock, the sign bits after the command of ``latency`` ticks ago.
    ready : Out(1)
        Low while it catches up with a change in the store.
    fetch : Out(fetch)
    """

    latency: int

    def __init__(self, plan: BinaryPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "running": In(1),
                "command": In(command_layout(plan)),
                "tick": Out(1),
                "signs": Out(plan.units),
                "ready": Out(1),
                "fetch": Out(fetch_signature(plan)),
            }
        )
