"""The one form in which every problem reaches a solver."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from hopfab.golden.fixed import Reals

_SMALL = 2**15  # entries in a matrix that is quicker to fill whole than to sort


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
        first, second = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
        if (own := first == second).any():
            offset += float(values[own].sum())
            first, second, values = first[~own], second[~own], values[~own]
        return cls(_symmetric(len(bias), first, second, -values), bias, offset)

    @property
    def units(self) -> int:
        return len(self.bias)

    def energy(self, states: ArrayLike) -> Reals:
        """E, for one state or for rows of them."""
        values = np.asarray(states, np.float64)
        return self.offset - np.sum(values * (values @ self.weights / 2 + self.bias), axis=-1)


def _symmetric(
    units: int, rows: NDArray[np.int32], columns: NDArray[np.int32], values: Reals
) -> sparse.csr_array:
    """The terms' sums, each at its place and at the mirror image of that."""
    shape = units, units
    if not 0 < units**2 <= _SMALL or not len(values):
        half = sparse.csr_array((values, (rows, columns)), shape=shape)
        return half + half.T
    sums = np.bincount(np.ravel_multi_index((rows, columns), shape), values, units**2)
    whole = (sums.reshape(shape) + sums.reshape(shape).T).ravel()
    places = np.flatnonzero(whole != 0).astype(np.int32)
    starts = places.searchsorted(np.arange(0, units**2 + 1, units, dtype=np.int32)).astype(np.int32)
    neighbours = places - places // units * units  # NumPy's remainder is several times slower
    return sparse.csr_array((whole.take(places), neighbours, starts), shape=shape)
