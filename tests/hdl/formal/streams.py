"""Claims about the ports alone."""

from dataclasses import dataclass

from amaranth import Cat, Mux, Signal, Value

from hopfab.hdl.arithmetic import pieces


@dataclass(frozen=True)
class Traffic:
    """What the streams have carried, for other claims to build on.

    Attributes:
        starts: A probe's first beat is taken.
        ends: The trailer after a state is on offer.
        settles: And its status is 0.
        held: The latest probe's mask.
        result: The latest state that was sent.
    """

    starts: Value
    ends: Value
    settles: Value
    held: Value
    result: Value


def watch_streams(harness) -> Traffic:
    """Follows the protocol as the manual gives it."""
    m, plan = harness.m, harness.plan
    probes, results = harness.pins.probes, harness.pins.results
    probe, held, result = (Signal(plan.units) for _ in range(3))
    taken, sent = Signal(range(2 * plan.beats)), Signal(range(plan.beats + 1))
    owed, short, flags = Signal(), Signal(), Signal(2)

    takes = probes.valid & probes.ready
    starts = takes & (taken == 0)
    hold, learn = Mux(taken == 0, probes.p.user.as_value(), flags)
    whole = taken == Mux(hold, 2 * plan.beats, plan.beats) - 1
    with m.If(starts):
        m.d.sync += [flags.eq(probes.p.user), held.eq(0)]
    with m.If(takes):
        for beat, word in enumerate(pieces(probe, 32) + pieces(held, 32)):
            with m.If(taken == beat):
                m.d.sync += word.eq(probes.p.data)
        m.d.sync += taken.eq(taken + 1)
        with m.If(whole | probes.p.last):
            m.d.sync += [taken.eq(0), short.eq(~whole), owed.eq(~(whole & learn & plan.learn))]
    with m.If(results.valid & results.ready):
        m.d.sync += [sent.eq(sent + 1), result.word_select(sent, 32).eq(results.p.data)]
        with m.If(results.p.last):
            m.d.sync += [sent.eq(0), owed.eq(0)]
    with m.If(harness.reset):
        m.d.sync += [taken.eq(0), sent.eq(0), owed.eq(0)]

    trailer, status = results.valid & results.p.last, results.p.data[30:]
    spare = (sent == plan.beats - 1) & ~short & results.p.data[(plan.units - 1) % 32 + 1 :].any()
    _waits(harness, "results", results.valid, results.ready, results.payload.as_value())
    framed = (
        owed,
        ~spare,
        results.p.last == (short | (sent == plan.beats)),
        ~trailer | (short == (status == 3)),
    )
    harness.claim("results are framed", when=results.valid, then=Cat(framed).all())
    harness.claim("one probe at a time", when=owed, then=~probes.ready)
    harness.claim("held units stay", when=trailer & ~short, then=((result ^ probe) & held) == 0)
    return Traffic(starts, trailer & ~short, trailer & (status == 0), held, result)


def watch_bus(harness) -> None:
    bus = harness.pins.bus
    _waits(harness, "write responses", bus.bvalid, bus.bready, bus.bresp)
    _waits(harness, "read responses", bus.rvalid, bus.rready, Cat(bus.rresp, bus.rdata))


def _waits(harness, what, valid, ready, payload):
    """What was on offer a clock ago, and was not taken, is still on offer unless reset."""
    stalled = harness.past(valid & ~ready & ~harness.reset)
    harness.claim(f"{what} wait", when=stalled, then=valid & (payload == harness.past(payload)))
