"""Claims that the tables of partial sums follow the store, whatever is written to it.

They are for a core of up to eight units, which has two tables and builds a row in one part.
"""

from amaranth import Array, Cat, Mux, Signal, signed
from amaranth.lib import data

from hopfab.hdl.binary.engine import Op, command_layout
from hopfab.hdl.binary.lanes import Lanes

_TABLE = [(0, members) for members in range(4)] + [(n ^ n >> 1, 4) for n in range(16)]
STEPS = [(16 * table + row, members) for table in (0, 1) for row, members in _TABLE]
"""For each of the builder's steps, the row that it works on, and how many weights are then in."""

FINISHED_BY = {row: step for step, (row, members) in enumerate(STEPS) if members == 4}


def watch_tables(harness, stored) -> None:
    m, plan, tap = harness.m, harness.plan, harness.tap
    ready, written = tap("engine.ready"), tap("store.fetch__written")

    # Each step that the bus leaves room for is followed through the adders. `done` counts them.
    step = tap("engine.builder.group") * len(_TABLE) + tap("engine.builder.step", 5)
    going_on, arriving = ~(ready | written | harness.reset), ~tap("store.fetch__taken")
    for _ in range(Lanes.LATENCY - 1):
        step, arriving = harness.past(step), harness.past(arriving & going_on)
    done = Signal(range(len(STEPS) + 1))
    m.d.sync += done.eq(Mux(going_on, Mux(arriving, step + 1, done), 0))

    # A write to the store makes every row stale, until the builder has written it.
    stale = Signal(32)
    writes = ~ready & tap("engine.builder.parts")
    target = harness.past(tap("engine.builder.next_row", 5))
    with m.If(written):
        m.d.sync += stale.eq(-1)
    with m.Elif(writes):
        m.d.sync += stale.bit_select(target, 1).eq(0)

    op = tap("engine.command", command_layout(plan)).op
    in_order = (
        tap("engine.builder.step", 5) < len(_TABLE),
        ~arriving | (step == 0) | (step == done),
        ready | (op == Op.KEEP) | (op == Op.CLEAR),
    )
    harness.claim("the builder keeps order", then=Cat(in_order).all())

    due = Cat(ready | (done > FINISHED_BY[row] + writes) for row in range(32))
    harness.claim("every row is rebuilt", then=(due & stale) == 0)

    layout = data.ArrayLayout(signed(plan.sum_bits), plan.lanes)
    for unit in range(plan.units):
        sums = [_partial_sum(stored, unit, row, members) for row, members in STEPS]
        harness.claim(
            f"the builder adds up for {unit}",
            when=done != 0,
            then=tap("engine.builder.sums", layout)[unit] == Array([0, *sums])[done],
        )
        right = (
            stale[row] | (tap(f"engine.sums_ram[{row}]", layout)[unit] == sums[step])
            for row, step in FINISHED_BY.items()
        )
        harness.claim(f"tables hold the sums for {unit}", then=Cat(right).all())


def _partial_sum(stored, unit, row, members):
    """Half of the bias, some weights and the tie-breaker. A load subtracts the second table."""
    second, bias = row >> 4, stored.bias[unit]
    total = -(bias + 1 >> 1) if second else bias >> 1
    for member, weight in enumerate(stored.weights[unit][4 * second :][:members]):
        up = row >> member & 1
        total += weight if up else -weight
        if 4 * second + member == unit:
            total += up if second else up - 1
    return total
