"""What networks of every kind have."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_UNITS
from hopfab.golden.network import archive
from hopfab.golden.patterns import Patterns, States

Array = NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseNetwork:
    """Make one with its class's ``of``, which checks and freezes what it is given.

    Attributes:
        patterns: The memories that it was given, one a row. There may be none.
        names: One for each pattern.
        shape: Height and width, if its states are pictures.
        rule: What made it.
    """

    kind: ClassVar[str]

    patterns: Array
    names: tuple[str, ...]
    shape: tuple[int, int] | None
    rule: str

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}, {len(self.patterns)} patterns>"

    @property
    def units(self) -> int:
        return int(self.patterns.shape[1])

    @property
    def stored(self) -> Patterns:
        """The patterns, with their names and shape."""
        return Patterns(self.patterns, self.names, self.shape)

    @property
    def holds(self) -> NDArray[np.bool_]:
        """For each pattern, whether recall stays in it."""
        raise NotImplementedError

    @property
    def lost(self) -> tuple[str, ...]:
        """The names of the patterns that it does not hold."""
        return tuple(self.names[row] for row in np.flatnonzero(~self.holds))

    def check_probes(self, probes: Array) -> None:
        """Refuses anything but rows of one value a unit."""
        if probes.shape[1:] != (self.units,):
            raise InputError(f"A probe has {self.units} values, not the shape {probes.shape[1:]}")

    def to_saved(self) -> dict[str, Any]:
        """A file's arrays and ``meta``, as `from_saved` takes them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def to_bytes(self) -> bytes:
        """The saved file's content, which depends on nothing but the network."""
        values = self.to_saved()
        arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        meta = {name: value for name, value in values.items() if name not in arrays}
        return archive.pack(arrays, {"kind": self.kind} | meta)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a ``.npz`` file. It replaces an earlier network there, and nothing else."""
        archive.write(Path(path), self.to_bytes())

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        """The network of a file's arrays and ``meta``, checked as any other."""
        values = {field.name: saved[field.name] for field in fields(cls)}
        names, shape = tuple(map(str, values.pop("names"))), values.pop("shape")
        shape = shape and (int(shape[0]), int(shape[1]))
        values |= {
            "patterns": Patterns(values["patterns"], names, shape),
            "rule": str(saved["rule"]),
        }
        return cls.of(**values)

    @classmethod
    def of(cls, *args: Any, **kwargs: Any) -> Self:
        raise NotImplementedError


class TwoStateNetwork(BaseNetwork):
    """One whose units are +1 or -1, and move in steps."""

    def matches(self, states: States) -> list[str | None]:
        """For each state, the name of the first pattern that it equals, if any does."""
        named = zip(self.patterns[::-1], self.names[::-1], strict=True)
        names = {pattern.tobytes(): name for pattern, name in named}
        return [names.get(state.tobytes()) for state in np.asarray(states, np.int8)]


def described(patterns: Patterns | None, units: int, dtype: type[np.number[Any]]) -> dict[str, Any]:
    """A network's ``patterns``, ``names`` and ``shape``, if these fit it."""
    if patterns is None:
        patterns = Patterns(np.empty((0, units), dtype))
    if patterns.values.shape[1:] != (units,):
        raise InputError(f"Each pattern must have {units} values, one for each unit")
    if len(patterns.names) not in (0, len(patterns)):
        raise InputError(f"{len(patterns)} patterns cannot have {len(patterns.names)} names")
    if patterns.shape and (min(patterns.shape) < 1 or np.prod(patterns.shape) != units):
        raise InputError(f"{units} units do not make a picture of shape {patterns.shape}")
    names = tuple(map(patterns.name, range(len(patterns))))
    return {"patterns": frozen(patterns.values, dtype), "names": names, "shape": patterns.shape}


def check_units(units: int) -> None:
    """Refuses a size of network that hopfab does not build."""
    if not 2 <= units <= MAX_UNITS:
        raise InputError(f"A network has from 2 to {MAX_UNITS:,} units, not {units:,}")


def check_shapes(weights: Array, bias: Array) -> None:
    """Refuses weights that are not square, or a bias that is not one value a unit."""
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1]:
        shape = " x ".join(map(str, weights.shape))
        raise InputError(f"The weights must be a square matrix, not {shape or 'one number'}")
    check_units(len(weights))
    if bias.shape != (len(weights),):
        raise InputError(f"The bias must be {len(weights)} values in a row, not {bias.size}")
    for values, what in (weights, "weights"), (bias, "biases"):
        if values.dtype.kind not in "biuf":
            raise InputError(f"The {what} must be numbers, not {values.dtype}")


def check_signs(patterns: Patterns) -> None:
    values = patterns.values
    check_each(values, (values == 1) | (values == -1), "Patterns must be ±1")


def check_each(values: Array, good: NDArray[np.bool_], demand: str) -> None:
    """Names the first of ``values`` that is not ``good``."""
    if not good.all():
        place = np.argwhere(~good)[0].tolist()
        raise InputError(f"{demand}, but {place} is {values[*place]}")


def check_whole(values: Array, bound: int, what: str) -> None:
    good = (values >= -bound) & (values <= bound)
    if values.dtype.kind == "f":
        good &= values == np.rint(values)
    check_each(values, good, f"{what} must be whole numbers within ±{bound}")


def frozen(values: Array, dtype: type[np.number[Any]]) -> Array:
    copy = np.array(values, dtype, order="C")
    copy.flags.writeable = False
    return copy
