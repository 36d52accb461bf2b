"""Rows of unit values, with their names: patterns to store, or probes to recall from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


def random_states(rng: np.random.Generator, count: int, units: int) -> States:
    """States in which every unit is a fair coin."""
    return 2 * rng.integers(2, size=(count, units), dtype=np.int8) - np.int8(1)


def corrupt(rng: np.random.Generator, states: States, wrong: int | NDArray[np.integer]) -> States:
    """A copy with exactly ``wrong`` units inverted in each row; ``wrong`` may differ by row."""
    inverted = np.arange(states.shape[1]) < np.broadcast_to(wrong, len(states))[:, None]
    return np.where(rng.permuted(inverted, axis=1), -states, states)
