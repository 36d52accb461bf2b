"""From labelled rows to a layered network, by back-propagation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.layered.rules.backprop import Loss, Model, Shape
from hopfab.golden.layered.rules.descent import Recipe, descend
from hopfab.golden.layered.rules.rounding import Quantiser
from hopfab.golden.network import LayeredNetwork, Scaling
from hopfab.golden.network.base import Array
from hopfab.golden.network.layers import Unit
from hopfab.golden.threads import one_thread

_START = 0.5  # a first weight's standard deviation, as a share of its pace
_NOISE, _MOST_NOISE = 0.1, 0.5  # of the gap between classes; of the inputs' spread
_MOST_NEED = 2
_GAP_ROWS, _GAP_OTHERS = 32, 8192
_ROOMY_BITS = 16  # of a weight and an input together, which leave room for any sum of products


@dataclass(frozen=True, eq=False)
class Examples:
    """Raw ``rows``, as (sequences, steps, features), and for each its place among the labels."""

    rows: Reals
    classes: Integers
    labels: Sequence[str]

    @property
    def flat(self) -> Reals:
        return self.rows.reshape(-1, self.rows.shape[-1])


def shapes_of(
    inputs: int,
    hidden: Sequence[int],
    outputs: int,
    unit: Unit,
    loss: Loss,
    *,
    recurrent: bool = False,
    chained: bool = False,
) -> list[Shape]:
    """Each layer reads the one before it.

    If ``recurrent``, a hidden layer also reads itself. If ``chained``, an output also reads the
    outputs before it.
    """
    shapes, first, stop = [], 0, inputs
    for size in hidden:
        shapes.append(Shape(size, unit, slice(first, stop + size * recurrent)))
        first, stop = stop, stop + size
    last: Unit = "logistic" if loss == "squared" and unit != "threshold" else "linear"
    if chained:
        return shapes + [Shape(1, last, slice(first, stop + before)) for before in range(outputs)]
    return [*shapes, Shape(outputs, last, slice(first, stop))]


@one_thread
def learn(
    examples: Examples,
    scaling: Scaling,
    start: Sequence[Shape] | LayeredNetwork,
    *,
    bits: int,
    recipe: Recipe = Recipe(),
    frozen: Mapping[int, ArrayLike] = {},
    seed: int = 0,
) -> tuple[LayeredNetwork, Model]:
    """The trained network, and the model whose rounding it is.

    Args:
        start: Layers to fill with small random weights, or a network to go on from.
        frozen: By layer, a mask of the weights that keep their values. A unit whose weights are
            all frozen keeps its bias too.
    """
    rng = np.random.default_rng(seed)
    inputs = scaling.encode(examples.rows).astype(np.float32) / 2**scaling.shift
    flat = inputs.reshape(-1, len(scaling))
    model = Model(len(scaling), _shapes_in(start) if isinstance(start, LayeredNetwork) else start)
    model.centres[: model.inputs] = flat.mean(axis=0)
    for shape, span in zip(model.shapes, model.spans, strict=True):
        model.centres[span] = 0.5 * (shape.unit == "logistic")
    centred = flat - model.centres[: model.inputs]
    spread = math.sqrt(np.vdot(centred, centred) / centred.size) or 1.0

    paces, kept = _paces(model, spread, frozen), {}
    if isinstance(start, LayeredNetwork):
        steps = _take_up(model, start, examples.rows)
        kept = {layer: steps[layer] for layer in frozen}
    else:
        model.parameters.flat[:] = _START * paces * rng.standard_normal(len(paces))
    noise = 0.0
    if inputs.shape[1] == 1:  # in a sequence it would pile up
        # Noise keeps the boundaries away from the rows, which matters while weights outnumber them.
        gap, need = _gap(centred, examples.classes.ravel(), rng), math.sqrt(len(paces) / len(flat))
        noise = min(_NOISE * gap * min(need, _MOST_NEED), _MOST_NOISE * spread)

    quantiser, outputs = Quantiser(model, bits, kept), len(examples.labels)
    if bits + scaling.bits > _ROOMY_BITS:
        _check_widths(LayeredNetwork.of(quantiser.layers(), scaling))
    targets = np.eye(outputs, dtype=np.float32)[examples.classes]
    curve = descend(
        model, quantiser, inputs, targets, paces=paces, noise=noise, recipe=recipe, rng=rng
    )
    network = LayeredNetwork.of(
        quantiser.layers(), scaling, examples.labels, outputs=outputs, curve=curve, rule="backprop"
    )
    return network, model


def real_states(model: Model, network: LayeredNetwork, rows: Reals) -> Array:
    """The outputs for sequences of raw rows, with neither inputs nor weights rounded."""
    inputs = network.scaling.unrounded(rows) / 2**network.scaling.shift
    values = model.run(inputs.astype(model.dtype).transpose(1, 2, 0))
    return values[:, -network.outputs :].transpose(2, 0, 1)


def _check_widths(untrained: LayeredNetwork) -> None:
    """Refuses what the graded array cannot hold. Training changes a sum's width but little."""
    if not untrained.exact:
        from hopfab.golden.layered.fixed import FixedLayers  # which few trainings need

        FixedLayers.of(untrained)


def _paces(model: Model, spread: float, frozen: Mapping[int, ArrayLike]) -> Array:
    """Sizes of weights that take each unit through the steep part of its curve, and no further."""
    spreads = np.where(model.centres, 0.5, 1.0)  # logistic units have half the range of the others
    spreads[: model.inputs] = spread
    paces = model.blank()
    for shape, weights, bias in zip(model.shapes, paces.weights, paces.biases, strict=True):
        width = 2 if shape.unit == "logistic" else 1
        weights[:], bias[:] = width / spreads[shape.reads] / math.sqrt(shape.fan_in), width / 4
    for layer, mask in frozen.items():
        try:
            still = np.broadcast_to(np.asarray(mask, np.bool_), paces.weights[layer].shape)
        except ValueError as error:
            size = "{} by {}".format(*paces.weights[layer].shape)
            raise InputError(f"The mask of layer {layer} must be {size}, as its weights") from error
        paces.weights[layer][still] = paces.biases[layer][still.all(axis=1)] = 0
    return paces.flat


def _gap(points: Array, classes: Integers, rng: np.random.Generator) -> float:
    """How far a row is from the nearest of another class: the lower quartile of a sample."""
    some = rng.permutation(len(points))[:_GAP_ROWS]
    others = slice(None, None, -(-len(points) // _GAP_OTHERS))
    lengths = np.einsum("ij,ij->i", points, points)
    squares = lengths[some, None] + lengths[others] - 2 * points[some] @ points[others].T
    nearest = np.where(classes[some, None] == classes[others], np.inf, squares).min(axis=1)
    return math.sqrt(max(np.sort(nearest)[len(some) // 4], 0))


def _shapes_in(network: LayeredNetwork) -> list[Shape]:
    return [Shape(len(layer), layer.unit, layer.reads) for layer in network.layers]


def _take_up(model: Model, network: LayeredNetwork, rows: Reals) -> list[float]:
    """Gives the model the network's numbers. Returns the step of each layer."""
    values, steps = network.run(network.scaling.encode(rows[:_GAP_OTHERS])), []
    parameters = model.parameters
    for layer, weights, bias in zip(
        network.layers, parameters.weights, parameters.biases, strict=True
    ):
        step = 2.0**-layer.shift
        if network.exact:  # whose whole numbers have lost their scale
            step *= 4 / (float(layer.net(values).std()) or 1.0)
        weights[:] = layer.weights * step
        middle = layer.bias + 0.5 * (layer.unit == "threshold")  # of the biases that act alike
        bias[:] = (middle + layer.weights @ model.centres[layer.reads]) * step
        steps.append(step)
    return steps
