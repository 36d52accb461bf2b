"""Every size in a graded core, and the order in which it goes through the weights."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import width
from hopfab.golden.graded.fixed_point import FixedPoint, Formats
from hopfab.hdl.axi import WORD
from hopfab.hdl.plan import Plan, check_lanes

DEFAULT_LANES = 64
"""Multipliers, which most mid-sized FPGAs have enough of."""

STEP_LATENCY = 12
"""Clocks, beyond one for each unit, that a step of a dense network takes in one pass."""


@dataclass(frozen=True, kw_only=True)
class GradedPlan(Plan):
    """The shape of a graded core.

    Its units, after the inputs, are taken ``lanes`` at a time. Each such *pass* goes through the
    columns in which it has a weight, one a clock, and no others are stored.

    Attributes:
        formats: What its numbers mean.
        inputs: The units that always keep their values.
        lanes: The multipliers.
        columns: For each pass, those that it uses.
        segments, starts: The entries in its tables of g, and of g's inverse.
        curves: A digest of those tables, which cannot be loaded.
    """

    formats: Formats
    inputs: int
    columns: tuple[tuple[int, ...], ...]
    segments: int
    starts: int
    curves: int

    @classmethod
    def of(cls, array: FixedPoint, *, lanes: int | None = None, **others: Any) -> Self:
        """``lanes`` is at most that many, and fewer if that takes no more passes."""
        check_lanes(lanes)
        free = array.units - array.inputs
        passes = -(-free // int(lanes or DEFAULT_LANES))
        lanes = -(-free // passes)
        used = (
            np.flatnonzero(array.weights[first : first + lanes].any(axis=0)).tolist()
            for first in range(array.inputs, array.units, lanes)
        )
        return cls(
            units=array.units,
            bits=array.formats.weight_bits,
            bias_bits=array.formats.bias_bits,
            formats=array.formats,
            inputs=array.inputs,
            lanes=lanes,
            # A pass without weights still has biases, and needs a clock to send its units on.
            columns=tuple(tuple(columns or [0]) for columns in used),
            segments=array.curves[..., 1:].size,
            starts=array.starts.size,
            curves=zlib.crc32(np.append(array.blocks, array.curves).astype("<i8").tobytes()),
            **others,
        )

    def __str__(self) -> str:
        return (
            f"{self.units} graded units, {self.bits}-bit weights, {self.output_bits}-bit outputs, "
            f"k = 1/{2**self.formats.step_shift}, {self.lanes} lanes"
        )

    @property
    def beats(self) -> int:
        return self.units

    @property
    def output_bits(self) -> int:
        return self.formats.output_fraction + 1

    @property
    def beat_shift(self) -> int:
        """The bits of a beat that lie below an output."""
        return WORD - self.output_bits

    @property
    def factor_bits(self) -> int:
        """Of an output that a weight multiplies."""
        return self.output_bits - self.formats.unread_bits

    @property
    def sum_bits(self) -> int:
        return width(self.formats.most_sum(self._terms))

    @property
    def field_bits(self) -> int:
        """Of a sum, once it has the potential's last place."""
        return width(self.formats.most_field(self._terms))

    @property
    def potential_bits(self) -> int:
        return width(self.formats.most_potential(self._terms))

    @property
    def rows(self) -> int:
        """Of the memory of weights: one for each column of each pass."""
        return sum(map(len, self.columns))

    @property
    def stored(self) -> NDArray[np.bool_]:
        """Which weights have a place in that memory."""
        stored = np.zeros((self.units, self.units), np.bool_)
        for first, used in zip(
            range(self.inputs, self.units, self.lanes), self.columns, strict=True
        ):
            stored[first : first + self.lanes, used] = True
        return stored

    @property
    def grid(self) -> tuple[int, int]:
        return self.rows, self.lanes

    @property
    def step_clocks(self) -> int:
        """At most; a step may overlap the one before."""
        return sum(max(len(columns), self.lanes) for columns in self.columns) + STEP_LATENCY

    @cached_property
    def layout(self) -> int:
        return zlib.crc32(repr(self).encode())

    @property
    def _terms(self) -> int:
        return max(map(len, self.columns))
