"""Rows of unit values, with their names: patterns to store, or probes to recall from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError

States = NDArray[np.int8]
"""One row for each state, one column for each unit: +1 or -1."""

UNKNOWN = 0
"""Stands in a probe for a unit whose value is not given."""


@dataclass(frozen=True, eq=False)
class Patterns:
    """States as they were read.

    Attributes:
        values: One row each, in ±1, where a probe may also hold ``UNKNOWN``. Or for graded units,
            reals, where a probe may also hold NaN.
        names: One for each row, or none at all if the rows have only their numbers.
        shape: Height and width, if each row is a picture.
    """

    values: NDArray[Any]
    names: tuple[str, ...] = ()
    shape: tuple[int, int] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def name(self, row: int) -> str:
        """What to call a row: its name, or else its number, counted from 0."""
        return self.names[row] if self.names else str(row)

    def followed_by(self, more: "Patterns") -> "Patterns":
        """A network's patterns and new ones. Those without a name go on with the count."""
        units, size = self.values.shape[1], more.values.shape[1]
        if size != units:
            raise InputError(
                f"The new patterns have {size:,} values, and the network {units:,} units"
            )
        if self.shape and more.shape and self.shape != more.shape:
            new, old = ("{1}×{0}".format(*shape) for shape in (more.shape, self.shape))
            raise InputError(f"The new pictures have {new} pixels, and the network's {old}")
        numbers = map(str, range(len(self), len(self) + len(more)))
        names = distinct([*map(self.name, range(len(self))), *(more.names or numbers)])
        return Patterns(np.vstack([self.values, more.values]), names, self.shape or more.shape)


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Numbers the repeats: ``A``, ``A (2)``."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for given in names:
        name = given
        while name in taken:
            repeats[given] += 1
            name = f"{given} ({repeats[given] + 1})"
        taken[name] = None
    return tuple(taken)


def random_states(rng: np.random.Generator, count: int, units: int) -> States:
    """States in which every unit is a fair coin."""
    return 2 * rng.integers(2, size=(count, units), dtype=np.int8) - np.int8(1)


def corrupt(rng: np.random.Generator, states: States, wrong: int | NDArray[np.integer]) -> States:
    """A copy with exactly ``wrong`` units inverted in each row; ``wrong`` may differ by row."""
    inverted = np.arange(states.shape[1]) < np.broadcast_to(wrong, len(states))[:, None]
    return np.where(rng.permuted(inverted, axis=1), -states, states)
