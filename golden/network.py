"""The networks that every back end runs."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden import archive
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, check_bits, largest
from hopfab.golden.limits import MAX_BIAS, MAX_UNITS
from hopfab.golden.patterns import Patterns, States


@dataclass(frozen=True, eq=False, repr=False)
class BinaryNetwork:
    """Threshold units with states ±1, and the integers that the hardware holds.

    Make one with `of`, which checks and freezes what it is given.

    Attributes:
        weights: Row ``i`` feeds unit ``i``.
        bias: Added to each unit's field.
        bits: The width of a weight; weights lie within ±(2^(bits-1) - 1).
        patterns: The memories that it was given, one a row. There may be none.
        names: One for each pattern.
        shape: Height and width, if its states are pictures.
        rule: What made the weights.
    """

    kind: ClassVar[str] = "binary"

    weights: NDArray[np.int16]
    bias: Integers
    bits: int
    patterns: States
    names: tuple[str, ...]
    shape: tuple[int, int] | None
    rule: str

    @classmethod
    def of(
        cls,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        bits: int,
        patterns: Patterns | None = None,
        rule: str = "imported",
    ) -> Self:
        """A network with exactly these whole numbers."""
        check_bits(bits)
        weights = np.asarray(weights)
        bias = np.zeros(weights.shape[:1]) if bias is None else np.asarray(bias)
        check_shapes(weights, bias)
        units = len(weights)
        _check_whole(weights, largest(bits), f"At {bits} bits the weights")
        _check_whole(bias, MAX_BIAS, "The biases")

        if patterns is None:
            patterns = Patterns(np.empty((0, units), np.int8))
        if patterns.values.shape[1:] != (units,) or not np.isin(patterns.values, (-1, 1)).all():
            raise InputError(f"Each pattern must be {units} values of ±1")
        if len(patterns.names) not in (0, len(patterns)):
            raise InputError(f"{len(patterns)} patterns cannot have {len(patterns.names)} names")
        if patterns.shape and (min(patterns.shape) < 1 or np.prod(patterns.shape) != units):
            raise InputError(f"{units} units do not make a picture of shape {patterns.shape}")

        return cls(
            weights=_frozen(weights, np.int16),
            bias=_frozen(bias, np.int64),
            bits=int(bits),
            patterns=_frozen(patterns.values, np.int8),
            names=tuple(map(patterns.name, range(len(patterns)))),
            shape=patterns.shape,
            rule=rule,
        )

    def reweighted(self, weights: ArrayLike, bias: ArrayLike) -> Self:
        """This network with other numbers, of the same width, and all else as it is."""
        patterns = Patterns(self.patterns, self.names, self.shape)
        return self.of(weights, bias, bits=self.bits, patterns=patterns, rule=self.rule)

    def __repr__(self) -> str:
        return (
            f"<BinaryNetwork: {self.units} units, {self.bits} bits, "
            f"{len(self.patterns)} patterns, {self.rule}>"
        )

    @property
    def units(self) -> int:
        return len(self.weights)

    @cached_property
    def reach(self) -> Integers:
        """For each unit, the largest magnitude that its field can have."""
        return np.abs(self.weights).sum(axis=1, dtype=np.int64) + np.abs(self.bias)

    def fields(self, states: ArrayLike) -> Integers:
        """h = T x + I, for one state or for rows of them."""
        # BLAS has no integer product, and doubles are exact far beyond any field.
        return (np.asarray(states, np.float64) @ self.weights.T).astype(np.int64) + self.bias

    def energy(self, states: ArrayLike) -> NDArray[np.float64]:
        """E = -½ xᵀTx - Iᵀx, for one state or for rows of them."""
        return -0.5 * np.sum(np.asarray(states) * (self.fields(states) + self.bias), axis=-1)

    @cached_property
    def margins(self) -> Integers:
        """For each pattern, the least by which a unit's field agrees with it.

        Above zero the pattern is a strict fixed point. At zero it is held by a tie.
        """
        return (self.patterns * self.fields(self.patterns)).min(axis=1)

    @property
    def lost(self) -> tuple[str, ...]:
        """The names of the patterns that are not fixed points."""
        return tuple(self.names[row] for row in np.flatnonzero(self.margins < 0))

    def matches(self, states: States) -> list[str | None]:
        """For each state, the name of the first pattern that it equals, if any does."""
        named = zip(self.patterns[::-1], self.names[::-1], strict=True)
        names = {pattern.tobytes(): name for pattern, name in named}
        return [names.get(state.tobytes()) for state in np.asarray(states, np.int8)]

    def to_bytes(self) -> bytes:
        """The saved file's content, which depends on nothing but the network."""
        return archive.pack(
            {"weights": self.weights, "bias": self.bias, "patterns": self.patterns},
            {
                "kind": self.kind,
                "bits": self.bits,
                "rule": self.rule,
                "names": self.names,
                "shape": self.shape,
            },
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a ``.npz`` file. It replaces an earlier network there, and nothing else."""
        archive.write(Path(path), self.to_bytes())

    @classmethod
    def from_saved(cls, arrays: dict[str, NDArray[Any]], meta: dict[str, Any]) -> Self:
        shape = meta["shape"] and (int(meta["shape"][0]), int(meta["shape"][1]))
        return cls.of(
            arrays["weights"],
            arrays["bias"],
            bits=meta["bits"],
            patterns=Patterns(arrays["patterns"], tuple(map(str, meta["names"])), shape),
            rule=str(meta["rule"]),
        )


Network: TypeAlias = BinaryNetwork

_KINDS = {BinaryNetwork.kind: BinaryNetwork}


def load(path: str | os.PathLike[str]) -> Network:
    """Opens a saved network."""
    arrays, meta = archive.read(Path(path))
    if meta["kind"] not in _KINDS:
        raise InputError(f"{path}: this hopfab knows no network of kind {meta['kind']!r}")
    try:
        return _KINDS[meta["kind"]].from_saved(arrays, meta)
    except KeyError as error:
        raise InputError(f"{path}: the network is damaged: {error} is missing") from error
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"{path}: the network is damaged: {error}") from error


def check_units(units: int) -> None:
    """Refuses a size of network that hopfab does not build."""
    if not 2 <= units <= MAX_UNITS:
        raise InputError(f"A network has from 2 to {MAX_UNITS:,} units, not {units:,}")


def check_shapes(weights: NDArray[Any], bias: NDArray[Any]) -> None:
    """Refuses weights that are not square, or a bias that is not one value a unit."""
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        shape = " x ".join(map(str, weights.shape))
        raise InputError(f"The weights must be a square matrix, not {shape or 'one number'}")
    check_units(len(weights))
    if bias.shape != (len(weights),):
        raise InputError(f"The bias must be {len(weights)} values in a row, not {bias.size}")


def _check_whole(values: NDArray[Any], bound: int, what: str) -> None:
    if values.dtype.kind not in "biuf":
        raise InputError(f"{what} must be numbers, not {values.dtype}")
    good = (values >= -bound) & (values <= bound)
    if values.dtype.kind == "f":
        good &= values == np.rint(values)
    if not good.all():
        place = np.argwhere(~good)[0].tolist()
        raise InputError(
            f"{what} must be whole numbers within ±{bound}, but {place} is {values[*place]}"
        )


def _frozen(values: NDArray[Any], dtype: type[np.integer]) -> NDArray[Any]:
    copy = np.array(values, dtype, order="C")
    copy.flags.writeable = False
    return copy
