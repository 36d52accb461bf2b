"""A lot: as many circuits as are wanted, from one design and with the same imperfections."""

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.circuit import ImperfectCrossbar
from hopfab.analog.imperfections.holding import Holding, holding
from hopfab.analog.imperfections.kinds import ORDER, Imperfection
from hopfab.analog.imperfections.parts import Parts
from hopfab.golden.errors import InputError
from hopfab.golden.progress import progress

_Spread: TypeAlias = Callable[..., Iterable[Holding]]


@dataclass(frozen=True, eq=False)
class Lot:
    """Each sample, and each imperfection in it, has random numbers of its own.

    So sample 7 is the same in a lot of any size, and its resistors are the same with and without
    an offset.
    """

    design: Crossbar
    patterns: NDArray[Any]
    imperfections: tuple[Imperfection, ...]
    seed: int = 0

    def __post_init__(self) -> None:
        kinds = list(map(type, self.imperfections))
        if len(set(kinds).intersection(ORDER)) != len(kinds):
            names = ", ".join(kind.__name__ for kind in ORDER)
            raise InputError(f"The imperfections are at most one each of {names}")

    def __str__(self) -> str:
        return ", ".join(map(str, self.imperfections)) or "perfect parts"

    def having(self, imperfection: Imperfection) -> Self:
        """The lot with this imperfection, in place of any other of its kind."""
        others = (other for other in self.imperfections if type(other) is not type(imperfection))
        return replace(self, imperfections=(imperfection, *others))

    def circuit(self, sample: int) -> ImperfectCrossbar:
        parts = Parts.of(self.design)
        for stream, flaw in sorted((ORDER.index(type(flaw)), flaw) for flaw in self.imperfections):
            parts = flaw(parts, np.random.default_rng([self.seed, sample, stream]))
        return ImperfectCrossbar.built(self.design, parts)

    def holdings(self, samples: int, spread: _Spread = operator.call) -> Iterator[Holding]:
        """``spread(function, samples)`` may make the call in parts, and elsewhere."""
        yield from progress(spread(self._holdings, range(samples)), str(self), samples)

    def _holdings(self, samples: range) -> Iterator[Holding]:
        return (holding(self.design, self.circuit(sample), self.patterns) for sample in samples)

    def meets(self, wanted: float, samples: int, spread: _Spread = operator.call) -> bool:
        """Whether that share of the samples hold every pattern. It stops once it knows."""
        lost = 0
        for seen, found in enumerate(self.holdings(samples, spread), 1):
            lost += not found.held
            if (samples - lost) / samples < wanted or (seen - lost) / samples >= wanted:
                break
        return (samples - lost) / samples >= wanted

    def largest(
        self,
        kind: Callable[[float], Imperfection],
        sizes: Sequence[float],
        wanted: float,
        samples: int,
        spread: _Spread = operator.call,
    ) -> float | None:
        """The last of the rising ``sizes`` of one imperfection that `meets` a yield, if any."""
        passing = bisect_left(
            sizes, True, key=lambda size: not self.having(kind(size)).meets(wanted, samples, spread)
        )
        return sizes[passing - 1] if passing else None
