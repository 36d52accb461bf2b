"""The shapes of the wired cores."""

import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from amaranth import Shape
from amaranth.utils import ceil_log2
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers
from hopfab.hdl.axi import WORD, Words
from hopfab.hdl.plan import Plan
from hopfab.hdl.registers import ID, LAYOUT, MODE, REGISTERS, SHAPE, Register

MOST_WEIGHTS = 2**17
"""Beyond these, a wired core is several times the size of any FPGA that hopfab knows."""


@dataclass(frozen=True)
class Slots:
    """Numbers side by side in beats, the first lowest. Each takes 1, 2, 4, 8, 16 or 32 bits."""

    count: int
    width: int
    signed: bool

    @classmethod
    def of(cls, count: int, shape: Shape) -> Self:
        return cls(count, 2 ** ceil_log2(shape.width), shape.signed)

    def __str__(self) -> str:
        kind = "signed" if self.signed else "unsigned"
        return f"{self.count} {kind} value(s) of {self.width} bit(s)"

    @property
    def beats(self) -> int:
        return -(-self.count * self.width // WORD)

    def pack(self, rows: Integers) -> Words:
        shifts = np.arange(0, WORD, self.width)
        slots = np.pad(rows, ((0, 0), (0, -self.count % len(shifts)))) % 2**self.width
        words = (slots.reshape(len(rows), self.beats, len(shifts)) << shifts).sum(axis=2)
        return np.asarray(words, np.uint32)

    def unpack(self, beats: Words) -> Integers:
        slots = beats.astype(np.int64)[:, :, None] >> np.arange(0, WORD, self.width)
        half = self.signed << self.width - 1
        rows = slots.reshape(len(beats), self.beats * WORD // self.width)[:, : self.count]
        return np.asarray((rows + half) % 2**self.width - half, np.int64)


@dataclass(frozen=True, kw_only=True)
class WiredPlan(Plan):
    """That of the memory. Nothing can be loaded, so its bus has registers only.

    Attributes:
        luts, ffs: Of the sums, as foreseen without synthesis.
        digest: Of the weights and the biases, by which a host can tell which network it has.
    """

    bias_bits: int = 0
    lanes: int = 1
    luts: int
    ffs: int
    digest: int

    def __str__(self) -> str:
        return f"{self.units} units, wired {self.bits}-bit weights, synchronous"

    @property
    def entries(self) -> int:
        return 0

    @property
    def grid(self) -> tuple[int, int]:
        return 0, 0

    @property
    def layout(self) -> int:
        return self.digest

    @property
    def bulk(self) -> int:
        return self.luts // 8 + 1

    @property
    def registers(self) -> tuple[Register, ...]:
        return tuple(register for register in REGISTERS if register is not MODE)


@dataclass(frozen=True, kw_only=True)
class PipelinePlan(WiredPlan):
    """That of layers. They have nothing to set, and no unit can be held.

    Attributes:
        probe, result: The inputs and the outputs on the streams.
        latency: Of the layers alone.
    """

    probe: Slots
    result: Slots
    latency: int

    def __str__(self) -> str:
        inputs = self.probe.count
        return f"{inputs} inputs and {self.units - inputs} units, wired {self.bits}-bit weights"

    @property
    def beats(self) -> int:
        return self.result.beats

    @property
    def probe_beats(self) -> int:
        return self.probe.beats

    @property
    def mask_beats(self) -> int:
        return 0

    @property
    def registers(self) -> tuple[Register, ...]:
        return ID, SHAPE, LAYOUT

    @property
    def period(self) -> int:
        """Clocks from one probe to the next, while the longer stream has no gap."""
        return max(self.probe_beats, self.beats + 1)

    @property
    def clocks(self) -> int:
        """From a lone probe's first beat to its result's last."""
        return self.probe_beats + self.latency + self.beats + 4

    @property
    def queue(self) -> int:
        """The results that can be under way at that pace."""
        return (self.clocks - self.probe_beats) // self.period + 2


def digest(*arrays: NDArray[Any]) -> int:
    return zlib.crc32(b"".join(array.astype("<i8").tobytes() for array in arrays))
