"""The controller against scripted comparators, in Amaranth's simulator."""

import pytest
from amaranth.sim import Simulator

from hopfab.golden.outcome import Status
from hopfab.hdl.axi import SHORT, Trailer
from hopfab.hdl.controller import Controller, Timing

UNITS = 37
ALL = 2**UNITS - 1
TIMING = Timing(load=4, steady=6, lingering=20, limit=30)
PROBE = 0x15_0F0F_3C5A


def words(value):
    return [value & 0xFFFF_FFFF, value >> 32]


def exchange(beats, array, *, hold=False, cut=False):
    """Sends ``beats`` with stalls on both streams. ``array`` gives high and low by free clock.

    Returns the state, the trailer, and the switches and sources in each clock.
    """
    dut, answer, pins = Controller(units=UNITS, timing=TIMING), [], []

    async def bench(ctx):
        unsent, free = list(beats), None
        ctx.set(dut.probes.p.user.hold, hold)
        for clock in range(100):
            closed, positive = ctx.get(dut.closed), ctx.get(dut.positive)
            pins.append((closed, positive))
            if closed == ALL:
                free, high, low = 0, positive, ALL ^ positive
            elif free is None:
                high, low = ALL, 0
            else:
                free, (high, low) = free + 1, array(free)
            ctx.set(dut.high, high)
            ctx.set(dut.low, low)
            ctx.set(dut.railed, high | low == ALL)
            ctx.set(dut.probes.valid, offered := bool(unsent) and clock % 3 == 0)
            ctx.set(dut.probes.p.data, unsent[0] if offered else 0xDEADBEEF)
            ctx.set(dut.probes.p.last, cut)
            ctx.set(dut.results.ready, ready := clock % 4 == 0)
            if offered and ctx.get(dut.probes.ready):
                del unsent[0]
            if ready and ctx.get(dut.results.valid):
                answer.append(ctx.get(dut.results.p.data))
            await ctx.tick()

    simulator = Simulator(dut)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return answer[:-1], Trailer.from_bits(answer[-1]), pins


def at(state):
    return state, ALL ^ state


def test_the_probe_is_on_the_sources_while_the_switches_are_closed():
    state, trailer, pins = exchange(words(PROBE), lambda _: at(PROBE))
    assert [pair for pair in pins if pair[0]] == [(ALL, PROBE)] * TIMING.load
    assert (state, trailer.status, trailer.count) == (words(PROBE), Status.SETTLED, TIMING.steady)


@pytest.mark.parametrize(("moment", "seen"), [(3, True), (4, False)])
def test_a_change_restarts_the_wait_if_it_passes_the_synchronizer_in_time(moment, seen):
    state, trailer, _ = exchange(words(PROBE), lambda t: at(PROBE ^ (t >= moment) << 36))
    assert state == words(PROBE ^ seen << 36)
    assert trailer.count == TIMING.steady + seen * (moment + 3)


def test_an_output_between_the_rails_keeps_its_state_and_is_given_longer():
    state, trailer, _ = exchange(words(PROBE), lambda _: (0, 0))
    assert (state, trailer.status) == (words(PROBE), Status.SETTLED)
    assert trailer.count == 3 + TIMING.lingering


def test_comparators_that_never_rest_end_at_the_limit():
    _, trailer, _ = exchange(words(PROBE), lambda t: at(t // 5 % 2))
    assert (trailer.status, trailer.count) == (Status.LIMIT, TIMING.limit)


def test_held_units_keep_their_switches_closed_and_their_values():
    mask = 0x10_0000_00FF
    state, _, pins = exchange(words(PROBE) + words(mask), lambda _: at(ALL ^ PROBE), hold=True)
    assert state == words(PROBE ^ ALL ^ mask)
    assert (pins[-1][0], pins[-1][1] & mask) == (mask, PROBE & mask)


def test_a_probe_cut_short_closes_no_switch():
    state, trailer, pins = exchange(words(PROBE)[:1], lambda _: at(0), cut=True)
    assert (state, trailer.status) == ([], SHORT)
    assert not any(closed for closed, _ in pins)
