"""A serial port with simulated gateware at its other end."""

from collections import deque
from typing import Any

import serial
from amaranth.sim import Simulator

from .gateware import SerialMemory
from .protocol import BAUD

PATIENCE = 50
"""The bytes' worth of silence that stands for a timeout."""


class SimulatedPort(serial.SerialBase):
    """Drives and samples the two pins, with no regard to the gateware's clock.

    Time passes only within `read` and `write`.
    """

    def __init__(self, memory: SerialMemory, *, clock_hz: float, baud: float = BAUD) -> None:
        super().__init__()
        self.name, self.is_open = "simulation", True
        self._memory, self._bit, self._now = memory, 1 / baud, 0.0
        self._outgoing: deque[int] = deque()
        self._incoming = bytearray()
        self._simulator = Simulator(memory)
        self._simulator.add_clock(1 / clock_hz)
        self._simulator.add_testbench(self._drive)
        self._simulator.add_testbench(self._sample)

    def write(self, octets: bytes) -> int:
        self._outgoing += octets
        while self._outgoing:
            self._run_a_byte()
        return len(octets)

    def read(self, size: int = 1) -> bytes:
        silent = 0
        while (count := len(self._incoming)) < size and silent < PATIENCE:
            self._run_a_byte()
            silent = silent + 1 if len(self._incoming) == count else 0
        octets, self._incoming = self._incoming[:size], self._incoming[size:]
        return bytes(octets)

    def _reconfigure_port(self) -> None:
        """pyserial calls this when the timeout is set, which `PATIENCE` overrules."""

    def _run_a_byte(self) -> None:
        self._now += 10 * self._bit
        self._simulator.run_until(self._now)

    async def _drive(self, ctx: Any) -> None:
        while True:
            levels = [1]
            if self._outgoing:
                octet = self._outgoing.popleft()
                levels = [0, *(octet >> place & 1 for place in range(8)), 1]
            for level in levels:
                ctx.set(self._memory.rx, level)
                await ctx.delay(self._bit)

    async def _sample(self, ctx: Any) -> None:
        while True:
            await ctx.negedge(self._memory.tx)
            await ctx.delay(self._bit / 2)
            octet = 0
            for place in range(9):
                await ctx.delay(self._bit)
                octet |= ctx.get(self._memory.tx) << place
            assert octet >> 8, "a byte had no stop bit"
            self._incoming.append(octet & 0xFF)
