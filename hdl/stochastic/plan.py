"""Every size in a stochastic core."""

import zlib
from dataclasses import dataclass, replace
from typing import Self

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import width
from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import StochasticNetwork
from hopfab.golden.network.stochastic import FRACTION_BITS, STAGES
from hopfab.golden.stochastic.dynamics import samples
from hopfab.hdl.axi import WORD
from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.registers import REGISTERS, SEED, Register

MOST_UNITS = 1_024
"""Up to these the trailer can count every flip. An FPGA is full long before."""


@dataclass(frozen=True, kw_only=True)
class StochasticPlan(BinaryPlan):
    """A binary core with a lane for every unit. On the bus, its schedule follows the biases.

    Attributes:
        temperature_bits: Enough for a temperature as large as any field, and for its network's.
    """

    temperature_bits: int = WORD

    @classmethod
    def holding(cls, network: StochasticNetwork) -> Self:
        if network.units > MOST_UNITS:
            raise InputError(
                f"A stochastic core has at most {MOST_UNITS:,} units, not {network.units:,}; "
                "--on golden runs it in software"
            )
        plan = cls.of(network, lanes=network.units)
        needed = max(plan.field_bits - 1 + FRACTION_BITS, int(network.schedule.max()).bit_length())
        return replace(plan, temperature_bits=min(needed, WORD))

    def __str__(self) -> str:
        return f"{self.units} stochastic units, {self.bits}-bit weights"

    @property
    def samples(self) -> int:
        """Random numbers in a clock."""
        return samples(self.units)

    @property
    def depth_bits(self) -> int:
        """For the sum of a field over every flip. Only weights that have no energy come near it."""
        return width(self.units * MAX_STEPS + MAX_STEPS << self.field_bits - 1)

    @property
    def entries(self) -> int:
        """The biases, the temperatures, and whether the best state is kept."""
        return self.units + STAGES + 1

    @property
    def bulk(self) -> int:
        return 3 * self.units + 64

    @property
    def registers(self) -> tuple[Register, ...]:
        return *REGISTERS, SEED

    @property
    def layout(self) -> int:
        return zlib.crc32(repr(("stochastic", self.temperature_bits)).encode(), super().layout)
