"""Chooses how a table's raw values become codes."""

import numpy as np

from hopfab.golden.errors import InputError, is_within
from hopfab.golden.fixed import Reals
from hopfab.golden.limits import MAX_BITS
from hopfab.golden.network import Scaling

_TAIL = 50  # at each end, one row in so many may be an outlier
_SKEWED = 8  # a column is bent if its range is so many times the way to its median
_MOST_SAMPLED = 20_000
_LARGEST = 1e100


def fitted(rows: Reals, bits: int, *, point: int = 0, linear: bool = False) -> Scaling:
    """Spreads each column over the codes from 0 up, in at most ``bits`` bits.

    A table of small whole numbers loses nothing, and takes only the bits that it needs.

    Args:
        point: The inputs' values are to lie below 2^this, and are at most the codes themselves.
        linear: Whether to leave outliers uncut, and skewed columns unbent.
    """
    if not is_within(bits, 1, MAX_BITS - 1):
        raise InputError(f"--input-bits is from 1 to {MAX_BITS - 1}, not {bits!r}")
    if np.abs(rows).max() > _LARGEST:
        raise InputError(f"A feature may be at most {_LARGEST:g} in size; scale the table down")
    offset, top, high = rows.min(axis=0), rows.max(axis=0), 2**bits - 1
    reach, knee = top - offset, np.zeros(len(offset))
    if reach.max() <= high and (rows == np.rint(rows)).all():
        high = max(int(reach.max()), 1)
        gain = high // np.where(reach, reach, np.inf)
    else:
        if not linear:
            offset, reach, knee = _robust(
                np.sort(rows[:: -(-len(rows) // _MOST_SAMPLED)], axis=0), offset, top
            )
        bent = Scaling.bend(reach, knee)
        gain = high / np.where(np.abs(bent) > 1e-300, bent, np.inf)
    return Scaling.of(offset, gain, 0, high, max(high.bit_length() - point, 0), knee)


def _robust(ordered: Reals, least: Reals, most: Reals) -> tuple[Reals, Reals, Reals]:
    """For each column, where its codes start, how far they reach from there, and its knee."""
    tail = -(-len(ordered) // _TAIL) * (len(ordered) >= 20)
    low, high = ordered[tail], ordered[-1 - tail]
    room = np.where(high > low, (high - low) / 2, np.inf)
    low, high = np.maximum(least, low - room), np.minimum(most, high + room)

    inside = (ordered > low) & (ordered < high)
    middle = ((ordered <= low).sum(axis=0) + inside.sum(axis=0) // 2).clip(max=len(ordered) - 1)
    median = np.where(inside.any(axis=0), ordered[middle, np.arange(len(low))], (low + high) / 2)
    near = np.minimum(median - low, high - median)
    skewed = (near > 0) & (high - low > _SKEWED * near)
    flipped = skewed & (high - median < median - low)
    knee = np.zeros(len(low))
    # This knee gives the median the middle code.
    knee[skewed] = near[skewed] / np.sqrt(((high - low)[skewed] / (2 * near[skewed])) ** 2 - 1)
    return np.where(flipped, high, low), np.where(flipped, low - high, high - low), knee
