"""How a recall is run."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_STEPS

Update = Literal["async", "sync"]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The order in which threshold units are updated, and the longest that a recall may take.

    The ``limit`` counts steps for threshold units, and time constants for graded ones.
    """

    update: Update = "async"
    limit: int = 256

    def __post_init__(self) -> None:
        if self.update not in get_args(Update):
            raise InputError(f"The update is 'async' or 'sync', not {self.update!r}")
        if not isinstance(self.limit, Integral) or not 1 <= self.limit <= MAX_STEPS:
            raise InputError(f"The limit is from 1 to {MAX_STEPS}, not {self.limit!r}")
