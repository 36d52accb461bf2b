# amaranth: UnusedElaboratable=no
"""The layers of a network, one behind the other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from amaranth import Cat, Module, Signal, Value

from hopfab.golden import support
from hopfab.golden.errors import InputError
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer
from hopfab.hdl.arithmetic import pieces, widened
from hopfab.hdl.axi import WORD
from hopfab.hdl.wired.bare import Pipeline, shape_of
from hopfab.hdl.wired.layer import DelayLine, WiredLayer


@dataclass(frozen=True)
class Coding:
    """How a unit travels: as a code in ``codes``, ready ``clock`` clocks after the inputs.

    Its value is (``gain`` · code + ``offset``) / 2^``shift``.
    """

    codes: range
    clock: int
    gain: int = 1
    offset: int = 0
    shift: int = 0


class WiredStack(Pipeline):
    """A network of threshold and linear units that feed forward.

    Its inputs are the codes of the network's scaling, and its outputs are as the last of
    ``codings`` say.
    """

    def __init__(self, network: LayeredNetwork) -> None:
        support.require(network, "wired")
        self._network, scaling = network, network.scaling
        codes = range(scaling.low, scaling.high + 1)
        self.codings = [Coding(codes, 0, shift=scaling.shift)] * network.inputs
        self.layers: list[WiredLayer] = []
        for layer in network.layers:
            self._append(layer)
        last = self.codings[-network.outputs :]
        latency = max(coding.clock for coding in last)
        super().__init__([codes] * network.inputs, [coding.codes for coding in last], latency)

    def _append(self, layer: Layer) -> None:
        """Restates the layer in whole numbers over the codes of what it reads."""
        read, threshold = self.codings[layer.reads], layer.unit == "threshold"
        shift = max(coding.shift for coding in read)
        weights = layer.weights.astype(object) * [2 ** (shift - coding.shift) for coding in read]
        wired = WiredLayer(
            (weights * [coding.gain for coding in read]).astype(float),
            (weights @ [coding.offset for coding in read] + layer.bias * 2.0**shift).astype(float),
            ranges=[coding.codes for coding in read],
            threshold=threshold,
        )
        if wired.output_shape.width > WORD:
            raise InputError(f"A wired layer's sums have up to {WORD} bits; try --core array")
        clock = max(coding.clock for coding in read) + wired.latency
        meaning = {"gain": 2, "offset": -1} if threshold else {"shift": shift + layer.shift}
        self.codings += (Coding(codes, clock, **meaning) for codes in wired.output_ranges)
        self.layers.append(wired)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        lines: list[DelayLine] = []

        def arrive(bus: Signal, width: int) -> None:
            for slot in pieces(bus, width):
                unit = len(lines)
                value = Signal(shape_of([self.codings[unit].codes]), name=f"unit{unit}")
                m.d.comb += value.eq(slot)
                lines.append(DelayLine(m, value))

        def together(units: slice, width: int) -> Value:
            ready = [coding.clock for coding in self.codings[units]]
            ages = np.subtract(max(ready), ready).tolist()
            return Cat(
                widened(line[age], width) for line, age in zip(lines[units], ages, strict=True)
            )

        arrive(self.inputs, self.input_shape.width)
        for index, (layer, wired) in enumerate(zip(self._network.layers, self.layers, strict=True)):
            m.submodules[f"layer{index}"] = wired
            m.d.comb += wired.inputs.eq(together(layer.reads, wired.input_shape.width))
            arrive(wired.outputs, wired.output_shape.width)
        outputs = slice(-self._network.outputs, None)
        m.d.comb += self.outputs.eq(together(outputs, self.output_shape.width))
        return m
