"""The replicas, which follow each other round one pipeline.

From a flip until the fields show it takes ten clocks. Nine other replicas fill that time, so
nothing is guessed, and every clock makes a flip or ends a sweep. A turn's *age* counts its clocks:

====  ==========================================================
0     the fields, and the noise
1     the signs of their sums
2     the units ahead that would flip
3     those, negated: a number and its negation share one set bit
4     the first of them
5     its number, and the new state; the column is asked for
6-9   `Lanes` fetches it and adds it
====  ==========================================================
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.stochastic.dynamics import REPLICAS, idle_rounds
from hopfab.hdl.arithmetic import delayed, extended, pieces, registered
from hopfab.hdl.binary.engine import Op
from hopfab.hdl.binary.lanes import Lanes
from hopfab.hdl.binary.store import fetch_signature
from hopfab.hdl.stochastic.plan import StochasticPlan

ISSUE = REPLICAS - Lanes.LATENCY
"""The age at which a turn is decided."""

_CHAIN = 32  # bits that one carry chain searches
_GATHERED = 8  # fields from which one is picked in a clock

Turn = data.StructLayout({"leads": 1, "flips": 1, "ends": 1, "up": 1})
"""It is replica 0's; it flips a unit; it ends a sweep; the unit goes to +1."""

_Round = data.StructLayout({"leads": 1, "clears": 1, "sweeps": 1})


class Ring(wiring.Component):
    """Runs from its reset on: a round sets the fields to the biases, a sweep adds every unit's
    column, and then the replicas take their turns.

    Members
    -------
    probe, held : In(units)
    noise : In(units of signed(field_bits))
    fetch : Out(fetch)
    turn : Out(Turn)
        At the age of `ISSUE`.
    field : Out(signed(field_bits))
        That of the unit which it flips, a clock later.
    state : Out(units)
        After that flip, once the turn has come round.
    """

    def __init__(self, plan: StochasticPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "probe": In(plan.units),
                "held": In(plan.units),
                "noise": In(data.ArrayLayout(signed(plan.field_bits), plan.units)),
                "fetch": Out(fetch_signature(plan)),
                "turn": Out(Turn),
                "field": Out(signed(plan.field_bits)),
                "state": Out(plan.units),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, units, bits = self._plan, self._plan.units, self._plan.field_bits
        m.submodules.lanes = lanes = Lanes(plan, width=bits)
        rounds = delayed(m, self._round(m), ISSUE - 1, name="round")

        def aged(value: Value, clocks: int, name: str) -> list[Any]:
            return delayed(m, value, clocks, name=name, reset_less=True)

        fields = aged(lanes.sums.as_value()[: units * bits], REPLICAS - 1, "fields")
        states = aged(self.state, ISSUE - 1, "state")
        sums = (lanes.sums[unit] + self.noise[unit] for unit in range(units))
        negative = registered(m, Cat(total[-1] for total in sums), name="negative")

        ahead = Signal(units)
        wanted = Mux(rounds[1].sweeps, ~self.held & ~(negative ^ states[1]), ~Const(0, units))
        candidates = Mux(rounds[1].clears, 0, wanted & ahead)
        first, after, found = _search(m, registered(m, candidates, name="candidates"))
        m.d.comb += ahead.eq(aged(after, REPLICAS - 3, "ahead")[-1])

        now, before = rounds[-1], states[-1]
        state, op = Signal(units, reset_less=True), Signal(Op)
        unit = Cat(
            Cat(first[place] for place in range(units) if place >> bit & 1).any()
            for bit in range(len(self.fetch.column))
        )
        loaded = Mux(now.clears, self.probe, before)
        m.d.sync += [
            state.eq(Mux(now.sweeps, before ^ first, loaded)),
            op.eq(Mux(found, Mux(now.sweeps, Op.FLIP, Op.LOAD), Op.KEEP)),
            self.turn.leads.eq(now.leads),
            self.turn.flips.eq(now.sweeps & found),
            self.turn.ends.eq(now.sweeps & ~found),
            self.turn.up.eq((first & before).any() ^ now.sweeps),
        ]
        with m.If(now.clears):
            m.d.sync += op.eq(Op.CLEAR)

        m.d.comb += [
            self.fetch.column.eq(registered(m, unit, name="unit")),
            lanes.op.eq(op),
            lanes.up.eq(self.turn.up),
            lanes.weights.eq(self.fetch.weights),
            lanes.starts.eq(Cat(extended(bias, bits) for bias in self.fetch.biases)),
            lanes.earlier.eq(fields[-1]),
            self.state.eq(aged(state, REPLICAS - ISSUE, "flipped")[-1]),
            self.field.eq(_picked(m, pieces(fields[ISSUE - 1], bits), first)),
        ]
        return m

    def _round(self, m: Module) -> Any:
        """What the turn of age 0 is for."""
        idle = idle_rounds(self._plan.units)
        replica, count = Signal(range(REPLICAS)), Signal(range(idle))
        now = Signal(_Round, init={"leads": 1, "clears": 1})
        m.d.sync += [replica.eq(replica + 1), now.leads.eq(0)]
        with m.If(replica == REPLICAS - 1):
            m.d.sync += [replica.eq(0), count.eq(count + 1), now.leads.eq(1), now.clears.eq(0)]
            with m.If(count == idle - 1):
                m.d.sync += now.sweeps.eq(1)
        return now


def _search(m: Module, candidates: Value) -> tuple[Value, Value, Value]:
    """Two clocks later: the lowest set bit; the bits above it, or all if there is none; and whether
    there is one."""
    blocks = pieces(candidates, _CHAIN)
    filled = registered(m, Cat(block.any() for block in blocks), name="filled")
    firsts, afters = [], []
    for index, block in enumerate(blocks):
        kept = registered(m, block, name=f"kept_{index}")
        negated = registered(m, (-block)[: len(block)], name=f"negated_{index}")
        passed = filled[:index].any()
        firsts.append(Mux(passed, 0, kept & negated))
        afters.append(Mux(passed | ~filled.any(), ~Const(0, len(block)), kept ^ negated))
    return (
        registered(m, Cat(firsts), name="first"),
        registered(m, Cat(afters), name="after"),
        registered(m, filled.any(), name="found"),
    )


def _picked(m: Module, values: list[Value], chosen: Value) -> Value:
    """Two clocks later, the value whose bit is set."""

    def either(some: list[Value]) -> Value:
        return Cat(Cat(value[bit] for value in some).any() for bit in range(len(some[0])))

    masked = [Mux(bit, value, 0) for bit, value in zip(pieces(chosen, 1), values, strict=True)]
    near = [
        registered(m, either(masked[low : low + _GATHERED]), name=f"near_{low}")
        for low in range(0, len(masked), _GATHERED)
    ]
    return registered(m, either(list(near)), name="picked")
