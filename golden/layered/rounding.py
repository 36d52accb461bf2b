"""The quantiser: a model's real weights as the whole numbers that hardware holds."""

import math

import numpy as np

from hopfab.golden.fixed import largest
from hopfab.golden.layered.backprop import Model, Parameters
from hopfab.golden.limits import MAX_BIAS
from hopfab.golden.network import Layer
from hopfab.golden.network.base import Array

_FINEST = 2.0**-24


class Quantiser:
    """Rounds each layer's weights to multiples of a step of its own.

    With only threshold and linear units, scale means nothing, and any step will do. Otherwise it
    is a power of two.

    Attributes:
        steps: One for each layer.
    """

    def __init__(self, model: Model, bits: int, kept: dict[int, float] | None = None) -> None:
        """Layers in ``kept`` have those steps for good."""
        self._model, self._bits, self._kept = model, bits, kept or {}
        self._exact = all(shape.unit in ("threshold", "linear") for shape in model.shapes)
        self._rounded, self._steps = model.blank(), model.blank()
        self._bounds = model.blank()
        for weights, bias in zip(self._bounds.weights, self._bounds.biases, strict=True):
            weights[:], bias[:] = largest(bits), MAX_BIAS
        self._floors = -self._bounds.flat
        self.adapt()

    def adapt(self) -> None:
        """Chooses the steps for the weights as they are now."""
        layers = enumerate(self._model.parameters.weights)
        self.steps = [self._kept.get(layer) or self._step(weights) for layer, weights in layers]
        for layer, step in enumerate(self.steps):
            self._steps.weights[layer][:] = self._steps.biases[layer][:] = step

    def _step(self, weights: Array) -> float:
        """With few bits, it is better to cut the largest weights than to lose all the small."""
        reach = float(np.abs(weights).max())
        if self._bits < 8:
            spread = math.sqrt(np.vdot(weights, weights) / weights.size)
            reach = min(reach, (self._bits - 0.8) * spread)
        step = max(reach / largest(self._bits), _FINEST)
        if self._exact:
            return step
        return 2.0 ** min(math.ceil(math.log2(step) - 0.3 * (self._bits < 8)), 0)

    def rounded(self) -> Parameters:
        """The parameters as they will be, in the model's own scale. The next call overwrites it."""
        flat = np.divide(self._model.parameters.flat, self._steps.flat, out=self._rounded.flat)
        np.rint(flat, out=flat)
        np.maximum(np.minimum(flat, self._bounds.flat, out=flat), self._floors, out=flat)
        flat *= self._steps.flat
        return self._rounded

    def layers(self) -> list[Layer]:
        model, layers = self._model, []
        for layer, weights in enumerate(self.rounded().weights):
            shape, step = model.shapes[layer], self.steps[layer]
            bias = (model.plain_bias(layer, weights) / step).clip(-MAX_BIAS, MAX_BIAS)
            layers.append(
                Layer.of(
                    np.rint(weights / step),
                    # For whole s, s + b ≥ 0 just when s + ⌊b⌋ ≥ 0. The margin is float32's error.
                    np.floor(bias + 0.01) if shape.unit == "threshold" else np.rint(bias),
                    shape.unit,
                    first=shape.reads.start,
                    shift=0 if self._exact else -round(math.log2(step)),
                )
            )
        return layers
