"""The parts of a layered network: its layers, and the scaling of its inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals, largest, width
from hopfab.golden.limits import MAX_BIAS, MAX_BITS
from hopfab.golden.network.base import Array, check_each, check_whole, frozen

Unit = Literal["logistic", "tanh", "threshold", "linear"]

ACTIVATIONS: dict[Unit, Callable[[Array], Array]] = {
    "logistic": lambda net: 0.5 + 0.5 * np.tanh(0.5 * net),  # which cannot overflow
    "tanh": np.tanh,
    "threshold": lambda net: (net >= 0).astype(net.dtype) * 2 - 1,
    "linear": lambda net: net,
}

MOST_SHIFT = 40


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """Units of one kind, whose net input is (weights · a + bias) / 2^shift.

    Attributes:
        weights: Whole numbers. Row ``i`` feeds the layer's unit ``i``.
        bias: A whole number for each unit.
        unit: ``logistic`` gives 0 to 1; ``tanh``, -1 to 1; ``threshold``, +1 from zero up and
            else -1; ``linear``, the net input itself.
        shift: The bits below the binary point of the weights and the bias.
        first: The network's unit that column 0 reads; the other columns read those after it.
    """

    weights: Integers
    bias: Integers
    unit: Unit
    shift: int
    first: int

    @classmethod
    def of(
        cls, weights: ArrayLike, bias: ArrayLike, unit: Unit, *, first: int = 0, shift: int = 0
    ) -> Self:
        """A layer with exactly these whole numbers."""
        weights, bias = np.asarray(weights), np.asarray(bias)
        if weights.ndim != 2 or not weights.size or bias.shape != weights.shape[:1]:
            raise InputError("A layer has a row of weights and a bias for each of its units")
        if unit not in ACTIVATIONS:
            raise InputError(f"A layer's unit is one of {', '.join(ACTIVATIONS)}, not {unit!r}")
        check_whole(weights, largest(MAX_BITS), "A layer's weights")
        check_whole(bias, MAX_BIAS, "The biases")
        return cls(
            weights=frozen(weights, np.int64),
            bias=frozen(bias, np.int64),
            unit=unit,
            shift=_within(shift, 0, MOST_SHIFT, "A layer's shift"),
            first=_within(first, 0, MAX_BIAS, "The first unit that a layer reads"),
        )

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def reads(self) -> slice:
        """The network's units that feed it."""
        return slice(self.first, self.first + self.weights.shape[1])

    @property
    def bits(self) -> int:
        """The width that its weights need."""
        return width(int(np.abs(self.weights).max()))

    def net(self, activations: Reals) -> Reals:
        """Its net input, from rows of all the network's units."""
        return np.asarray(
            (activations[..., self.reads] @ self.weights.T + self.bias) / 2**self.shift
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Scaling:
    """From a raw row to the whole numbers that hardware takes, its codes.

    Attributes:
        offset, gain: For each input, the code is (raw - offset) · gain, rounded.
        knee: For each input, zero; or where to `bend` raw - offset first, if it is skewed.
        low, high: Codes are cut to this range.
        shift: An input unit's value is its code / 2^shift.
    """

    offset: Reals
    gain: Reals
    knee: Reals
    low: int
    high: int
    shift: int

    @classmethod
    def of(
        cls,
        offset: ArrayLike,
        gain: ArrayLike,
        low: int,
        high: int,
        shift: int = 0,
        knee: ArrayLike | None = None,
    ) -> Self:
        knee = np.zeros(np.shape(offset)) if knee is None else knee
        offset, gain, knee = (frozen(np.asarray(each), np.float64) for each in (offset, gain, knee))
        if offset.ndim != 1 or not offset.size or not offset.shape == gain.shape == knee.shape:
            raise InputError("The scaling has an offset and a gain for each input")
        for values in offset, gain, knee:
            check_each(values, np.isfinite(values), "The scaling must be finite")
        most = largest(MAX_BITS)
        low = _within(low, -most - 1, most - 1, "The lowest code")
        high = _within(high, low + 1, most, "The highest code")
        shift = _within(shift, 0, MAX_BITS, "The inputs' shift")
        return cls(offset=offset, gain=gain, knee=knee, low=low, high=high, shift=shift)

    @classmethod
    def identity(cls, inputs: int, low: int, high: int) -> Self:
        """For raw values that are whole numbers from ``low`` to ``high`` already."""
        return cls.of(np.zeros(inputs), np.ones(inputs), low, high)

    def __len__(self) -> int:
        return len(self.offset)

    @property
    def signed(self) -> bool:
        return self.low < 0

    @property
    def bits(self) -> int:
        """The width of a code: in two's complement if it is `signed`."""
        return max(self.high, ~self.low, 0).bit_length() + self.signed

    @staticmethod
    def bend(distances: Reals, knee: Reals) -> Reals:
        """knee · asinh(distance / knee): straight near zero, and a logarithm beyond the knee."""
        if not knee.any():
            return distances
        return np.where(knee, knee * np.arcsinh(distances / np.where(knee, knee, 1)), distances)

    def unrounded(self, rows: ArrayLike) -> Reals:
        """The codes of raw rows, as reals."""
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = self.bend(np.asarray(rows, np.float64) - self.offset, self.knee) * self.gain
        return np.fmin(np.fmax(scaled, self.low, out=scaled), self.high, out=scaled)

    def encode(self, rows: ArrayLike) -> Integers:
        return np.rint(self.unrounded(rows)).astype(np.int64)

    def decode(self, codes: ArrayLike) -> Reals:
        """Raw rows that have these codes. An input with no gain has the code 0 whatever it is."""
        bent = np.asarray(codes) / np.where(self.gain, self.gain, np.inf)
        straight = self.knee * np.sinh(bent / np.where(self.knee, self.knee, np.inf))
        return self.offset + np.where(self.knee, straight, bent)

    def random_rows(self, count: int, rng: np.random.Generator) -> Reals:
        """Raw rows whose codes are uniform."""
        return self.decode(rng.integers(self.low, self.high + 1, (count, len(self))))


def _within(value: int, least: int, most: int, what: str) -> int:
    if not isinstance(value, Integral) or not least <= value <= most:
        raise InputError(f"{what} is a whole number from {least} to {most}, not {value!r}")
    return int(value)
