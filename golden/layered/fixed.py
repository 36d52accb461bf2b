"""A layered network on the graded array: its whole numbers, and their bit-exact run.

The weights stay the network's own whole numbers, and no sum is rounded; each layer's binary point
goes into its curve. So only logistic and tanh units round, and the sums that they feed.

A recurrent network is cut at its loops. Each unit that is read before it is worked out has a
*context* unit among the array's inputs, which holds its output of the row before.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals, largest, width
from hopfab.golden.graded.fixed_point import FixedPoint, Formats, Run
from hopfab.golden.layered.cascade import RATE_SHIFT
from hopfab.golden.layered.curves import FRACTION, Curve, tables
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.base import Array
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule

# Below the last place of a sum. A bias holds half that place in them, so a potential that rests a
# little to either side of its field still has the very sum in its other bits.
_GUARD_BITS = 2
_MOST_BITS = 32  # of a weight, a bias or an output: one word of the bus or the stream
_MOST_BLENDED_BITS = 62  # of a potential with the bits of a blend below it


@dataclass(frozen=True, eq=False)
class FixedLayers:
    """The array's units are the inputs, the context units, and then the layers.

    Attributes:
        network: What it stands for.
        array: The whole numbers.
        fractions: For each of the array's units, the bits below the point of its output.
        carried: For each context unit, the array's unit whose output it takes.
    """

    network: LayeredNetwork
    array: FixedPoint
    fractions: Integers
    carried: Integers

    @classmethod
    def of(cls, network: LayeredNetwork, *, cascade: bool = False) -> Self:
        """One pass, with k = 1; or the ``cascade``, which builds up to the same result."""
        carried = _fed_back(network)
        context = network.inputs + np.arange(len(carried))
        places = np.arange(network.units)
        places[network.inputs :] += len(carried)
        step_shift = RATE_SHIFT * bool(cascade)
        weights = np.zeros((network.units + len(carried),) * 2, np.int64)
        bias = np.zeros(len(weights), np.int64)

        fractions, bounds = _outputs(network)
        curves = []
        for layer, span in zip(network.layers, network.spans, strict=True):
            finest = int(fractions[layer.reads].max())
            # In Python's integers, so that what is too large is refused before it overflows.
            whole = layer.weights.astype(object) << (finest - fractions[layer.reads]).astype(object)
            drive = layer.bias.astype(object) << finest
            reach = np.abs(whole) @ bounds[layer.reads].astype(object) + np.abs(drive)
            _check_width(width(reach.max()) + _GUARD_BITS, "sums")
            curves.append(curve := Curve(layer.unit, layer.shift + finest, int(reach.max())))
            if layer.unit == "linear":
                fractions[span] = curve.point if network.exact else min(curve.point, FRACTION)
                bounds[span] = curve.bound(int(fractions[span.start]))
            sources = places.copy()
            sources[carried[carried >= span.start]] = context[carried >= span.start]
            weights[np.ix_(places[span], sources[layer.reads])] = whole
            bias[places[span]] = (2 * drive + 1) << _GUARD_BITS - 1

        own = [int(fractions[span.start]) for span in network.spans]
        fractions, bounds = (np.insert(a, network.inputs, a[carried]) for a in (fractions, bounds))
        output_bits = width(int(bounds.max()))
        shifts, knots = tables(curves, own, largest(output_bits))
        # Only a linear unit's curve goes on to the ends of the outputs' range.
        read = np.append(0, np.flatnonzero(weights.any(axis=0)))
        ends = np.abs(knots).max(axis=(1, 2))
        bounds[network.inputs + len(carried) :] = ends.repeat([len(a) for a in network.layers])
        bounds[context] = bounds[places[carried]]
        formats = Formats(
            output_fraction=output_bits - 1,
            weight_bits=width(int(np.abs(weights).max())),
            weight_fraction=0,
            bias_bits=width(max(curve.reach for curve in curves) + 1) + _GUARD_BITS,
            bias_fraction=output_bits - 1 + _GUARD_BITS,
            step_shift=step_shift,
            rest_shift=step_shift,
            segment_shifts=shifts,
            blend_bits=max(int(np.diff(knots).max()).bit_length(), 1),
            unseen_bits=_GUARD_BITS + step_shift,
            unread_bits=output_bits - width(int(bounds[read].max())),
        )
        _check_width(max(formats.weight_bits, formats.bias_bits, output_bits), "numbers")
        blended = width(formats.most_potential(len(weights))) + formats.blend_bits
        _check_width(blended, "potentials", _MOST_BLENDED_BITS)
        array = FixedPoint(
            formats=formats,
            accuracy=0.0 if network.exact else 2.0**-FRACTION,
            weights=weights,
            bias=bias,
            inputs=network.inputs + len(carried),
            blocks=tuple(map(len, network.layers)),
            curves=knots,
            starts=np.zeros_like(bias),
        )
        return cls(network, _at_rest(array), fractions, places[carried])

    @property
    def cascade(self) -> bool:
        return self.array.formats.step_shift > 0

    @property
    def code_shift(self) -> int:
        """An input unit's output is its code times 2^this."""
        return int(self.fractions[0]) - self.network.scaling.shift

    @property
    def rest(self) -> Integers:
        """The outputs from which every row starts: those under an all-zero input."""
        return _outputs_at(self.array, self.array.starts)

    def run(self, codes: Integers, limit: int = Schedule().limit) -> Run:
        """Every unit's output for each row of codes, or for each step of each sequence in turn."""
        array, inputs = self.array, self.network.inputs
        length = codes.shape[-2] if self.network.recurrent else 1
        sequences = codes.reshape(-1, max(length, 1), inputs) << self.code_shift
        probes = np.tile(self.rest, (len(sequences), 1))
        runs = []
        for rows in sequences.swapaxes(0, 1):
            probes[:, :inputs] = rows
            runs.append(array.run(probes, limit))
            probes[:, inputs : array.inputs] = runs[-1].outputs[:, self.carried]
        return Run(
            np.stack([run.outputs for run in runs], axis=1).reshape(-1, array.units),
            np.stack([run.codes for run in runs], axis=1).ravel(),
            np.stack([run.steps for run in runs], axis=1).ravel(),
        )

    def recall(self, probes: Array, limit: int = Schedule().limit) -> Recall:
        """What the core answers to raw rows."""
        self.network.check_probes(probes)
        run = self.run(self.network.scaling.encode(probes), limit)
        states = self.decode(run.outputs[:, -self.network.outputs :])
        return Recall(self.network, states, run.codes, steps=run.steps)

    def decode(self, outputs: Integers) -> Reals:
        """The values of the network's output units."""
        return np.ldexp(outputs, -self.fractions[-self.network.outputs :])

    def encode(self, states: Reals) -> Integers:
        """The inverse of `decode`."""
        return np.asarray(np.ldexp(states, self.fractions[-self.network.outputs :]), np.int64)


def _fed_back(network: LayeredNetwork) -> Integers:
    """The units that some layer reads before they are worked out."""
    late = np.zeros(network.units, np.bool_)
    for layer, span in zip(network.layers, network.spans, strict=True):
        late[max(layer.first, span.start) : layer.reads.stop] = True
        if layer.unit == "linear" and late[span].any():
            raise InputError(
                "Linear units that are fed back have no bound, so the graded array has no width "
                "for them; feed back logistic, tanh or threshold units"
            )
    return np.flatnonzero(late)


def _outputs(network: LayeredNetwork) -> tuple[Integers, Integers]:
    """For each unit but the linear, the bits below its output's point, and its largest output."""
    fractions = np.zeros(network.units, np.int64)
    for layer, span in zip(network.layers, network.spans, strict=True):
        fractions[span] = FRACTION * (layer.unit in ("logistic", "tanh"))
    bounds = 1 << fractions

    # Inputs that share a layer with finer units take their point, or its weights would be wider.
    scaling, inputs = network.scaling, slice(network.inputs)
    mixed = (fractions[layer.reads].max() for layer in network.layers if layer.first < inputs.stop)
    fractions[inputs] = max(scaling.shift, *mixed, 0)
    bounds[inputs] = 2 ** (scaling.bits - scaling.signed) << fractions[0] - scaling.shift
    return fractions, bounds


def _outputs_at(array: FixedPoint, potentials: Integers) -> Integers:
    outputs = array.curve(potentials << array.formats.step_shift)
    outputs[: array.inputs] = 0
    return outputs


def _at_rest(array: FixedPoint) -> FixedPoint:
    """The same array, starting from where it rests under an all-zero input."""
    potentials = array.bias
    for _ in array.blocks:
        fields = array.fields(_outputs_at(array, potentials))
        potentials = (fields >> array.formats.step_shift) + array.bias
    return replace(array, starts=potentials)


def _check_width(bits: int, what: str, most: int = _MOST_BITS) -> None:
    if bits > most:
        raise InputError(
            f"This network needs {what} of {bits} bits, and the graded array has at most {most}; "
            "narrower weights (--bits) or inputs (--input-bits) need fewer"
        )
