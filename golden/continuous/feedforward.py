"""A feed-forward layered network as amplifiers: the cascade, in continuous time.

du/dt = T v + W x - u + I,    v = tanh(λu), or u for a linear unit

Inputs x and outputs v lie in [-1, 1]. T is block-triangular, so there is one equilibrium, which
every start reaches: the result of one pass.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals
from hopfab.golden.network import LayeredNetwork

_SATURATED = 10.0  # λu of a threshold unit at its least net input; tanh is then 1 - 4e-9
_FINEST = 2.0**-10  # stands for the step of a unit whose values have none


@dataclass(frozen=True, eq=False, kw_only=True)
class FeedForwardModel(ContinuousModel):
    """Its units are those of the network after the inputs.

    Each layer is divided by its heaviest row, so that no potential passes ±1, and its gain makes
    that up.

    Attributes:
        input_weights: W. `driven` moves W x into the bias.
        gains: λ, for each unit.
        linear: Which units are.
        zeros, spans: A unit's value in the network is its zero plus its span times v.
        steps: What that value is a multiple of, or 0 if it is real.
    """

    input_weights: Reals
    gains: Reals
    linear: NDArray[np.bool_]
    zeros: Reals
    spans: Reals
    steps: Reals

    @classmethod
    def of(cls, network: LayeredNetwork) -> Self:
        inputs, units, scaling = network.inputs, network.units, network.scaling
        weights, linear = np.zeros((units - inputs, units)), np.zeros(units, np.bool_)
        bias, gains, zeros, steps = np.zeros((4, units))
        spans = np.ones(units)
        spans[:inputs] = largest_code(network) / 2**scaling.shift
        steps[:inputs] = 2.0**-scaling.shift

        for layer, own in zip(network.layers, network.spans, strict=True):
            rows, net = layer.weights * spans[layer.reads] / 2**layer.shift, layer.net(zeros)
            step = steps[layer.reads].min() / 2**layer.shift
            # Half a step more keeps equality at +1, and every net input away from zero.
            margin = (step or _FINEST / 2**layer.shift) / 2
            net = net + margin * (layer.unit == "threshold")
            heaviest = (np.abs(rows).sum(axis=1) + np.abs(net)).max() or 1.0
            weights[own.start - inputs : own.stop - inputs, layer.reads] = rows / heaviest
            bias[own] = net / heaviest
            match layer.unit:
                case "logistic":  # ½ + ½ tanh(net / 2)
                    gains[own], zeros[own], spans[own] = heaviest / 2, 0.5, 0.5
                case "tanh":
                    gains[own] = heaviest
                case "threshold":
                    gains[own], steps[own] = heaviest * _SATURATED / margin, 1
                case "linear":
                    gains[own], spans[own], steps[own], linear[own] = 1, heaviest, step, True
        return cls(
            weights=weights[:, inputs:],
            input_weights=weights[:, :inputs],
            bias=bias[inputs:],
            gain=1.0,
            gains=gains[inputs:],
            linear=linear[inputs:],
            zeros=zeros[inputs:],
            spans=spans[inputs:],
            steps=steps[inputs:],
        )

    def driven(self, inputs: Reals) -> Self:
        """The equations while the inputs are held at x."""
        return replace(self, bias=self.bias + self.input_weights @ inputs)

    def outputs(self, potentials: Reals) -> Reals:
        return np.where(self.linear, potentials, super().outputs(self.gains * potentials))

    def slopes(self, potentials: Reals) -> Reals:
        return np.where(self.linear, 1, self.gains * super().slopes(self.gains * potentials))

    def values(self, outputs: Reals) -> Reals:
        """What the outputs v stand for in the network, each to its nearest step."""
        values, steps = self.zeros + self.spans * outputs, np.where(self.steps, self.steps, 1)
        return np.where(self.steps, np.floor(values / steps + 0.5) * steps, values)


def largest_code(network: LayeredNetwork) -> int:
    """The size of the code for which an input x is 1."""
    return max(-network.scaling.low, network.scaling.high)
