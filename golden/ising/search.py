"""What a search for a low energy may spend, and what it finds, on any back end."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.fixed import Reals
from hopfab.golden.patterns import States


@dataclass(frozen=True, kw_only=True)
class Budget:
    """A search ends at the first of these that is reached. With none, its back end chooses.

    Attributes:
        seconds: Of wall-clock time.
        sweeps: Visits to every unit, by each replica.
        runs: On hardware, the anneals that are made one after another.
        target: An energy that is low enough.
        seed: With the same ``sweeps`` or ``runs``, it gives the same answer.
    """

    seconds: float | None = None
    sweeps: int | None = None
    runs: int | None = None
    target: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_seed(self.seed)
        seconds, target = self.seconds, self.target
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
            raise InputError(f"--seconds is a time above 0, not {seconds!r}")
        for flag, count in ("--sweeps", self.sweeps), ("--runs", self.runs):
            if count is not None and not (isinstance(count, Integral) and count >= 1):
                raise InputError(f"{flag} is a whole number from 1 up, not {count!r}")
        if target is not None and not (isinstance(target, Real) and math.isfinite(target)):
            raise InputError(f"--target is a number, not {target!r}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Found:
    """The best of a search.

    Attributes:
        state: In ±1.
        energy: Its energy in the problem as it was given, whatever the hardware rounded.
        repeat: The budget that finds the same again, and depends on no clock.
        seconds: How long the search took: on hardware, in simulated time.
        history: Rows of those seconds, and the least energy by then.
        interrupted: Whether Ctrl-C ended it.
    """

    state: States
    energy: float
    repeat: Budget
    seconds: float
    history: Reals
    interrupted: bool = False
