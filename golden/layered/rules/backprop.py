"""Back-propagation, through layers and through time, in real numbers.

    δ = f'(net) · (∂E/∂a + Σ δ w),    ∂E/∂w = Σ δ a

A unit sums the errors of all that read it, so an output may feed later outputs; and a weight sums
its changes over all steps. Arrays are (steps, units, sequences), so that a layer is contiguous.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from hopfab.golden.network.base import Array
from hopfab.golden.network.layers import ACTIVATIONS, Unit

Loss = Literal["entropy", "squared"]

# f' from the net input and the value. A threshold has none, and borrows that of tanh.
_SLOPES: dict[Unit, Callable[[Array, Array], Array | float]] = {
    "logistic": lambda net, value: value - value * value,
    "tanh": lambda net, value: 1 - value * value,
    "threshold": lambda net, value: 1 - np.tanh(net) ** 2,
    "linear": lambda net, value: 1.0,
}


def _entropy(scores: Array, targets: Array) -> tuple[float, Array]:
    """The cross-entropy of the scores' softmax."""
    scores = scores - scores.max(axis=1, keepdims=True)
    odds = np.exp(scores)
    total = odds.sum(axis=1, keepdims=True)
    return float(np.log(total).sum() - np.vdot(scores, targets)), odds / total - targets


def _squared(outputs: Array, targets: Array) -> tuple[float, Array]:
    errors = outputs - targets
    return 0.5 * float(np.vdot(errors, errors)), errors


LOSSES = {"entropy": _entropy, "squared": _squared}


@dataclass(frozen=True)
class Shape:
    """A layer without its numbers: how many units, of what kind, and which units they read."""

    size: int
    unit: Unit
    reads: slice

    @property
    def fan_in(self) -> int:
        return self.reads.stop - self.reads.start


class Parameters:
    """One vector, ``flat``, seen also as each layer's ``weights`` and ``biases``."""

    def __init__(self, shapes: Sequence[Shape], dtype: type[np.floating]) -> None:
        sizes = [size for shape in shapes for size in (shape.size * shape.fan_in, shape.size)]
        self.flat: Array = np.zeros(sum(sizes), dtype)
        parts = [self.flat[start:stop] for start, stop in pairwise(accumulate(sizes, initial=0))]
        self.biases = parts[1::2]
        self.weights = [
            part.reshape(shape.size, -1) for part, shape in zip(parts[::2], shapes, strict=True)
        ]


class Model:
    """A layered network while it learns. Units are numbered as in `LayeredNetwork`.

    Attributes:
        parameters: Its weights and biases, all zero at first.
        centres: For each unit, what is taken from its value before it is weighted. That changes
            only the meaning of a bias, but weights learn far faster from values around zero.
    """

    def __init__(
        self, inputs: int, shapes: Sequence[Shape], dtype: type[np.floating] = np.float32
    ) -> None:
        self.inputs, self.shapes, self.dtype = inputs, tuple(shapes), dtype
        edges = list(accumulate((shape.size for shape in shapes), initial=inputs))
        self.spans = [slice(*pair) for pair in pairwise(edges)]
        self.centres: Array = np.zeros(edges[-1], dtype)
        self.parameters, self._gradient = self.blank(), self.blank()

    def blank(self) -> Parameters:
        """A zero for each of its parameters."""
        return Parameters(self.shapes, self.dtype)

    def centre(self, centres: Array) -> None:
        """Moves the centres, and the biases with them, so that no net input changes."""
        moves, self.centres = centres - self.centres, centres.astype(self.dtype)
        parameters = self.parameters
        for shape, weights, bias in zip(
            self.shapes, parameters.weights, parameters.biases, strict=True
        ):
            bias += weights @ moves[shape.reads]

    def plain_bias(self, layer: int, weights: Array) -> Array:
        """The bias that goes with these weights when nothing is centred."""
        centres = self.centres[self.shapes[layer].reads].astype(np.float64)
        return np.asarray(self.parameters.biases[layer] - weights @ centres)

    def run(self, inputs: Array) -> Array:
        """Every unit's value at every step."""
        values, _ = self._forward(self.parameters, inputs)
        return np.asarray(values[1:] + self.centres[:, None])

    def gradient(
        self, inputs: Array, targets: Array, loss: Loss, at: Parameters | None = None
    ) -> tuple[float, Array]:
        """The summed loss, and its gradient, which the next call overwrites.

        The last units have the ``targets``. ``at`` stands in for the model's own parameters.
        """
        at, found = at or self.parameters, self._gradient
        values, passed = self._forward(at, inputs)
        outputs = slice(-targets.shape[1], None)
        errors = np.zeros(values.shape[1:], self.dtype)
        total, direct = LOSSES[loss](values[1:, outputs] + self.centres[outputs, None], targets)
        found.flat.fill(0)
        for step in reversed(range(len(inputs))):
            errors[outputs] += direct[step]
            for layer in reversed(range(len(self.shapes))):
                shape, span = self.shapes[layer], self.spans[layer]
                read, net, value = passed.pop()
                delta = errors[span] * _SLOPES[shape.unit](net, value)
                errors[span] = 0  # from here on, they are the errors of the step before
                found.weights[layer] += delta @ read.T
                found.biases[layer] += delta.sum(axis=1)
                if shape.reads.stop > self.inputs:
                    errors[shape.reads] += at.weights[layer].T @ delta
        return total, found.flat

    def _forward(
        self, at: Parameters, inputs: Array
    ) -> tuple[Array, list[tuple[Array, Array, Array]]]:
        """Centred values, from rest on; and what each layer read, summed and gave, in order."""
        centres, passed = self.centres[:, None], []
        values = np.empty((len(inputs) + 1, len(centres), inputs.shape[2]), self.dtype)
        values[0, self.inputs :] = -centres[self.inputs :]
        np.subtract(inputs, centres[: self.inputs], out=values[1:, : self.inputs])
        for before, now in pairwise(values):
            now[self.inputs :] = before[self.inputs :]
            for shape, span, weights, bias in zip(
                self.shapes, self.spans, at.weights, at.biases, strict=True
            ):
                read = now[shape.reads]
                if shape.reads.stop > span.start:
                    read = read.copy()  # some of these are about to change
                net = weights @ read
                net += bias[:, None]
                value = ACTIVATIONS[shape.unit](net)
                np.subtract(value, centres[span], out=now[span])
                passed.append((read, net, value))
        return values, passed
