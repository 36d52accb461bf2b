"""Euler's method in whole numbers: the specification of the graded array.

    u ← u + k (T g(u) + I - u),    k = 2^-step_shift

Each name's ``fraction`` is its number of bits below the point. Nothing overflows: u moves toward a
field, and has room for the largest that any weights and bias of their widths can give.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers, Reals, largest
from hopfab.golden.outcome import Status

_BATCH_VALUES = 2**15  # of one array, so that all of them stay in the processor's cache

Whole = TypeVar("Whole", int, Integers)


def lowered(values: Whole, bits: int) -> Whole:
    """Without their last ``bits`` bits; or if that is negative, with so many more."""
    return values >> bits if bits >= 0 else values << -bits


@dataclass(frozen=True, kw_only=True)
class Formats:
    """The widths and scales of one array.

    Attributes:
        output_fraction: Of v, which has a sign bit besides.
        weight_bits, weight_fraction: Of T.
        bias_bits, bias_fraction: Of I, and of the potentials from which a recall starts.
        step_shift: k is 2^-this. u has this many more fraction bits than I, so that no step which
            matters rounds to nothing.
        rest_shift: A unit is at rest while T v + I - u is within 2^this of u's last place.
        segment_shifts: g is a straight line over each 2^this of u's last place. There is a table
            for each of these, and the first that reaches as far as u is used.
        blend_bits: The bits of u that say how far along its segment it is.
        unread_bits: The top bits of v that no unit which feeds another needs.
        unseen_bits: The last bits of u, which g goes without; its segments count from there.
    """

    output_fraction: int
    weight_bits: int
    weight_fraction: int
    bias_bits: int
    bias_fraction: int
    step_shift: int
    rest_shift: int
    segment_shifts: tuple[int, ...]
    blend_bits: int
    # The repr goes into a layout's digest, and these do not change what a load image means.
    unread_bits: int = field(default=0, repr=False)
    unseen_bits: int = field(default=0, repr=False)

    @property
    def potential_fraction(self) -> int:
        return self.bias_fraction + self.step_shift

    @property
    def field_shift(self) -> int:
        """The bits that are dropped from T v to give it u's last place."""
        return self.weight_fraction + self.output_fraction - self.potential_fraction

    @property
    def half_step(self) -> int:
        """What is added so that a step is rounded to the nearest."""
        return 1 << self.step_shift >> 1

    def most_sum(self, terms: int) -> int:
        """The largest magnitude of T v over so many columns."""
        return terms * largest(self.weight_bits) << self.output_fraction - self.unread_bits

    def most_field(self, terms: int) -> int:
        """The same, once it has u's last place."""
        return lowered(self.most_sum(terms), self.field_shift) + 1

    def most_potential(self, terms: int) -> int:
        return self.most_field(terms) + (largest(self.bias_bits) << self.step_shift)


@dataclass(frozen=True, eq=False)
class Run:
    """Where each probe ended, as whole numbers; how, as values of `Status`; and after how long."""

    outputs: Integers
    codes: NDArray[np.uint8]
    steps: Integers


@dataclass(frozen=True, eq=False, kw_only=True)
class FixedPoint:
    """All that a graded array holds.

    Attributes:
        formats: What its numbers mean.
        accuracy: What those were chosen for.
        weights: Row ``i`` feeds unit ``i``.
        bias: One for each unit.
        inputs: This many units come first, and always keep the values that a probe gives them.
        blocks: The others, as the number in each block that shares a g.
        curves: For each block and table, g at the ends of its segments; half lie below zero.
        starts: For each block, the potential for each value of an output's top bits, lowest first.
            Or if it is one row, a potential for each unit, whatever its output.
    """

    formats: Formats
    accuracy: float
    weights: Integers
    bias: Integers
    inputs: int
    blocks: tuple[int, ...]
    curves: Integers
    starts: Integers

    @property
    def units(self) -> int:
        return len(self.weights)

    @property
    def table_bits(self) -> int:
        """A table has 2^this segments."""
        return int(self.curves.shape[2]).bit_length() - 1

    @property
    def start_bits(self) -> int:
        """How many of an output's top bits choose its starting potential."""
        return int(self.starts.shape[1]).bit_length() - 1

    def encode(self, outputs: Reals) -> Integers:
        """Outputs as the array holds them."""
        most = largest(self.formats.output_fraction + 1)
        return np.rint(outputs * (most + 1)).clip(-most, most).astype(np.int64)

    def decode(self, outputs: Integers) -> Reals:
        return outputs / 2**self.formats.output_fraction

    def run(self, probes: Integers, limit: int, held: NDArray[np.bool_] | None = None) -> Run:
        """Steps each probe until every free unit is at rest, or for ``limit`` time constants."""
        free = np.ones(probes.shape, np.bool_) if held is None else ~held
        free[:, : self.inputs] = False
        result = Run(
            probes.copy(), np.empty(len(probes), np.uint8), np.empty(len(probes), np.int64)
        )
        batch = -(-_BATCH_VALUES // self.units)
        for first in range(0, len(probes), batch):
            rows = np.arange(first, min(first + batch, len(probes)))
            self._settle(result, rows, free[rows], limit << self.formats.step_shift)
        return result

    def _settle(self, result: Run, rows: Integers, free: NDArray[np.bool_], most: int) -> None:
        formats, outputs = self.formats, result.outputs[rows]
        potentials = self._start(outputs) << formats.step_shift
        drive = (self.bias << formats.step_shift) + formats.half_step

        for step in range(1, most + 1):
            errors = self.fields(outputs) + drive - potentials
            potentials += errors >> formats.step_shift
            outputs = np.where(free, self.curve(potentials), outputs)
            moving = (free & (errors >> formats.rest_shift != errors >> 63)).any(axis=1)
            if step < most and moving.all():
                continue
            result.outputs[rows], result.steps[rows] = outputs, step
            result.codes[rows] = np.where(moving, Status.LIMIT, Status.SETTLED)
            rows, free, outputs, potentials = (a[moving] for a in (rows, free, outputs, potentials))
            if not len(rows):
                return

    def _start(self, outputs: Integers) -> Integers:
        if self.starts.ndim == 1:
            return np.broadcast_to(self.starts, outputs.shape)
        coarse = outputs >> self.formats.output_fraction + 1 - self.start_bits
        return np.asarray(self.starts[self._block, coarse + 2 ** (self.start_bits - 1)])

    def curve(self, potentials: Integers) -> Integers:
        """g: a line through each segment, and saturated beyond the first and the last."""
        blend, (_, tables, knots) = self.formats.blend_bits, self.curves.shape
        edge = 1 << self.table_bits + blend - 1
        shifts, potentials = self.formats.segment_shifts, potentials >> self.formats.unseen_bits
        *finer, coarsest = (lowered(potentials, shift - blend) for shift in shifts)
        place, table = coarsest.clip(-edge, edge - 1), np.asarray(tables - 1)
        for index, scaled in reversed(list(enumerate(finer))):
            within = (scaled >= -edge) & (scaled < edge)
            place, table = np.where(within, scaled, place), np.where(within, index, table)
        segment = (place + edge >> blend) + (self._block * tables + table) * knots
        low, high = self.curves.take(segment), self.curves.take(segment + 1)
        return low + ((high - low) * (place & 2**blend - 1) >> blend)

    def fields(self, outputs: Integers) -> Integers:
        """T v, with u's last place."""
        sums: Integers = (outputs.astype(self._columns.dtype) @ self._columns).astype(np.int64)
        return lowered(sums, self.formats.field_shift)

    @cached_property
    def _columns(self) -> NDArray[Any]:
        """BLAS has no integer product, but doubles are exact for all except the widest formats."""
        exact = self.formats.most_sum(self.units) < 2**53
        return self.weights.T.astype(np.float64 if exact else np.int64)

    @cached_property
    def _block(self) -> Integers:
        """For each unit, its block. Inputs use no curve, and count with the first."""
        return np.repeat([0, *range(len(self.blocks))], [self.inputs, *self.blocks])
