"""The one form in which every problem reaches a solver."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfab.golden.fixed import Reals


@dataclass(frozen=True, eq=False)
class Ising:
    """E = -½ xᵀTx - Iᵀx + offset, to be made as low as can be over states x in ±1.

    Attributes:
        weights: T: sparse, symmetric, with no diagonal and no stored zero.
        bias: I.
        offset: What makes E the problem's own value, or minus that if it is to be raised.
    """

    weights: sparse.csr_array
    bias: Reals
    offset: float = 0.0

    @classmethod
    def of(
        cls,
        fields: ArrayLike,
        rows: ArrayLike,
        columns: ArrayLike,
        couplings: ArrayLike,
        offset: float = 0.0,
    ) -> Self:
        """E = Σ fields[i] x[i] + Σ couplings[k] x[rows[k]] x[columns[k]] + offset.

        Terms on the same pair add up, in either order. A unit with itself is a constant.
        """
        bias, values = -np.asarray(fields, np.float64), np.asarray(couplings, np.float64)
        ends = np.array([rows, columns], np.int32)
        own = ends[0] == ends[1]
        half = sparse.csr_array((-values[~own], tuple(ends[:, ~own])), shape=(len(bias),) * 2)
        return cls(half + half.T, bias, offset + float(values[own].sum()))

    @property
    def units(self) -> int:
        return len(self.bias)

    def energy(self, states: ArrayLike) -> Reals:
        """E, for one state or for rows of them."""
        values = np.asarray(states, np.float64)
        return self.offset - np.sum(values * (values @ self.weights / 2 + self.bias), axis=-1)
