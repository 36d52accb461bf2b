"""What the synthesis knows of T: its action on the span of the vectors' differences.

Vectors a are equilibria if T a + I = S(a). So T must take each difference of two vectors to the
difference of their potentials, and is free elsewhere. There it is -α.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hopfab.golden.fixed import Reals

_DEPENDENT = 1e-9  # a difference this near the span of the others lies in it
_STRIP = 32  # rows of T that stay in the cache between two passes


@dataclass(frozen=True, eq=False)
class Span:
    """A symmetric map, given on a subspace.

    Attributes:
        basis: Orthonormal rows q.
        images: T q, for each of them.
    """

    basis: Reals
    images: Reals

    @classmethod
    def empty(cls, units: int) -> Self:
        """That of one vector alone."""
        return cls(np.empty((0, units)), np.empty((0, units)))

    @classmethod
    def of(cls, differences: Reals, targets: Reals) -> Self:
        """The symmetric map that takes each row of ``differences`` to its target, if any does."""
        left, sizes, right = np.linalg.svd(differences.T, full_matrices=False)
        rank = np.count_nonzero(sizes > _DEPENDENT)
        basis = np.ascontiguousarray(left.T[:rank])
        images = (right[:rank] / sizes[:rank, None]) @ targets
        block = images @ basis.T
        return cls(basis, images + (block.T - block) / 2 @ basis)

    def including(self, difference: Reals, target: Reals) -> Self:
        """This map, continued so as to take ``difference`` to ``target`` if symmetry allows."""
        along = self.basis @ difference
        rest = difference - along @ self.basis
        rest -= (self.basis @ rest) @ self.basis  # removes the first pass's rounding error
        length = np.linalg.norm(rest)
        if length <= _DEPENDENT:
            return self
        direction, image = rest / length, (target - along @ self.images) / length
        image += (self.images @ direction - self.basis @ image) @ self.basis
        return type(self)(np.vstack([self.basis, direction]), np.vstack([self.images, image]))

    def __len__(self) -> int:
        return len(self.basis)

    @cached_property
    def block(self) -> Reals:
        """T within the span, in the coordinates of the basis."""
        return self.images @ self.basis.T

    def image(self, differences: Reals) -> Reals:
        """T d, for one d or for rows of them, in the span."""
        return differences @ self.basis.T @ self.images

    def partners(self, alpha: float) -> Reals:
        """The rows z with which T = Σ (q zᵀ + z qᵀ) - α."""
        return self.images + (alpha * np.eye(len(self)) - self.block) / 2 @ self.basis

    def times(self, vector: Reals, alpha: float) -> Reals:
        """T x, for any x, without forming T."""
        along = self.basis @ vector
        rest = vector - along @ self.basis
        return along @ self.images + (self.images @ rest) @ self.basis - alpha * rest

    def weights(self, alpha: float) -> Reals:
        """T itself, at O(N²) for each row of the basis."""
        half = self.basis.T @ self.partners(alpha)
        weights = half + half.T
        weights[np.diag_indices_from(weights)] -= alpha
        return weights

    def grown(self, weights: Reals, rank: int, alpha: float) -> Reals:
        """T, from the ``weights`` that the first ``rank`` rows of the basis gave.

        This is the recursive rule. For each further q, with r the part of its image that the
        weights do not yet give, T += r qᵀ + q rᵀ - (r·q) q qᵀ.
        """
        if rank == len(self):
            return weights
        directions, images = self.basis[rank:], self.images[rank:]
        # By symmetry the earlier rows have already given each image its part along them.
        rests = images + alpha * directions - images @ self.basis[:rank].T @ self.basis[:rank]
        partners = rests - rests @ directions.T @ directions / 2
        # As a difference of two squares, the sum is rounded alike on both sides of the diagonal.
        scale = np.sqrt(np.linalg.norm(partners)) or 1.0
        plus, minus = (partners / scale + sign * scale * directions for sign in (1, -1))
        left, right = np.vstack([plus, minus]).T, np.vstack([plus / 2, minus / -2])
        grown = np.empty_like(weights)
        for start in range(0, len(weights), _STRIP):
            strip = slice(start, start + _STRIP)
            np.matmul(left[strip], right, out=grown[strip])
            grown[strip] += weights[strip]
        return grown
