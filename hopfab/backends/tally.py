"""The best of many anneals on hardware."""

import math
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.patterns import States

Validity = Callable[[States], bool]
Batches = Generator[list[tuple[States, float]], None, None]
"""Of runs: where each ended, and how many simulated seconds into the search."""


@dataclass
class Tally:
    """Any valid state beats any other: leaving a city out may cost less than a long tour does.

    Attributes:
        target: An energy that is low enough, in a valid state.
        valid: Whether a state stands for a solution. Left out, all do.
    """

    ising: Ising
    target: float | None
    valid: Validity | None = None
    reached: bool = field(default=False, init=False)
    _runs: list[tuple[bool, float, float, States]] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self._runs)

    @property
    def seconds(self) -> float:
        """Simulated, up to the end of the last run."""
        return self._runs[-1][2]

    def add(self, state: States, seconds: float) -> None:
        """A run that ended in ``state``, so many simulated seconds into the search."""
        energy, valid = float(self.ising.energy(state)), self.valid is None or self.valid(state)
        self._runs.append((valid, energy, seconds, state))
        self.reached |= valid and energy <= (-math.inf if self.target is None else self.target)

    def follow(self, batches: Batches, seconds: float | None) -> bool:
        """Adds runs up to the target, or until time is up at the end of a batch.

        Returns whether Ctrl-C ended it, which keeps the runs so far if there are any.
        """
        deadline = time.monotonic() + (seconds or math.inf)
        try:
            with closing(batches):
                for batch in batches:
                    for run in batch:
                        self.add(*run)
                        if self.reached:
                            return False
                    if self and time.monotonic() >= deadline:
                        break
        except KeyboardInterrupt:
            if not self:
                raise
            return True
        return False

    def found(self, repeat: Budget, interrupted: bool) -> Found:
        """Its history starts with the first valid state, if there was one."""
        valid, energies, seconds, states = map(np.array, zip(*self._runs, strict=True))
        if valid.any():
            energies[~valid] = np.inf
        history = np.column_stack([seconds, np.minimum.accumulate(energies)])
        return Found(
            state=states[energies.argmin()],
            energy=float(energies.min()),
            repeat=repeat,
            seconds=self.seconds,
            history=history[valid.argmax() :],
            interrupted=interrupted,
        )
