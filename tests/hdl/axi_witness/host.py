"""A host for the core, written from the manual and the C header, on cocotbext-axi's bus models.

It shares no code with hopfab's own driver.
"""

import logging
import re
from pathlib import Path

import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)

HOLD, LEARN = 1, 2


class Header:
    """The numeric macros of ``hopfield.h``, as attributes. Those with parameters are functions."""

    def __init__(self, path: Path):
        text = re.sub(r"(?s)/\*.*?\*/", "", path.read_text())
        for name, parameters, body in re.findall(r"#define HOPFIELD_(\w+)(\(.*?\))? +(\S.*)", text):
            body = re.sub(r"\b(0x[0-9A-F]+|\d+)u\b", r"\1", body)
            source = f"lambda {parameters[1:-1]}: {body}" if parameters else body
            setattr(self, name, eval(source))
        statuses = re.findall(r"HOPFIELD_(\w+)", re.search(r"enum \{.*\}", text)[0])
        vars(self).update({name: code for code, name in enumerate(statuses)})

    def field(self, word, name):
        return (word & getattr(self, f"{name}_MASK")) >> getattr(self, f"{name}_SHIFT")


class Host:
    """Drives both buses. Each of the seven channels stalls on its own, in bursts."""

    def __init__(self, dut, header, rng):
        self.dut, self.h, self.rng = dut, header, rng
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        clocking = dut.clk, dut.rst
        self.source = AxiStreamSource(
            AxiStreamBus.from_prefix(dut, "s_axis"), *clocking, byte_lanes=1
        )
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), *clocking, byte_lanes=1)
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *clocking)
        writes, reads = self.bus.write_if, self.bus.read_if
        channels = writes.aw_channel, writes.w_channel, writes.b_channel, reads.ar_channel
        for channel in self.source, self.sink, *channels, reads.r_channel:
            channel.set_pause_generator(_stalls(*rng.spawn(1)))

    async def start(self):
        self.dut.rst.value = 1
        Clock(self.dut.clk, 2).start(start_high=False)
        await self.reset()

    async def reset(self):
        """For one clock, which is all that the manual asks."""
        self.dut.rst.value = 1
        await ClockCycles(self.dut.clk, 1)
        await FallingEdge(self.dut.clk)
        self.dut.rst.value = 0

    async def read(self, address, expect=AxiResp.OKAY):
        answer = await self.bus.read(address, 4)
        assert answer.resp == expect, f"reading {address:#x}"
        return int.from_bytes(answer.data, "little")

    async def write(self, address, word, expect=AxiResp.OKAY, size=4):
        answer = await self.bus.write(address, (int(word) % 2**32).to_bytes(4, "little")[:size])
        assert answer.resp == expect, f"writing {address:#x}"

    def beats(self, bits):
        """The spare bits are noise, which the core must ignore."""
        spare = self.rng.integers(2, size=32 * self.h.BEATS - len(bits))
        return np.packbits(np.append(bits, spare), bitorder="little").view("<u4").tolist()

    def send(self, beats, flags=0):
        """Queues one packet. Only the first beat's ``tuser`` counts, so the others are noise."""
        noise = self.rng.integers(4, size=len(beats) - 1).tolist()
        self.source.send_nowait(AxiStreamFrame(beats, tuser=[flags, *noise]))

    def probe(self, state, held=None):
        mask = [] if held is None else self.beats(held)
        self.send(self.beats(state > 0) + mask, HOLD if mask else 0)

    async def result(self):
        """The state, the status and the flips."""
        *beats, trailer = (await self.sink.recv()).tdata
        bits = np.unpackbits(np.array(beats, "<u4").view(np.uint8), bitorder="little").tolist()
        assert not any(bits[self.h.UNITS :]), "the spare bits of a result"
        state = [2 * bit - 1 for bit in bits[: self.h.UNITS]]
        return state, self.h.STATUS(trailer), self.h.COUNT(trailer)

    async def read_back(self):
        """The weights and the bias, read back from a core with 4-bit slots."""
        h, units = self.h, range(self.h.UNITS)
        bias = [await self.read(h.BIAS(unit)) for unit in units]
        words = [[await self.read(h.WEIGHTS(j, k)) for k in range(h.ROW_WORDS)] for j in units]
        slots = np.array(words)[..., None] >> 4 * np.arange(8) & 15
        columns = (slots ^ 8).reshape(h.UNITS, -1)[:, : h.UNITS] - 8
        return columns.T.tolist(), np.array(bias, np.uint32).view(np.int32).tolist()


def _stalls(rng):
    while True:
        yield from [False] * rng.integers(1, 12) + [True] * rng.integers(1, 7)
