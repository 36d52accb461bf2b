"""From labelled rows to a layered network, by back-propagation."""

import math
from collections.abc import Sequence

import numpy as np

from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.layered.backprop import Model, Shape
from hopfab.golden.layered.descent import Recipe, descend, T
from hopfab.golden.layered.rounding import Quantiser
from hopfab.golden.network import LayeredNetwork, Scaling
from hopfab.golden.network.base import Array
from hopfab.golden.network.layers import Unit
from hopfab.golden.threads import one_thread

T.update(init=0.5, out=1.0, blend=0.0)


def shapes_of(
    inputs: int,
    hidden: Sequence[int],
    unit: Unit,
    outputs: Shape | tuple[int, Unit],
    *,
    recurrent: bool = False,
    chained: bool = False,
) -> list[Shape]:
    shapes, first, stop = [], 0, inputs
    for size in hidden:
        shapes.append(Shape(size, unit, slice(first, stop + size * recurrent)))
        first, stop = stop, stop + size
    count, last = outputs
    if chained:
        return shapes + [Shape(1, last, slice(first, stop + earlier)) for earlier in range(count)]
    return [*shapes, Shape(count, last, slice(first, stop))]


@one_thread
def learn(
    shapes,
    scaling: Scaling,
    rows: Reals,
    classes: Integers,
    labels,
    *,
    bits: int,
    recipe: Recipe,
    seed: int,
):
    rng = np.random.default_rng(seed)
    model = Model(len(scaling), shapes)
    inputs = (scaling.encode(rows) / 2**scaling.shift).astype(np.float32)
    flat = inputs.reshape(-1, model.inputs)
    spreads = np.ones(len(model.centres))
    model.centres[: model.inputs] = flat.mean(axis=0)
    variances = flat.var(axis=0)
    spreads[: model.inputs] = math.sqrt(variances.mean()) or 1
    paces = model.blank()
    for shape, span in zip(shapes, model.spans):
        if shape.unit == "logistic":
            model.centres[span], spreads[span] = 0.5, 0.5
    for layer, shape in enumerate(shapes):
        gain = 2 if shape.unit == "logistic" else T["out"] if shape.unit == "linear" else 1
        paces.weights[layer][:] = gain / spreads[shape.reads] / math.sqrt(shape.fan_in)
        paces.biases[layer][:] = gain / 4
    model.parameters.flat[:] = T["init"] * paces.flat * rng.standard_normal(len(paces.flat))
    quantiser = Quantiser(model, bits)
    targets = np.eye(len(labels), dtype=np.float32)[classes]
    curve = descend(model, quantiser, inputs, targets, paces=paces.flat, recipe=recipe, rng=rng)
    return LayeredNetwork.of(
        quantiser.layers(), scaling, labels, outputs=len(labels), curve=curve, rule="backprop"
    ), model
