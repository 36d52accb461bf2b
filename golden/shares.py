"""A share that was measured on independent trials, and how well it is known."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_Z = 1.959964  # for 95% confidence


@dataclass(frozen=True)
class Share:
    """``count`` successes in ``trials``."""

    count: int
    trials: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self:
        results = list(outcomes)
        return cls(sum(results), len(results))

    @property
    def value(self) -> float:
        return self.count / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest when every trial succeeds, or none does."""
        return self._least(self.count), 1 - self._least(self.trials - self.count)

    def _least(self, count: int) -> float:
        half = _Z * math.sqrt(count * (1 - count / self.trials) + _Z**2 / 4)
        return (count + _Z**2 / 2 - half) / (self.trials + _Z**2) if count else 0.0

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.value:.1%} ({self.count} of {self.trials}; {low:.1%} to {high:.1%})"
