"""Every size in a dense core, worked out from the worst that it may be loaded with."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from amaranth.lib import data
from amaranth.utils import ceil_log2

from hopfab.golden.dense import LEADER_VOTE, VOTES
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import width
from hopfab.golden.network import DenseNetwork
from hopfab.hdl.axi import WORD
from hopfab.hdl.plan import Plan, check_lanes
from hopfab.hdl.registers import DROPPED, REGISTERS, Register

MOST_WORDS = 2**20
"""Of patterns: several times the block RAM of any part that hopfab knows."""

_USUAL_BITS_A_CLOCK = 1024
_MOST_BITS_A_CLOCK = 2**13  # Amaranth's simulator fails on a signal that is twice as wide


@dataclass(frozen=True, kw_only=True)
class DensePlan(Plan):
    """The shape of a dense core. Its bus has a word for each slot's use, and a row for its pattern.

    Attributes:
        slots: The most patterns that it holds.
        lanes: The patterns compared with the state in a clock.
    """

    slots: int
    bits: int = 1
    bias_bits: int = 0

    @classmethod
    def of(
        cls,
        network: DenseNetwork,
        *,
        lanes: int | None = None,
        slots: int | None = None,
        learn: bool = False,
    ) -> Self:
        """Room for ``slots`` patterns, or else for the next power of two.

        ``lanes`` is rounded up to a power of two. Left out, it is at most the square root of the
        slots, past which a vote takes longer than a search.
        """
        check_lanes(lanes)
        units, count = network.units, max(len(network.patterns), 1)
        most = MOST_WORDS // -(-units // WORD)
        if count > most:
            raise InputError(
                f"A core holds up to {most:,} patterns of {units:,} units, not {count:,}"
            )
        slots = min(2 ** ceil_log2(count), most) if slots is None else slots
        if not isinstance(slots, int | np.integer) or not count <= slots <= most:
            raise InputError(
                f"--slots is from {count:,} to {most:,} for this network, not {slots!r}"
            )
        slots = int(slots)
        if lanes is None:
            power = min(ceil_log2(slots) // 2, _doublings(units, _USUAL_BITS_A_CLOCK))
        else:
            power = min(ceil_log2(min(int(lanes), slots)), _doublings(units, _MOST_BITS_A_CLOCK))
        return cls(units=units, slots=slots, lanes=2**power, learn=learn)

    def __str__(self) -> str:
        learning = ", learning" if self.learn else ""
        return f"{self.units} units, {self.slots} slots, {self.lanes} lanes{learning}"

    @property
    def rows(self) -> int:
        """Of the store. Each has a slot for every lane."""
        return -(-self.slots // self.lanes)

    @property
    def slot(self) -> data.StructLayout:
        """A slot's number, as its place in the store."""
        return data.StructLayout({"lane": range(self.lanes), "row": range(self.rows)})

    @property
    def distance(self) -> data.StructLayout:
        """Of a slot from the state. As a number, an empty slot's is above any pattern's."""
        return data.StructLayout({"units": range(self.units + 1), "empty": 1})

    @property
    def field_bits(self) -> int:
        return width(VOTES[0] * (self.slots - 1) + LEADER_VOTE + 1)

    @property
    def registers(self) -> tuple[Register, ...]:
        return (*REGISTERS, DROPPED) if self.learn else REGISTERS

    @property
    def entries(self) -> int:
        return self.slots

    @property
    def grid(self) -> tuple[int, int]:
        return self.slots, self.beats

    @property
    def layout(self) -> int:
        return zlib.crc32(repr(("dense", self.units, self.slots)).encode())

    @property
    def bulk(self) -> int:
        return self.units * (1 + self.lanes // 2)


def _doublings(units: int, bits: int) -> int:
    """How often one pattern can be doubled within so many bits."""
    return max(bits // max(units, WORD), 1).bit_length() - 1
