"""How a recall is run."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, Self, get_args

from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.limits import MAX_STEPS

Update = Literal["async", "sync"]

SEEDS = 2**32
"""Those of a stochastic core, which moves on to the next with each probe."""

_SPACING = 0x9E3779B9  # odd, so that it has an inverse; and it keeps the runs of small seeds apart


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The order in which threshold units are updated, and the longest that a recall may take.

    The ``limit`` counts steps for threshold units, and time constants for graded ones. Only
    stochastic units use the ``seed``; they are always swept, and always up to the limit.
    """

    update: Update = "async"
    limit: int = 256
    seed: int = 0

    def __post_init__(self) -> None:
        if self.update not in get_args(Update):
            raise InputError(f"The update is 'async' or 'sync', not {self.update!r}")
        if not isinstance(self.limit, Integral) or not 1 <= self.limit <= MAX_STEPS:
            raise InputError(f"The limit is from 1 to {MAX_STEPS}, not {self.limit!r}")
        check_seed(self.seed)

    @property
    def first_seed(self) -> int:
        """The core's own seed for the first probe."""
        return int(self.seed) * _SPACING % SEEDS

    def after(self, probes: int) -> Self:
        """The schedule that goes on where this one stands after so many probes."""
        return replace(self, seed=(int(self.seed) + int(probes) * pow(_SPACING, -1, SEEDS)) % SEEDS)
