"""The quantiser: a model's real weights as the whole numbers that hardware holds."""

import math

import numpy as np

from hopfab.golden.fixed import largest
from hopfab.golden.layered.rules.backprop import Model, Parameters
from hopfab.golden.limits import MAX_BIAS
from hopfab.golden.network import Layer
from hopfab.golden.network.base import Array

_FINEST = 2.0**-24
_FINE_BITS = 8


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
        self._rounded = model.blank()
        self.adapt()

    def adapt(self) -> None:
        """Chooses the steps for the weights as they are now."""
        layers = enumerate(self._model.parameters.weights)
        self.steps = [self._kept.get(layer) or self._step(weights) for layer, weights in layers]

    def _step(self, weights: Array) -> float:
        reach, coarse = float(np.abs(weights).max()), self._bits < _FINE_BITS
        if coarse:  # it is better to cut the largest weights than to lose all the small
            spread = math.sqrt(np.vdot(weights, weights) / weights.size)
            reach = min(reach, (self._bits - 0.8) * spread)
        step = max(reach / largest(self._bits), _FINEST)
        return step if self._exact else 2.0 ** min(math.ceil(math.log2(step) - 0.3 * coarse), 0)

    def rounded(self) -> Parameters:
        """The parameters as they will be, in the model's own scale. The next call overwrites it."""
        model, rounded = self._model, self._rounded
        for layer, step in enumerate(self.steps):
            weights = np.multiply(self._whole_weights(layer), step, out=rounded.weights[layer])
            rounded.biases[layer][:] = model.parameters.biases[layer]
            # Rounding a threshold's bias changes nothing, and that of fine weights next to nothing.
            if self._bits < _FINE_BITS and model.shapes[layer].unit != "threshold":
                bias = model.plain_bias(layer, weights)
                rounded.biases[layer] += np.rint(bias / step) * step - bias
        return rounded

    def clip(self) -> None:
        """Cuts the model's own weights to the range of the rounded ones."""
        for weights, step in zip(self._model.parameters.weights, self.steps, strict=True):
            weights.clip(-step * largest(self._bits), step * largest(self._bits), out=weights)

    def _whole_weights(self, layer: int) -> Array:
        whole, most = (
            np.rint(self._model.parameters.weights[layer] / self.steps[layer]),
            largest(self._bits),
        )
        return np.maximum(np.minimum(whole, most, out=whole), -most, out=whole)

    def layers(self) -> list[Layer]:
        """The model's layers, in whole numbers."""
        layers = []
        for layer, (shape, step) in enumerate(zip(self._model.shapes, self.steps, strict=True)):
            weights = self._whole_weights(layer).astype(np.float64)
            bias = (self._model.plain_bias(layer, weights * step) / step).clip(-MAX_BIAS, MAX_BIAS)
            # For whole s, s + b ≥ 0 just when s + ⌊b⌋ ≥ 0.
            bias = np.floor(bias) if shape.unit == "threshold" else np.rint(bias)
            shift = 0 if self._exact else -round(math.log2(step))
            layers.append(Layer.of(weights, bias, shape.unit, first=shape.reads.start, shift=shift))
        return layers
