"""What a recall gives, on any back end."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers
from hopfab.golden.network import Network


class Status(enum.IntEnum):
    """How a recall ended. The values up to 2 are the ones that the digital core sends."""

    SETTLED = 0
    """A step changed nothing; for a circuit, its voltages came to rest."""
    CYCLE = 1
    """A step ended as the step two before did; for graded units, they oscillate."""
    LIMIT = 2
    """Neither, in the steps or the time allowed."""
    FAILED = 4  # the core sends 3 for a probe that was cut short
    """The simulator did not converge, hung or crashed, so the probe has no result."""

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Recall:
    """The results of a batch of probes, one row or entry each.

    Attributes:
        network: What was run.
        states: Where each probe ended: in ±1, or the outputs of graded units.
        codes: How it ended, as values of `Status`.
        flips: How often a unit changed. A circuit has no such count.
        steps: Sweeps or synchronous updates, the last included. A circuit has none.
        cycles: On RTL, clocks from the probe's first beat to the result's last.
        failures: By row, why the simulator failed on a probe. Such a state is all zeros.
    """

    network: Network
    states: NDArray[Any]
    codes: NDArray[np.uint8]
    flips: Integers | None = None
    steps: Integers | None = None
    cycles: Integers | None = None
    failures: Mapping[int, str] = field(default_factory=dict, kw_only=True)

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def status(self) -> list[str]:
        """``settled``, ``cycle``, ``limit`` or ``failed``, for each probe."""
        words = {status.value: str(status) for status in Status}
        return [words[code] for code in self.codes.tolist()]

    @cached_property
    def matches(self) -> list[str | None]:
        """The name of the pattern in which each probe ended, or None."""
        names = self.network.matches(self.states)
        for row in self.failures:
            names[row] = None
        return names
