"""The nearest vectors that the synthesis can store, in the sense of least squares.

The sets that it can store do not form a convex region, so the search is local. It proposes sets,
and the synthesis's own checks have the last word. The gain plays no part in what can be stored.
"""

from collections.abc import Callable, Iterator

import numpy as np

from hopfab.golden.fixed import Reals
from hopfab.golden.rules.stability import potentials, stiffness

EDGE = 0.999999
"""Beyond this, rounding in one unit's potential swamps those of the others."""

_RATE = 0.05  # asked of each vector: the very nearest set would be only just stable
_BOUND = 0.99  # on the values that the search tries
_LEAST_LEVEL = 0.2  # of a set of signs, which then has about that rate
_PENALTIES = 1e1, 1e2, 1e3, 1e4, 1e5
_JITTERS = 0.01, 0.05, 0.1, 0.2, 0.4, 0.4, 0.8, 0.8  # one search starts from each
_WORK = 4 * 10**6  # vectors cubed times units, past which there is no search
_DIGITS = range(2, 15, 2)


def nearest_set(vectors: Reals, kept: int, stores: Callable[[Reals], bool]) -> Reals | None:
    """The nearest set found that ``stores``, in as few digits as will do.

    One that keeps the vectors apart is preferred to any that does not.
    The first ``kept`` vectors stay as they are. If there are none, a set is always found.
    """
    best, best_rank = None, (np.inf, np.inf)
    for proposal in _proposals(vectors, kept):
        rank = merged(vectors, proposal), float(np.linalg.norm(proposal - vectors))
        if rank < best_rank:
            tries = (np.vstack([vectors[:kept], proposal[kept:].round(n) + 0.0]) for n in _DIGITS)
            faithful = (moved for moved in tries if merged(vectors, moved) <= rank[0])
            if (found := next(filter(stores, faithful), None)) is not None:
                best, best_rank = found, rank
    return best


def merged(vectors: Reals, moved: Reals) -> int:
    """How many fewer vectors can be told apart after the move."""
    before, after = (len(np.unique(rows, axis=0)) for rows in (vectors, moved.round(2)))
    return max(before - after, 0)


def _proposals(vectors: Reals, kept: int) -> Iterator[Reals]:
    yield vectors.clip(-EDGE, EDGE)

    # Vectors whose values are all ±c can always be stored.
    level = abs(vectors[0, 0]) if kept else np.abs(vectors).mean().clip(_LEAST_LEVEL, _BOUND)
    yield np.vstack([vectors[:kept], np.where(vectors[kept:] < 0, -level, level)])

    # Duplicates must move as one. Sorted by their first rows, the kept vectors still come first.
    _, firsts, copies = np.unique(vectors, axis=0, return_index=True, return_inverse=True)
    rows = np.sort(firsts)
    distinct, fixed = vectors[rows], int(np.sum(rows < kept))
    searches = _WORK // (len(distinct) ** 3 * vectors.shape[1])
    rng = np.random.default_rng(0)
    for jitter in _JITTERS[: min(searches, 1 + searches // 100)]:
        start = distinct[fixed:] + rng.normal(0, jitter, distinct[fixed:].shape)
        found = _symmetrised(_descend(distinct, start), fixed)
        yield found[np.searchsorted(rows, firsts[copies])]


def _descend(vectors: Reals, start: Reals) -> Reals:
    """Moves the last vectors, from ``start``, under an ever heavier penalty for what they fail."""
    from scipy.optimize import Bounds, minimize

    kept = len(vectors) - len(start)

    def whole(free: Reals) -> Reals:
        return np.vstack([vectors[:kept], free.reshape(start.shape)])

    def cost(free: Reals, penalty: float) -> tuple[float, Reals]:
        moved = whole(free)
        total, gradient = np.sum((moved - vectors) ** 2) / 2, moved - vectors
        for value, slope in _asymmetry(moved), _slowness(moved):
            total, gradient = total + penalty * value, gradient + penalty * slope
        return total, gradient[kept:].ravel()

    free, bounds = start.clip(-_BOUND, _BOUND).ravel(), Bounds(-_BOUND, _BOUND)
    for penalty in _PENALTIES:
        free = minimize(cost, free, penalty, jac=True, bounds=bounds, options={"maxfun": 300}).x
    return whole(free)


def _centred(vectors: Reals) -> tuple[Reals, Reals]:
    """A and B: the vectors and their potentials, each less their mean."""
    wanted = potentials(vectors, 1)
    return vectors - vectors.mean(axis=0), wanted - wanted.mean(axis=0)


def _asymmetry(vectors: Reals) -> tuple[float, Reals]:
    """¼ |A Bᵀ - B Aᵀ|², and its gradient."""
    a, b = _centred(vectors)
    skew = a @ b.T - b @ a.T
    return np.sum(skew**2) / 4, skew @ b - stiffness(vectors, 1) * (skew @ a)


def _slowness(vectors: Reals) -> tuple[float, Reals]:
    """Half the squares by which the vectors' modes fall short of `_RATE`, and the gradient.

    A mode of a vector is a mix x of all of them, with y = Aᵀx and z = Bᵀx, at which
    μ = y·z / y·Dy is stationary. Its rate is 1 - μ. Arrays run by vector, then by mode.
    """
    a, b = _centred(vectors)
    slopes = stiffness(vectors, 1)
    left, sizes, basis = np.linalg.svd(a, full_matrices=False)
    spanned = sizes > 1e-9
    basis, mixes = basis[spanned], (left[:, spanned] / sizes[spanned]).T
    block = mixes @ b @ basis.T
    whitening = np.linalg.inv(np.linalg.cholesky(basis * slopes[:, None] @ basis.T))
    ratios, modes = np.linalg.eigh(whitening @ (block + block.T) / 2 @ whitening.swapaxes(1, 2))

    excess = (ratios - (1 - _RATE)).clip(min=0)[..., None]
    x = modes.swapaxes(1, 2) @ whitening @ mixes
    y, z, ratios = x @ a, x @ b, ratios[..., None]
    weighted = (excess * x).reshape(-1, len(vectors)).T
    gradient = weighted @ np.concatenate(z - 2 * ratios * slopes[:, None] * y)
    gradient += slopes * (weighted @ np.concatenate(y))
    curvatures = np.pi**2 / 2 * potentials(vectors, 1) * slopes  # s″
    gradient -= curvatures * np.sum(excess * ratios * y**2, axis=1)
    return np.sum(excess**2) / 2, gradient


def _symmetrised(vectors: Reals, kept: int) -> Reals:
    """Removes the asymmetry that a penalty leaves, by the shortest steps of Newton's method."""
    moved = vectors.copy()
    first, second = np.triu_indices(len(vectors), 1)
    centring = np.eye(len(vectors)) - 1 / len(vectors)
    for _ in range(8):
        a, b = _centred(moved)
        errors = (a @ b.T - b @ a.T)[first, second]
        if np.abs(errors).max(initial=0) < 1e-13:
            break
        pulls = b[:, None] - a[:, None] * stiffness(moved, 1)
        jacobian = (
            centring[first, :, None] * pulls[second] - centring[second, :, None] * pulls[first]
        )
        step = np.linalg.lstsq(jacobian[:, kept:].reshape(len(errors), -1), errors, rcond=1e-10)[0]
        moved[kept:] = (moved[kept:] - step.reshape(-1, moved.shape[1])).clip(-EDGE, EDGE)
    return moved
