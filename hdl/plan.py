"""What the plans of all cores have: their size as the streams and the bus see it."""

import enum
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from amaranth.lib import data
from amaranth.utils import ceil_log2

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.hdl.axi import WORD
from hopfab.hdl.registers import REGISTERS, SHAPE, Register


class Region(enum.IntEnum):
    """The parts of the bus's address space: registers, a list of words, and a grid of them."""

    REGISTERS = 0
    LIST = BIAS = USED = 1
    GRID = WEIGHTS = PATTERNS = 2


@dataclass(frozen=True, kw_only=True)
class Plan(ABC):
    """Every size in a core, worked out from the worst that it may be loaded with.

    Attributes:
        units: The number of units.
        bits: The width of a weight; 1 if it keeps patterns instead.
        bias_bits: The width of a bias; 0 if it has none.
        lanes: How much it does in a clock.
        learn: Whether it learns the patterns that are marked so.
    """

    units: int
    bits: int
    bias_bits: int
    lanes: int
    learn: bool = False

    @property
    def beats(self) -> int:
        """Stream words in a state: a bit for each unit, unless the core needs more."""
        return self.mask_beats

    @property
    def probe_beats(self) -> int:
        """Stream words in a probe, which is a state unless the network has inputs of its own."""
        return self.beats

    @property
    def loadable(self) -> bool:
        """Whether its network can be written over the bus."""
        return self.entries > 0

    @property
    def entries(self) -> int:
        """Words in the bus's list: a bias for each unit, unless the core has other use for it."""
        return self.units

    @property
    @abstractmethod
    def grid(self) -> tuple[int, int]:
        """On the bus the weights or patterns are so many rows of so many words."""

    @property
    @abstractmethod
    def layout(self) -> int:
        """A digest of all that gives a load image its meaning."""

    @property
    def rebuild_clocks(self) -> int:
        """How long it takes no probe after a write to its network."""
        return 0

    @property
    def bulk(self) -> int:
        """The units of a binary core that is as slow to simulate."""
        return self.units

    @property
    def mask_beats(self) -> int:
        """Stream words in a mask of units to hold; 0 if it holds none."""
        return -(-self.units // WORD)

    @property
    def registers(self) -> tuple[Register, ...]:
        """In the order of their addresses."""
        return REGISTERS

    @property
    def shape(self) -> int:
        """What the register of that name reads as."""
        return SHAPE.word(
            units=self.units, bits=self.bits, bias_bits=self.bias_bits, learn=self.learn
        )

    @property
    def grid_address(self) -> data.StructLayout:
        """Where a word of the grid lies within its region."""
        rows, words = self.grid
        return data.StructLayout({"word": range(words), "row": range(rows)})

    @property
    def address(self) -> data.StructLayout:
        """The bus's address, in words."""
        offset = max(self.grid_address.size, ceil_log2(self.entries), 6)
        return data.StructLayout({"offset": offset, "region": Region})

    @property
    def address_width(self) -> int:
        """The width of the bus's address, in bytes."""
        return self.address.size + 2

    @property
    def row_stride(self) -> int:
        """Bytes from one row of the grid to the next."""
        return 4 << self.grid_address["row"].offset

    def base(self, region: Region) -> int:
        """A region's first address, in bytes."""
        return 4 * region << self.address["region"].offset

    @property
    def image_addresses(self) -> Integers:
        """Where each word of a load image goes, in bytes: the list, and then the grid."""
        rows, words = self.grid
        starts = self.base(Region.GRID) + self.row_stride * np.arange(rows)[:, None]
        entries = self.base(Region.LIST) + 4 * np.arange(self.entries)
        return np.append(entries, starts + 4 * np.arange(words))


def check_lanes(lanes: int | None) -> None:
    if lanes is not None and (not isinstance(lanes, int | np.integer) or lanes < 1):
        raise InputError(f"The lanes are a whole number from 1 up, not {lanes!r}")
