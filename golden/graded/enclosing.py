"""Finds every zero of F(u) = T g(λu) + I - u, with a proof, by interval branch and bound.

All zeros lie in one box, since |g| < 1. A box is shrunk to where zeros can be, and dropped if
nothing is left; or it is shown by Krawczyk's test to hold exactly one; or it is split. Every bound
is widened by far more than the rounding error of the sums behind it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals

_ROUNDING = 1e-12  # relative; a sum of 4,096 doubles errs by less than half of this
_FINEST = 1e-6  # a box narrower than this is not split, by `ContinuousModel.distance`
_CONTRACTION = 0.75
_POLISHING_STEPS = 128  # each leaves at most _CONTRACTION of the error
_MATRIX_ENTRIES = 2**18  # in the boxes that are worked on at once


@dataclass(frozen=True)
class Enclosure:
    """What the search established, as rows of potentials.

    Attributes:
        zeros: Each is proved to exist and to differ from the others.
        undecided: The middles of the boxes in which there may be more.
    """

    zeros: Reals
    undecided: Reals


def enclose(model: ContinuousModel, budget: int) -> Enclosure:
    """Examines at most ``budget`` boxes, the largest first. The model has R = C = 1."""
    units = len(model.weights)
    reach = np.abs(model.weights).sum(axis=1) + _slack(model, model.bias)
    queue = np.array([[model.bias - reach, model.bias + reach]])  # box, low or high, unit
    zeros, homes, too_fine = [np.empty((0, units))], [np.empty((0, 2, units))], []
    while len(queue) and budget:
        count = min(len(queue), budget, max(_MATRIX_ENTRIES // units**2, 1))
        budget -= count
        boxes = _shrunk(model, _shrunk(model, queue[:count]))
        proved, found, around = _isolated(model, boxes)
        zeros.append(found)
        homes.append(around)
        boxes = boxes[~proved]
        fine = model.distance(boxes[:, 1] - boxes[:, 0], boxes[:, 0]) < _FINEST
        too_fine.append(boxes[fine])
        queue = np.concatenate([queue[count:], _halves(model, boxes[~fine])])
    undecided = np.concatenate([*too_fine, queue]).mean(axis=1)
    return Enclosure(_distinct(np.concatenate(zeros), np.concatenate(homes)), undecided)


def _shrunk(model: ContinuousModel, boxes: Reals) -> Reals:
    """What is left of the boxes once parts without a zero are cut away."""
    # A zero is its own field, and g is monotone.
    middle, radius = _middle_and_radius(model.outputs(boxes))
    spread = radius @ np.abs(model.weights).T + _slack(model, model.bias)
    boxes = _within(boxes, middle @ model.weights.T + model.bias, spread)

    # Over a box g keeps to a band along its chord, so that F is linear but for the band's width.
    middle, radius = _middle_and_radius(boxes)
    level, rise = _middle_and_radius(model.outputs(boxes))
    chord, below, above = _band(model, boxes, rise / np.maximum(radius, 1e-300))
    inverse, leftover = _linearised(model, chord)
    residual = (level + (above - below) / 2) @ model.weights.T + model.bias - middle
    spread = (
        np.matvec(np.abs(inverse @ model.weights), (above + below) / 2)
        + np.matvec(leftover, radius)
        + np.matvec(np.abs(inverse), _slack(model, np.abs(middle) + radius))
    )
    return _within(boxes, middle - np.matvec(inverse, residual), spread)


def _band(model: ContinuousModel, boxes: Reals, chord: Reals) -> tuple[Reals, Reals, Reals]:
    """The chord's slope, and how far g may lie below and above the chord."""
    least, most = _slope_range(model, boxes)
    chord = chord.clip(least, most)
    # A curve with such slopes strays furthest if it is as steep as it may be, then as flat.
    bulge = (most - chord) * (chord - least) / np.maximum(most - least, 1e-300)
    bulge *= boxes[:, 1] - boxes[:, 0]
    return chord, bulge * (boxes[:, 0] < 0), bulge * (boxes[:, 1] > 0)  # g is concave above 0


def _isolated(model: ContinuousModel, boxes: Reals) -> tuple[NDArray[np.bool_], Reals, Reals]:
    """Which boxes, once widened, hold exactly one zero; those zeros; and those wider boxes.

    Widening catches a zero on a box's face. The test is that u - Y F(u) maps the box into itself
    and is a contraction there.
    """
    middle, radius = _middle_and_radius(boxes)
    radius = 2 * radius + _FINEST / 10 * (np.abs(middle) + 1 / model.gain)
    wider = np.stack([middle - radius, middle + radius], axis=1)
    least, most = _slope_range(model, wider)
    inverse, leftover = _linearised(model, (least + most) / 2)
    image = (
        np.abs(np.matvec(inverse, model.rates(middle)))
        + np.matvec(np.abs(inverse @ model.weights), (most - least) / 2 * radius)
        + np.matvec(leftover, radius)
        + np.matvec(np.abs(inverse), _slack(model, np.abs(middle) + radius))
    )
    proved = (image < _CONTRACTION * radius).all(axis=1)
    zeros, inverse = middle[proved], inverse[proved]
    for _ in range(_POLISHING_STEPS):
        zeros = zeros - (step := np.matvec(inverse, model.rates(zeros)))
        if (model.distance(step, zeros) < 1e-15).all():
            break
    return proved, zeros, wider[proved]


def _halves(model: ContinuousModel, boxes: Reals) -> Reals:
    """Each box, cut across the unit that leaves F least certain."""
    rows = np.arange(len(boxes))
    width = boxes[:, 1] - boxes[:, 0]
    least, most = _slope_range(model, boxes)
    doubt = np.minimum(np.ptp(model.outputs(boxes), axis=1), (most - least) * width)
    unit = (doubt * np.abs(model.weights).sum(axis=0) + _FINEST * width).argmax(axis=1)
    # Nearer to zero than halfway, for that is where g bends.
    cut = np.sinh(np.arcsinh(model.gain * boxes[rows, :, unit]).mean(axis=1)) / model.gain
    lower, upper = boxes.copy(), boxes.copy()
    lower[rows, 1, unit] = upper[rows, 0, unit] = cut
    return np.concatenate([lower, upper])


def _distinct(zeros: Reals, boxes: Reals) -> Reals:
    """A zero in the box of another is that other, since each box holds only one."""
    kept, left = [], np.arange(len(zeros))
    while len(left):
        kept.append(first := left[0])
        low, high = boxes[first]
        left = left[1:][((zeros[left[1:]] < low) | (zeros[left[1:]] > high)).any(axis=1)]
    return zeros[kept]


def _linearised(model: ContinuousModel, slopes: Reals) -> tuple[Reals, Reals]:
    """Y, near the inverse of A = T diag(slopes) - 1, and |1 - Y A|. Any Y keeps the bounds true."""
    identity = np.eye(slopes.shape[1])
    matrices = model.weights * slopes[:, None, :] - identity
    try:
        inverse = np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        inverse = np.linalg.pinv(matrices)
    return inverse.astype(float), np.abs(identity - inverse @ matrices)


def _slope_range(model: ContinuousModel, boxes: Reals) -> tuple[Reals, Reals]:
    nearest_zero = np.clip(0, boxes[:, 0], boxes[:, 1])
    least, most = model.slopes(np.abs(boxes).max(axis=1)), model.slopes(nearest_zero)
    return least * (1 - _ROUNDING), most * (1 + _ROUNDING)


def _slack(model: ContinuousModel, potentials: Reals) -> Reals:
    """A bound on the rounding error of F, for potentials no larger than these."""
    terms = np.abs(model.weights).sum(axis=1) + np.abs(model.bias) + np.abs(potentials)
    return _ROUNDING * terms


def _middle_and_radius(boxes: Reals) -> tuple[Reals, Reals]:
    return (boxes[:, 0] + boxes[:, 1]) / 2, (boxes[:, 1] - boxes[:, 0]) / 2


def _within(boxes: Reals, middle: Reals, radius: Reals) -> Reals:
    """The parts of the boxes within these bounds, without those that have none."""
    low, high = np.fmax(boxes[:, 0], middle - radius), np.fmin(boxes[:, 1], middle + radius)
    return np.stack([low, high], axis=1)[(low <= high).all(axis=1)]
