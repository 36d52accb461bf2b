"""A network of stochastic units, with the temperatures that it passes through."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError
from hopfab.golden.network.base import Array, check_each, frozen
from hopfab.golden.network.binary import BinaryNetwork
from hopfab.golden.network.posed import PosedNetwork
from hopfab.golden.patterns import Patterns

if TYPE_CHECKING:
    from hopfab.golden.ising.energy import Ising
    from hopfab.golden.ising.problems import Problem

STAGES = 16
FRACTION_BITS = 10
"""Of a temperature, as hardware holds it."""
HOTTEST = 2**32 - 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StochasticNetwork(PosedNetwork, BinaryNetwork):
    """A unit becomes +1 with probability 1 / (1 + exp(-2h/τ)), whatever it was.

    `hopfab.golden.stochastic` has the order of events.

    Attributes:
        schedule: τ in each of `STAGES` equal parts of a run, in 1024ths of a whole weight.
        best: Whether a run ends with the lowest state that it has met, and not the last.
        scale: The weights and bias are the problem's, times this.
        offset: The constant in the problem's energy.
    """

    kind: ClassVar[str] = "stochastic"

    schedule: Array
    best: bool
    scale: float
    offset: float

    @classmethod
    def of(
        cls,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        bits: int,
        patterns: Patterns | None = None,
        rule: str = "problem",
        schedule: ArrayLike = (0,) * STAGES,
        best: bool = True,
        scale: float = 1.0,
        offset: float = 0.0,
        problem: "Problem | None" = None,
    ) -> Self:
        """A network with exactly these whole numbers."""
        plain = BinaryNetwork.of(weights, bias, bits=bits, patterns=patterns, rule=rule)
        words = np.asarray(schedule)
        if words.shape != (STAGES,) or words.dtype.kind not in "iu":
            raise InputError(f"A schedule is {STAGES} whole numbers in a row")
        check_each(words, (words >= 0) & (words <= HOTTEST), f"A schedule has 0 to {HOTTEST}")
        if not (0 < scale < math.inf and math.isfinite(offset)):
            raise InputError(f"The scale {scale} and offset {offset} are of no problem")
        return cls(
            **vars(plain),
            schedule=frozen(words, np.int64),
            best=bool(best),
            scale=float(scale),
            offset=float(offset),
            problem=problem,
        )

    @classmethod
    def heated(cls, network: BinaryNetwork, temperature: float) -> Self:
        """``network`` at one temperature, in the units of its weights. A run ends where it is."""
        most = HOTTEST >> FRACTION_BITS
        if not (isinstance(temperature, Real) and 0 <= temperature <= most):
            raise InputError(f"--temperature is from 0 to {most:,}, not {temperature!r}")
        return cls.of(
            network.weights,
            network.bias,
            bits=network.bits,
            patterns=network.stored,
            rule=network.rule,
            schedule=np.full(STAGES, round(temperature * 2**FRACTION_BITS)),
            best=False,
        )

    def reweighted(self, weights: ArrayLike, bias: ArrayLike) -> Self:
        """With other weights, it no longer stands for its problem."""
        return self._with(weights=weights, bias=bias, problem=None)

    def rescheduled(self, schedule: ArrayLike, *, best: bool) -> Self:
        """This network with another schedule, and all else as it is."""
        return self._with(schedule=schedule, best=best)

    def _with(self, **changes: object) -> Self:
        return self.from_saved(self.to_saved() | changes)

    @cached_property
    def plain(self) -> BinaryNetwork:
        """The same weights and bias, for threshold units."""
        return BinaryNetwork.of(
            self.weights, self.bias, bits=self.bits, patterns=self.stored, rule=self.rule
        )

    @cached_property
    def ising(self) -> "Ising":
        """The problem as it was rounded, in its own units."""
        from scipy import sparse

        from hopfab.golden.ising.energy import Ising

        weights = sparse.csr_array(self.weights / self.scale)
        return Ising(weights, self.bias / self.scale, self.offset)
