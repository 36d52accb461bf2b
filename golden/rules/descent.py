"""Gradient descent through the quantiser.

Real weights are kept behind the whole ones. The network that is judged is always the rounded one,
and its gradient is applied to the real weights, so what is learned makes up for the rounding.
"""

import math

import numpy as np

from hopfab.golden.fixed import Integers, decisive_bias, largest
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States
from hopfab.golden.progress import progress
from hopfab.golden.rules.gradients import Floats, Holding, Pull, Recalling, exact_type

_RATE = 0.04  # the first steps' size, as a share of the largest weight
_MARGIN = 0.24  # the margin asked for, as a share of √N largest weights
_SNAP = 0.01  # the share of its way to a whole number that a weight goes in each last step
_GENTLEST = 0.2  # the least pace at which training resumes, as a share of the first steps'
_LEAST_STEPS, _MOST_STEPS = 200, 2500
_WORK = 4 * 10**8  # steps times weights, past which a large network takes fewer steps


def descend(
    patterns: States, bits: int, rng: np.random.Generator, start: BinaryNetwork | None = None
) -> tuple[Integers, Integers]:
    """Weights and bias for distinct ``patterns``. Nothing ensures that they hold them.

    From the weights of ``start`` the steps are fewer and smaller, the fewer patterns are new.
    """
    count, units = patterns.shape
    columns = patterns.T.astype(exact_type(count, units, largest(bits)), order="C")
    latent = _Latent(columns.mean(axis=1), bits, start)
    margin = _MARGIN * latent.typical_field
    holding, recalling = Holding(columns, margin), Recalling(columns, margin, rng)

    steps = max(min(4 * count**2, _MOST_STEPS, _WORK // units**2), _LEAST_STEPS)
    pace = 1.0
    if start:
        known = len(np.unique(start.patterns, axis=0))
        pace = max(math.sqrt(1 - known / count), _GENTLEST)
        steps = max(round(pace * steps), _LEAST_STEPS)

    best, best_margin = latent.rounded(), -math.inf
    for step in progress(range(steps), "Training"):
        weights, bias = latent.rounded()
        margins = _margins(columns, weights, bias)
        # One weight that rounds the other way can cost a pattern, so the last step may not be best.
        if step >= 0.9 * steps and margins.min() >= best_margin:
            best, best_margin = (weights, bias), margins.min()
        pull = holding.pull(margins) + recalling.pull(weights, bias)
        latent.move(pull, pace * (1 - step / steps))

    # If wide basins have cost a pattern, holding alone has the last word.
    weights, bias = _repaired(columns, *best, bits)
    for step in progress(range(steps), "Holding"):
        if _margins(columns, weights, bias).min() > 0:
            break
        latent.move(holding.pull(_margins(columns, *latent.rounded())), (1 - step / steps) / 4)
        weights, bias = _repaired(columns, *latent.rounded(), bits)
    return weights.astype(np.int64), bias.astype(np.int64)


def _margins(columns: Floats, weights: Floats, bias: Floats) -> Floats:
    """Each unit's value times its field, with a column for each pattern."""
    return columns * (weights @ columns + bias[:, None])


def _repaired(columns: Floats, weights: Floats, bias: Floats, bits: int) -> tuple[Floats, Floats]:
    """Resets the bias and own weight of each unit that fails a pattern. No other unit feels them.

    The bias goes midway between the patterns that want the unit on and those that want it off. Its
    own weight rises, as far as it can, until there is room between the two.
    """
    margins = _margins(columns, weights, bias)
    failing = margins.min(axis=1) <= 0
    ample = np.abs(margins).max(axis=1, keepdims=True) + 2  # for a side that no pattern is on
    on, off = (np.where(columns == side, margins, ample).min(axis=1) for side in (1, -1))
    rise = np.minimum(np.ceil(1 - (on + off) / 2).clip(min=0), largest(bits) - weights.diagonal())
    most = decisive_bias(len(weights), bits)
    return (
        weights + np.diag(failing * rise),
        (bias + failing * ((off - on) // 2)).clip(-most, most),
    )


class _Latent:
    """Real weights, symmetric and with a diagonal that is not negative, and a real bias.

    The field is kept as T (x - mean) + offset. Otherwise what the patterns have in common, such as
    their background, would swamp the gradient of what tells them apart.
    """

    def __init__(self, mean: Floats, bits: int, start: BinaryNetwork | None) -> None:
        units = len(mean)
        self._mean = mean
        self._edge = largest(bits) + 0.49  # all that rounds to a weight
        self._most_bias = decisive_bias(units, bits)
        self.typical_field = self._edge * math.sqrt(units)
        self._weights = _Parameter(np.zeros((units, units), mean.dtype))
        self._offset = _Parameter(mean * self.typical_field)
        if start:
            self._weights.value[:] = start.weights
            self._offset.value[:] = start.bias + np.einsum("ij,j->i", start.weights, mean)

    def rounded(self) -> tuple[Floats, Floats]:
        """The weights and bias that the hardware would hold."""
        weights = np.rint(self._weights.value)
        bias = np.rint(self._offset.value - np.einsum("ij,j->i", weights, self._mean))
        return weights, bias.clip(-self._most_bias, self._most_bias)

    def move(self, pull: Pull, pace: float) -> None:
        """Takes one step, whose size is ``pace`` times that of the first."""
        centred = pull.weights - np.outer(pull.bias, self._mean)
        self._weights.move(centred + centred.T, pace * _RATE * self._edge)
        self._offset.move(pull.bias, pace * _RATE * _MARGIN * self.typical_field)
        weights = self._weights.value
        # Left alone, a weight hovers where its rounding changes, and the others cannot adapt to it.
        weights += _SNAP * (1 - pace) ** 2 * (np.rint(weights) - weights)
        weights.clip(-self._edge, self._edge, out=weights)
        np.fill_diagonal(weights, weights.diagonal().clip(min=0))


class _Parameter:
    """An array that moves as in Adam, but with one scale for all its entries.

    A scale for each would make the weights that matter least wander as far as any.
    """

    def __init__(self, value: Floats) -> None:
        self.value = value
        self._momentum = np.zeros_like(value)
        self._power = 0.0
        self._steps = 0

    def move(self, pull: Floats, rate: float) -> None:
        self._steps += 1
        self._momentum += 0.2 * (pull - self._momentum)
        self._power += max(1 / self._steps, 0.02) * (float(np.mean(pull**2)) - self._power)
        if self._power:
            self.value += rate / math.sqrt(self._power) * self._momentum
