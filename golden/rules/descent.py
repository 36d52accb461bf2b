"""Gradient descent through the quantiser.

Real weights are kept behind the whole ones. The network that is judged is always the rounded one,
and its gradient is applied to the real weights, so what is learned makes up for the rounding.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers, decisive_bias, largest
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States
from hopfab.golden.progress import progress
from hopfab.golden.rules.connections import Pruning
from hopfab.golden.rules.gradients import Floats, Holding, Pull, Recalling, Unlearning, exact_type

_RATE = 0.035  # the first steps' size, as a share of the largest weight
_MARGIN = 0.29  # the margin asked for, as a share of √inputs largest weights
_SNAP = 0.01  # the share of its way to a whole number that a weight goes in each last step
_GENTLEST = 0.2  # the least pace at which training resumes, as a share of the first steps'
_LEAST_STEPS, _MOST_STEPS = 200, 2500
_WORK = 25 * 10**7  # steps times weights, past which a large network takes fewer steps


def descend(
    patterns: States,
    bits: int,
    rng: np.random.Generator,
    start: BinaryNetwork | None = None,
    connections: int | None = None,
) -> tuple[Integers, Integers]:
    """Weights and bias for distinct ``patterns``. Nothing ensures that they hold them.

    From the weights of ``start`` the steps are fewer and smaller, the fewer patterns are new. No
    unit has more inputs than ``connections``.
    """
    count, units = patterns.shape
    # A unit that is alike in all patterns could tell the others only of noise. Its bias holds it.
    varying = (patterns != patterns[0]).any(axis=0)
    among, size = np.ix_(varying, varying), int(varying.sum())
    inputs = max(min(size, connections or size), 1)
    weights = np.zeros((units, units), np.int64)
    bias = patterns[0].astype(np.int64) * math.ceil(_margin(bits, size, inputs))
    if not size:
        return weights, bias

    columns = patterns.T[varying].astype(exact_type(count, size, largest(bits)), order="C")
    steps = max(min(4 * count**2, _MOST_STEPS, _WORK // size**2), _LEAST_STEPS)
    pace = 1.0
    if start:
        known = len(np.unique(start.patterns, axis=0))
        pace = max(math.sqrt(1 - known / count), _GENTLEST)
        steps = max(round(pace * steps), _LEAST_STEPS)
    latent = _Latent(columns.mean(axis=1), bits, inputs, steps)
    if start:
        latent.resume(start.weights[among], start.bias[varying])
    weights[among], bias[varying] = _learn(columns, latent, rng, steps, pace)
    return weights, bias


def _margin(bits: int, units: int, inputs: int) -> float:
    """The margin to ask for. The inputs that pruning leaves are strong, and count double."""
    return _MARGIN * (largest(bits) + 0.5) * math.sqrt(min(max(units, 1), 2 * inputs))


def _learn(
    columns: Floats, latent: "_Latent", rng: np.random.Generator, steps: int, pace: float
) -> tuple[Floats, Floats]:
    holding = Holding(columns, latent.margin)
    recalling = Recalling(columns, latent.margin, rng)
    unlearning = Unlearning(columns, latent.margin, rng)

    best, best_margin = latent.rounded(), -math.inf
    for step in progress(range(steps), "Training"):
        weights, bias = latent.rounded()
        margins = _margins(columns, weights, bias)
        # One weight that rounds the other way can cost a pattern, so the last step may not be best.
        if step >= 0.9 * steps and margins.min() >= best_margin:
            best, best_margin = (weights, bias), margins.min()
        pull = (
            holding.pull(margins) + recalling.pull(weights, bias) + unlearning.pull(weights, bias)
        )
        latent.move(pull, pace * (1 - step / steps))

    # If wide basins have cost a pattern, holding alone has the last word.
    weights, bias = _repaired(columns, *best, latent)
    for step in progress(range(steps), "Holding"):
        if _margins(columns, weights, bias).min() > 0:
            break
        latent.move(holding.pull(_margins(columns, *latent.rounded())), (1 - step / steps) / 4)
        weights, bias = _repaired(columns, *latent.rounded(), latent)
    return weights, bias


def _margins(columns: Floats, weights: Floats, bias: Floats) -> Floats:
    """Each unit's value times its field, with a column for each pattern."""
    return columns * (weights @ columns + bias[:, None])


def _repaired(
    columns: Floats, weights: Floats, bias: Floats, latent: "_Latent"
) -> tuple[Floats, Floats]:
    """Resets the bias and own weight of each unit that fails a pattern. No other unit feels them.

    The bias goes midway between the patterns that want the unit on and those that want it off. Its
    own weight rises, as far as it can, until there is room between the two.
    """
    margins = _margins(columns, weights, bias)
    failing = margins.min(axis=1) <= 0
    ample = np.abs(margins).max(axis=1, keepdims=True) + 2  # for a side that no pattern is on
    on, off = (np.where(columns == side, margins, ample).min(axis=1) for side in (1, -1))
    rise = np.minimum(np.ceil(1 - (on + off) / 2).clip(min=0), latent.most_own - weights.diagonal())
    return (
        weights + np.diag(failing * rise),
        (bias + failing * ((off - on) // 2)).clip(-latent.most_bias, latent.most_bias),
    )


class _Latent:
    """Real weights, symmetric and with a diagonal that is not negative, and a real bias.

    The field is kept as T (x - mean) + offset. Otherwise what the patterns have in common, such as
    their background, would swamp the gradient of what tells them apart.
    """

    def __init__(self, mean: Floats, bits: int, inputs: int, steps: int) -> None:
        units = len(mean)
        self.margin = _margin(bits, units, inputs)
        self.most_bias = decisive_bias(units, bits)
        self._mean = mean
        self._top = largest(bits)
        self._edge = self._top + 0.49  # all that rounds to a weight
        self._weights = _Parameter(np.zeros((units, units), mean.dtype))
        self._offset = _Parameter(mean * (self.margin / _MARGIN))
        self._pruning = Pruning(units, inputs, steps) if inputs < units else None

    def resume(self, weights: Integers, bias: Integers) -> None:
        self._weights.value[:] = weights
        self._offset.value[:] = bias + np.einsum("ij,j->i", weights, self._mean)

    @property
    def most_own(self) -> NDArray[np.integer] | int:
        """The most that each unit's weight on itself may be."""
        return self._top * self._pruning.kept.diagonal() if self._pruning else self._top

    def rounded(self) -> tuple[Floats, Floats]:
        """The weights and bias that the hardware would hold."""
        weights = np.rint(self._weights.value)
        bias = np.rint(self._offset.value - np.einsum("ij,j->i", weights, self._mean))
        return weights, bias.clip(-self.most_bias, self.most_bias)

    def move(self, pull: Pull, pace: float) -> None:
        """Takes one step, whose size is ``pace`` times that of the first."""
        centred = pull.weights - np.outer(pull.bias, self._mean)
        if self._pruning:
            centred *= self._pruning.kept
        self._weights.move(centred + centred.T, pace * _RATE * self._edge)
        self._offset.move(pull.bias, pace * _RATE * self.margin)
        weights = self._weights.value
        # Left alone, a weight hovers where its rounding changes, and the others cannot adapt to it.
        weights += _SNAP * (1 - pace) ** 2 * (np.rint(weights) - weights)
        weights.clip(-self._edge, self._edge, out=weights)
        np.fill_diagonal(weights, weights.diagonal().clip(min=0))
        if self._pruning:
            self._pruning.follow(weights)
            self._weights.confine(self._pruning.kept)


class _Parameter:
    """An array that moves as in Adam, but with one scale for all its entries.

    A scale for each would make the weights that matter least wander as far as any.
    """

    def __init__(self, value: Floats) -> None:
        self.value = value
        self._momentum = np.zeros_like(value)
        self._power = 0.0
        self._steps = 0

    def confine(self, kept: NDArray[np.bool_]) -> None:
        """Brings all other entries to rest at zero."""
        self.value *= kept
        self._momentum *= kept

    def move(self, pull: Floats, rate: float) -> None:
        self._steps += 1
        self._momentum += 0.2 * (pull - self._momentum)
        self._power += max(1 / self._steps, 0.02) * (float(np.mean(pull**2)) - self._power)
        if self._power:
            self.value += rate / math.sqrt(self._power) * self._momentum
