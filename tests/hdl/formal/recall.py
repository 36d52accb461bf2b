"""Claims about the fields and the outcome, and the lemmas that lead to them."""

from dataclasses import dataclass

from amaranth import Cat, Mux, Signal, Value, signed
from amaranth.lib import data

from hopfab.golden.fixed import largest
from hopfab.hdl.binary.engine import Op, command_layout


class Stored:
    """The weights and biases, as they stand in the store's RAMs."""

    def __init__(self, harness):
        plan, units = harness.plan, range(harness.plan.units)

        def entry(ram, bits, column, unit):
            row = column * plan.passes + unit // plan.lanes
            layout = data.ArrayLayout(signed(bits), plan.lanes)
            return harness.tap(f"store.{ram}.ram_ram[{row}]", layout)[unit % plan.lanes]

        self.weights = [[entry("weights", plan.bits, j, i) for j in units] for i in units]
        self.bias = [entry("biases", plan.bias_bits, 0, i) for i in units]
        within = [w >= -largest(plan.bits) for row in self.weights for w in row]
        within += [b >= -largest(plan.bias_bits) for b in self.bias]
        harness.claim("the store is saturated", then=Cat(within).all())

    def terms(self, unit, state):
        return [Mux(value, w, -w) for value, w in zip(state, self.weights[unit], strict=True)]

    def unstable(self, state):
        """The units whose field T x + I has the other sign."""
        fields = (sum(self.terms(unit, state), bias) for unit, bias in enumerate(self.bias))
        return Cat(Mux(value, h < 0, h > 0) for value, h in zip(state, fields, strict=True))


@dataclass(frozen=True)
class Progress:
    """How far a recall has come, as the fields show it.

    Attributes:
        working: From a probe's first beat until its result is ready.
        showing: This is a tick of that time, and the fields have been cleared.
        loaded: How many units have been added to the fields.
        state: The probe, with each flip that has reached the fields.
    """

    working: Value
    showing: Value
    loaded: Value
    state: Value


def watch_commands(harness, traffic) -> Progress:
    """For a core whose state is one beat."""
    m, plan, tap = harness.m, harness.plan, harness.tap
    tick, landing = tap("engine.tick"), tap("sweeper.landing", command_layout(plan))
    working = tap("shell.framer.frame__recalling") & tap("shell.framer.busy")

    chunks = -(-plan.units // plan.stride)
    state, loads, cleared = Signal(plan.units), Signal(range(chunks + 1)), Signal()
    with m.If(traffic.starts):
        m.d.sync += [state.eq(harness.pins.probes.p.data), loads.eq(0), cleared.eq(0)]
    with m.Elif(tick & working):
        m.d.sync += cleared.eq(landing.op != Op.CLEAR)
        with m.If(landing.op == Op.LOAD):
            m.d.sync += loads.eq(loads + 1)
        with m.If(landing.op == Op.FLIP):
            m.d.sync += state.eq(state ^ 1 << landing.unit)

    next_load = (loads < chunks) & (landing.unit == loads * plan.stride)
    next_load &= landing.values == state.word_select(loads, plan.stride)
    true_flip = (loads == chunks) & (landing.unit < plan.units)
    true_flip &= landing.values[0] != state.bit_select(landing.unit, 1)
    in_order = (
        loads <= chunks,
        cleared | (loads == 0),
        (landing.op != Op.CLEAR) | ~cleared,
        (landing.op != Op.LOAD) | next_load,
        (landing.op != Op.FLIP) | true_flip,
    )
    harness.claim("commands come in order", when=working, then=Cat(in_order).all())

    alone = tap("engine.ready") & ~tap("store.fetch__taken") & ~tap("store.fetch__written")
    begun = Mux(
        traffic.starts,
        ~tap("shell.framer.frame__recalling"),
        harness.past(working | traffic.starts),
    )
    harness.claim("a recall has the store", when=working | traffic.starts, then=alone & begun)
    harness.claim("the result is that state", when=traffic.ends, then=traffic.result == state)
    return Progress(working, working & tick & cleared, loads * plan.stride, state)


def watch_fields(harness, stored, progress) -> None:
    """For tables, of no more units than are loaded at once."""
    for unit, register in enumerate(_registers(harness)):
        terms = stored.terms(unit, progress.state)
        terms[unit] -= ~progress.state[unit]
        so_far = (Mux(j < progress.loaded, term, 0) for j, term in enumerate(terms))
        field = sum(so_far, stored.bias[unit])
        if harness.plan.tables:  # their bias comes with the load
            field = Mux(progress.loaded, field, 0)
        harness.claim(f"field {unit} is the sum", when=progress.showing, then=register == field)


def watch_outcome(harness, stored, progress, traffic) -> None:
    """The model checker names a state as each recall starts, so what holds for it holds for all.

    It names the units that are unstable there too. The claim that it names them rightly is a
    definition, which keeps the arithmetic out of the proofs that do not take it as given.
    """
    units = harness.plan.units
    named, unstable = Signal(units), Signal(units)
    choice, verdict = harness.anything(units), harness.anything(units)
    with harness.m.If(traffic.starts):
        harness.m.d.sync += [named.eq(choice), unstable.eq(verdict)]

    harness.claim("definition", then=verdict == stored.unstable(choice))
    harness.claim(
        "the network stays", when=progress.working, then=unstable == stored.unstable(named)
    )
    harness.claim(
        "signs show what is unstable",
        when=progress.showing & (progress.loaded >= units) & (progress.state == named),
        then=unstable == ~(named ^ harness.tap("engine.signs", units)),
    )
    harness.claim(
        "settled means a fixed point",
        when=traffic.settles & (traffic.result == named),
        then=(unstable & ~traffic.held) == 0,
    )


def _registers(harness):
    """Each unit's register, as it is on a tick."""
    plan, units = harness.plan, range(harness.plan.units)
    if plan.tables:
        return [harness.tap(f"engine.field_{unit}", signed(plan.field_bits)) for unit in units]
    parts = [harness.tap("engine.lanes.sums", plan.lanes * plan.field_bits)]
    while len(parts) < plan.passes:
        parts.insert(0, harness.past(parts[0]))
    return [Cat(parts).word_select(unit, plan.field_bits).as_signed() for unit in units]
