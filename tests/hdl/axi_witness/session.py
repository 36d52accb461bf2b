"""What cocotb runs inside the simulator: one core, from power-up, through these steps in order."""

import os
from pathlib import Path

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiResp

import hopfab
from hopfab.golden import binary
from hopfab.golden.schedule import Schedule
from tests.hdl.axi_witness.host import LEARN, Header, Host

step = cocotb.test(timeout_time=50_000)  # two to a clock


class Session(Host):
    """A host that knows what the core should hold."""

    network = hopfab.load("first.npz")

    @classmethod
    async def begin(cls, dut):
        self = cls(dut, Header(Path("first/hopfield.h")), np.random.default_rng(cocotb.RANDOM_SEED))
        await self.start()
        return self

    def draw(self, count):
        return self.rng.choice(np.int8([-1, 1]), (count, self.h.UNITS))

    async def expect(self, probes, schedule=Schedule(), held=None):
        golden = binary.recall(self.network, probes, schedule, held)
        h = self.h
        codes = {"settled": h.SETTLED, "cycle": h.AT_CYCLE, "limit": h.AT_LIMIT}
        for state, status, flips in zip(golden.states, golden.status, golden.flips, strict=True):
            assert await self.result() == (state.tolist(), codes[status], flips)
        return golden

    async def recall(self, count, schedule=Schedule(), held=None):
        probes = self.draw(count)
        for row, probe in enumerate(probes):
            self.probe(probe, None if held is None else held[row])
        return await self.expect(probes, schedule, held)

    async def check_network(self):
        assert await self.read_back() == (self.network.weights.tolist(), self.network.bias.tolist())

    async def begin_recall(self):
        """Returns when the core has the whole of a new probe, and has not begun to answer."""
        probes = self.draw(1)
        self.probe(probes[0])
        await self.source.wait()
        assert not self.dut.m_axis_tvalid.value
        return probes


@step
async def probes(dut):
    host = await Session.begin(dut)
    h, runs = host.h, []
    runs.append(await host.recall(3))
    runs.append(await host.recall(3, held=host.draw(3) > 0))
    for schedule in Schedule(update="sync", limit=12), Schedule(limit=1):
        await host.write(h.MODE, schedule.update == "sync")
        await host.write(h.LIMIT, schedule.limit)
        runs.append(await host.recall(3, schedule))
        assert await host.read(h.STEPS) == runs[-1].steps[-1]
    statuses = [status for run in runs for status in run.status]
    assert set(statuses) == {"settled", "cycle", "limit"}
    assert await host.read(h.RECALLS) == len(statuses)
    assert await host.read(h.UNSETTLED) == len(statuses) - statuses.count("settled")


@step
async def packets(dut):
    host = await Session.begin(dut)
    probes = host.draw(2)
    beats = [beat for probe in probes for beat in host.beats(probe > 0)]
    host.send(beats[:1])
    host.source.send_nowait(beats)
    assert await host.result() == ([], host.h.CUT_SHORT, 0)
    await host.expect(probes)


@step
async def registers(dut):
    host = await Session.begin(dut)
    h = host.h
    assert await host.read(h.ID) == 0x484F5046
    shape = await host.read(h.SHAPE)
    fields = [h.field(shape, f"SHAPE_{name}") for name in ("UNITS", "BITS", "LEARN")]
    assert fields == [host.network.units, host.network.bits, "LEARNS" in os.environ]

    await host.write(h.RECALLS, 2**32 - 1)
    await host.recall(1)
    assert await host.read(h.RECALLS) == 0

    corner = h.WEIGHTS(h.UNITS - 1, h.ROW_WORDS - 1)
    for address in h.LIMIT, h.BIAS(0), corner:
        before = await host.read(address)
        await host.write(address, ~before, AxiResp.SLVERR, size=3)
        assert await host.read(address) == before
    for address in h.ID, h.SHAPE, h.LAYOUT, h.STEPS:
        await host.write(address, 0, AxiResp.SLVERR)
    for address in h.UNSETTLED + 4, h.BIAS(h.UNITS), corner + 4, h.WEIGHTS(h.UNITS, 0), h.SPAN - 4:
        await host.write(address, 0, AxiResp.SLVERR)
        await host.read(address, AxiResp.SLVERR)


@step
async def reset_in_mid_recall(dut):
    host = await Session.begin(dut)
    for clocks in 1, 6, 11, 19:
        await host.write(host.h.MODE, 1)
        await host.write(host.h.LIMIT, 99)
        await host.begin_recall()
        await ClockCycles(dut.clk, clocks)
        assert not dut.m_axis_tvalid.value
        await host.reset()
        await host.recall(1)
        assert [await host.read(a) for a in (host.h.LIMIT, host.h.RECALLS)] == [256, 1]


@step
async def write_in_mid_recall(dut):
    host = await Session.begin(dut)
    h, network = host.h, host.network
    probes = await host.begin_recall()
    unit, bias = 3, network.bias.copy()
    bias[unit] = -200 * int(binary.recall(network, probes).states[0, unit])
    writing = cocotb.start_soon(host.write(h.BIAS(unit), bias[unit]))
    host.probe(probes[0])

    await RisingEdge(dut.m_axis_tvalid)
    assert not writing.done()
    await host.expect(probes)
    Session.network = network.reweighted(network.weights, bias)
    await host.expect(probes)
    await writing


@step
async def load_an_image(dut):
    host = await Session.begin(dut)
    await host.write(host.h.WEIGHTS(0, 0), 0x8888_8888)
    assert await host.read(host.h.WEIGHTS(0, 0)) == 0x9999_9999

    lines = Path("second/hopfield_image.hex").read_text().splitlines()
    writes = (line.split("_") for line in lines if not line.startswith("//"))
    for task in [cocotb.start_soon(host.write(int(a, 16), int(word, 16))) for a, word in writes]:
        await task
    Session.network = hopfab.load("second.npz")
    await host.check_network()
    await host.recall(2)


@step
async def learning(dut):
    host = await Session.begin(dut)
    patterns = host.draw(1)
    host.send(host.beats(patterns[0] > 0), LEARN)
    if "LEARNS" in os.environ:
        Session.network = binary.learn(host.network, patterns)
    else:
        await host.expect(patterns)
    await host.recall(2)
    await host.check_network()
