"""What problems of every kind have."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.ising.energy import Ising
from hopfab.golden.patterns import States

LARGEST = 1e100  # of a number in a problem, so that sums of squares stay finite


class Problem(ABC):
    """Something to make as low, or as high, as can be.

    Attributes:
        kind: Its name in ``--format`` and in JSON.
        measure: What its value is called.
        sign: The energy of a solution is this times its value.
    """

    kind: ClassVar[str]
    measure: ClassVar[str]
    sign: ClassVar[int] = 1

    @property
    @abstractmethod
    def units(self) -> int:
        """Those of its network."""

    @cached_property
    def ising(self) -> Ising:
        return self.encode()

    @property
    def temperatures(self) -> tuple[float, float] | None:
        """Hot and cold, if the problem knows better than its energy tells."""
        return None

    @abstractmethod
    def encode(self) -> Ising:
        """The energy whose lowest state is the best solution."""

    def decode(self, state: States) -> Integers | None:
        """The solution that a state stands for, if it stands for one."""
        return state.astype(np.int64)

    @abstractmethod
    def value(self, solution: Integers) -> float:
        """From the numbers that were given; an `int` if those that count are all whole."""


def total(terms: Reals) -> float:
    """The sum, rounded once at most."""
    exact = math.fsum(terms.tolist())
    return exact if (terms % 1).any() or abs(exact) > 2**53 else int(exact)


def check_numbers(values: Reals) -> None:
    if not (good := np.abs(values) <= LARGEST).all():
        raise InputError(f"{values[~good][0]} is not a number within ±{LARGEST:g}")
