"""Chooses the step and the widths with which fixed point follows a network to a given accuracy.

Four things move a resting state: stopping before u is quite at rest, rounding the weights and
bias, rounding the outputs, and the straight segments of g. Each gets a share of the accuracy,
divided by how much the network magnifies it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from hopfab.golden.continuous.model import Transfer
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals, largest, width
from hopfab.golden.graded import dynamics
from hopfab.golden.graded.fixed_point import FixedPoint, Formats
from hopfab.golden.network import GradedNetwork
from hopfab.golden.outcome import Status

DEFAULT_ACCURACY = 0.005
"""How far from the real equations' an output may come to rest."""

MOST_STEP_SHIFT = 14
_MOST_OUTPUT_FRACTION = 23
_MOST_WEIGHT_BITS = 25
_MOST_BIAS_BITS = 32
_MOST_TABLES, _MOST_TABLE_BITS = 3, 12
_NEAR_ONE = 1 - 1e-12
_MOST_MAGNIFICATION = 1000
_SAMPLE_WORK = 2**31  # resting states times the cube of the units


@dataclass(frozen=True)
class Block:
    """Consecutive units whose outputs are ``transfer`` of ``gain`` times their potentials."""

    units: int
    transfer: Transfer
    gain: float

    def outputs(self, potentials: Reals) -> Reals:
        return self.transfer.output(self.gain * potentials)


@dataclass(frozen=True)
class Magnification:
    """How far outputs at rest move for each unit of error in every field, or in every g."""

    fields: float = 1.0
    outputs: float = 1.0


def fixed_point(network: GradedNetwork, accuracy: float = DEFAULT_ACCURACY) -> FixedPoint:
    """The array for a network."""
    if not isinstance(accuracy, Real) or not 1e-5 <= float(accuracy) <= 0.1:
        raise InputError(f"The accuracy is from 1e-5 to 0.1, not {accuracy!r}")
    block = Block(network.units, network.model.transfer, network.gain)
    return size(network.weights, network.bias, [block], accuracy, _magnification(network))


def size(
    weights: Reals,
    bias: Reals,
    blocks: Sequence[Block],
    accuracy: float = DEFAULT_ACCURACY,
    magnification: Magnification = Magnification(),
) -> FixedPoint:
    """The array for these equations. Units before the first of the ``blocks`` are inputs."""
    inputs = len(weights) - sum(block.units for block in blocks)
    weights, bias = weights.copy(), bias.copy()
    weights[:inputs], bias[:inputs] = 0, 0
    gains = np.repeat([0, *(b.gain for b in blocks)], [inputs, *(b.units for b in blocks)])
    step_shift = _step_shift(weights * gains)

    # On the way to rest a unit may be on its steepest slope, however flat it ends.
    in_fields = accuracy / max(magnification.fields, gains.max(), 1)
    in_outputs = accuracy / max(magnification.outputs, 1)
    rest_fraction = _fraction(in_fields / 2)
    # The outputs' last bits flicker, and must not keep a field from counting as at rest.
    flicker = 2.0**-rest_fraction / (2 * max(np.linalg.norm(weights, axis=1).max(), 1))
    output_fraction = min(_fraction(min(in_outputs / 8, flicker)), _MOST_OUTPUT_FRACTION)

    reach = float((np.abs(weights).sum(axis=1) + np.abs(bias)).max())
    span = _span(blocks, reach, in_outputs / 4)
    spans, table_bits = _tables(blocks, span, in_outputs / 4)
    knots = np.outer(np.exp2(spans), np.linspace(-1, 1, 2**table_bits + 1))
    exact = [block.outputs(knots) for block in blocks]
    curves = _rounded(exact, output_fraction, output_fraction + 1)
    blend_bits = max(int(np.diff(curves).max()).bit_length(), 1)

    segment_fractions = [table_bits - 1 - span for span in spans]
    bias_fraction = max(rest_fraction + 3, segment_fractions[0] + blend_bits - step_shift)
    potential_fraction = bias_fraction + step_shift
    in_weights = accuracy / max(magnification.fields, 1) / math.sqrt(len(weights))
    weight_fraction = max(_fraction(in_weights / 4), potential_fraction - output_fraction)

    start_bits = min(_fraction(accuracy), output_fraction, _MOST_TABLE_BITS) + 1
    middles = (np.arange(2**start_bits) + 0.5) / 2 ** (start_bits - 1) - 1
    starts = np.array([block.transfer.inverse(middles) / block.gain for block in blocks])
    formats = Formats(
        output_fraction=output_fraction,
        weight_bits=width(round(np.abs(weights).max() * 2**weight_fraction)),
        weight_fraction=weight_fraction,
        bias_bits=width(round(max(np.abs(bias).max(), 2.0**span) * 2**bias_fraction)),
        bias_fraction=bias_fraction,
        step_shift=step_shift,
        rest_shift=potential_fraction - rest_fraction,
        segment_shifts=tuple(potential_fraction - fraction for fraction in segment_fractions),
        blend_bits=blend_bits,
    )
    if formats.weight_bits > _MOST_WEIGHT_BITS or formats.bias_bits > _MOST_BIAS_BITS:
        raise InputError(
            f"To come within {accuracy:g} this network needs weights of {formats.weight_bits} bits "
            f"and biases of {formats.bias_bits}, and the array has at most {_MOST_WEIGHT_BITS} and "
            f"{_MOST_BIAS_BITS}; a larger --accuracy, smaller weights or a lower gain needs fewer"
        )
    return FixedPoint(
        formats=formats,
        accuracy=float(accuracy),
        weights=_rounded(weights, weight_fraction, formats.weight_bits),
        bias=_rounded(bias, bias_fraction, formats.bias_bits),
        inputs=inputs,
        blocks=tuple(block.units for block in blocks),
        curves=curves,
        starts=_rounded(starts, bias_fraction, formats.bias_bits),
    )


def _step_shift(loop: Reals) -> int:
    """The largest k that is at most half of what Euler's method bears with all g at their steepest.

    For an eigenvalue z of the loop, a step multiplies an error by 1 - k (1 - z).
    """
    symmetric = np.array_equal(loop, loop.T)
    rates = 1 - (np.linalg.eigvalsh(loop) if symmetric else np.linalg.eigvals(loop))
    # A mode that grows, or hardly decays, is stepped finely enough to follow it.
    per_tau = np.abs(rates) ** 2 / np.maximum(np.abs(rates.real), 1 / 4)
    shift = max(math.ceil(math.log2(max(per_tau.max(), 1)) - 1e-9), 0)
    if shift > MOST_STEP_SHIFT:
        raise InputError(
            f"This network needs 2^{shift} steps for each time constant, and the array takes at "
            f"most 2^{MOST_STEP_SHIFT}; smaller weights, --alpha or --gain need fewer"
        )
    return shift


def _span(blocks: Sequence[Block], reach: float, error: float) -> int:
    """The tables cover ±2^this: every field that can arise, or until g is flat."""
    flat = max(float(block.transfer.inverse(np.array(1 - error))) / block.gain for block in blocks)
    steep = max(2 / block.gain for block in blocks)  # a probe may start this far out in any case
    return math.ceil(math.log2(min(max(reach, steep), flat)))


def _tables(blocks: Sequence[Block], span: int, error: float) -> tuple[list[int], int]:
    """The spans of nested tables, finest first, and their bits, for the fewest segments in all.

    g bends near zero and is nearly straight far out, so a second table can save most of the first.
    """
    options = [
        ([span - ratio * level for level in reversed(range(count))], bits)
        for bits in range(3, _MOST_TABLE_BITS + 1)
        for count in range(1, _MOST_TABLES + 1)
        for ratio in range(1, bits if count > 1 else 2)
    ]
    options.sort(key=lambda option: (len(option[0]) << option[1], len(option[0])))
    return next((o for o in options if _chord_error(blocks, *o) <= error), options[-1])


def _chord_error(blocks: Sequence[Block], spans: list[int], bits: int) -> float:
    errors, inner = [], 0.0
    for span in spans:
        points = np.linspace(0, 2.0**span, 2 ** (bits + 1) + 1)  # four to a segment; g is odd
        for curve in (block.outputs(points) for block in blocks):
            chords = np.interp(points, points[::4], curve[::4])
            errors.append(np.abs(chords - curve)[points >= inner].max())
        inner = 2.0**span
    return max(errors)


def deviation(network: GradedNetwork, states: Reals) -> float:
    """The most that the real equations move an output on from where the array has rested."""
    inside = states.clip(-_NEAR_ONE, _NEAR_ONE)
    return float(np.abs(dynamics.recall(network, inside).states - states).max(initial=0))


def _magnification(network: GradedNetwork) -> Magnification:
    """The worst at the patterns; or without any, at the states where random probes come to rest."""
    model, count = network.model, int(np.clip(_SAMPLE_WORK // network.units**3, 1, 64))
    probes = np.random.default_rng(0).uniform(-0.9, 0.9, (count, network.units))
    ends = dynamics.recall(network, network.patterns[:count] if len(network.patterns) else probes)
    fields = outputs = 1.0
    for state in ends.states[ends.codes == Status.SETTLED]:
        inside = state.clip(-_NEAR_ONE, _NEAR_ONE)
        slopes = model.gain * model.transfer.slope(model.transfer.inverse(inside))
        response = np.abs(np.linalg.pinv(np.eye(network.units) - slopes[:, None] * network.weights))
        fields = max(fields, (response @ slopes).max())
        outputs = max(outputs, response.sum(axis=1).max())
    return Magnification(min(fields, _MOST_MAGNIFICATION), min(outputs, _MOST_MAGNIFICATION))


def _fraction(error: float) -> int:
    """The fewest bits below the point whose last is no more than ``error``."""
    return math.ceil(-math.log2(error))


def _rounded(values: Reals | Sequence[Reals], fraction: int, bits: int) -> Integers:
    return np.rint(np.ldexp(values, fraction)).clip(-largest(bits), largest(bits)).astype(np.int64)
