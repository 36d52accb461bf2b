"""Every size in a binary core, worked out from the worst that it may be loaded with."""

import zlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from amaranth.utils import ceil_log2

from hopfab.golden.fixed import decisive_bias, largest, width
from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.axi import WORD
from hopfab.hdl.plan import Plan, check_lanes

GROUP = 4
"""Units whose weights share one table of partial sums."""
ROWS = 2**GROUP

MOST_UNITS_WITH_TABLES = 256
"""Beyond this the tables, at seven times the size of the weights, outgrow most FPGAs."""

MOST_UNITS_IN_ONE_PASS = 512
LANES_BEYOND = 64
"""A larger core has this many lanes unless told otherwise, so that it still routes."""


@dataclass(frozen=True, kw_only=True)
class BinaryPlan(Plan):
    """The shape of a binary core. Any network of the same units and widths can be loaded.

    Attributes:
        tables: Whether fields come from tables of partial sums, eight columns a clock.
        lanes: The weights in one word of the store. Without tables, also the number of adders.
    """

    tables: bool

    @classmethod
    def of(cls, network: BinaryNetwork, *, lanes: int | None = None, learn: bool = False) -> Self:
        """As `sized` has it for the network, with wider biases if the network needs them."""
        plan = cls.sized(network.units, network.bits, lanes=lanes, learn=learn)
        return replace(plan, bias_bits=max(plan.bias_bits, width(np.abs(network.bias).max())))

    @classmethod
    def sized(cls, units: int, bits: int, *, lanes: int | None = None, learn: bool = False) -> Self:
        """The fastest plan that suits an FPGA, or one that adds ``lanes`` weights a clock.

        ``lanes`` is rounded up to a power of two that fills a bus word, or to all of the units.
        """
        check_lanes(lanes)
        per_word = WORD // _slot(bits)
        tables = lanes is None and units <= MOST_UNITS_WITH_TABLES
        lanes = int(lanes or (units if units <= MOST_UNITS_IN_ONE_PASS else LANES_BEYOND))
        words = 1 if tables else 2 ** ceil_log2(-(-lanes // per_word))
        return cls(
            units=units,
            bits=bits,
            bias_bits=width(decisive_bias(units, bits)),
            tables=tables,
            lanes=per_word * min(words, -(-units // per_word)),
            learn=learn,
        )

    def __str__(self) -> str:
        engine = "tables of partial sums" if self.tables else f"{self.lanes} lanes"
        learning = ", learning" if self.learn else ""
        return f"{self.units} units, {self.bits}-bit weights, {engine}{learning}"

    @property
    def field_bits(self) -> int:
        return width(self.units * largest(self.bits) + largest(self.bias_bits))

    @property
    def passes(self) -> int:
        """Words of the store in a column."""
        return -(-self.units // self.lanes)

    @property
    def stride(self) -> int:
        """Units of a probe that are added to the fields at once."""
        return 2 * GROUP if self.tables else 1

    @property
    def groups(self) -> int:
        """Tables of partial sums. They are read in pairs."""
        return 2 * -(-self.units // (2 * GROUP))

    @property
    def share_shift(self) -> int:
        """The first 2^this tables each hold an equal share of the bias."""
        return self.groups.bit_length() - 1

    @property
    def sum_bits(self) -> int:
        """The width of a table's entry: weights, a share rounded up, and the tie-breaker."""
        return width(GROUP * largest(self.bits) + (largest(self.bias_bits) >> self.share_shift) + 2)

    @property
    def slot(self) -> int:
        """Bits that a weight takes in a bus word."""
        return _slot(self.bits)

    @property
    def per_word(self) -> int:
        """Weights in a bus word."""
        return WORD // self.slot

    @property
    def column_words(self) -> int:
        """Bus words in a column."""
        return -(-self.units // self.per_word)

    @property
    def tick(self) -> int:
        """Clocks for one command."""
        return 1 if self.tables else self.passes

    @property
    def rebuild_clocks(self) -> int:
        return (ROWS + GROUP) * self.groups * self.passes if self.tables else 0

    @property
    def grid(self) -> tuple[int, int]:
        return self.units, self.column_words

    @property
    def layout(self) -> int:
        return zlib.crc32(repr(("binary", self.units, self.bits, self.bias_bits)).encode())


def _slot(bits: int) -> int:
    return max(4, 2 ** ceil_log2(bits))
