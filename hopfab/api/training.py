"""Training: from a labelled table to a layered network."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from hopfab.api.splitting import examples_of, labels_of, split, split_every
from hopfab.arguments import PathLike, as_network, refuse
from hopfab.golden.errors import InputError, check_seed, is_within
from hopfab.golden.fixed import DEFAULT_BITS, check_bits
from hopfab.golden.layered.rules import learning, scaling
from hopfab.golden.layered.rules.backprop import Loss
from hopfab.golden.layered.rules.descent import Method, Recipe
from hopfab.golden.layered.rules.learning import Examples
from hopfab.golden.limits import MAX_BITS, MAX_STEPS, MAX_UNITS
from hopfab.golden.network import LayeredNetwork, Scaling, check_units
from hopfab.readers import Source
from hopfab.readers.labelled import read_labelled

Rule: TypeAlias = Literal["backprop", "perceptron", "delta", "competitive"]
Hidden: TypeAlias = Literal["logistic", "tanh", "threshold"]

HIDDEN, BITS = 32, 8


def train(
    data: Source,
    labels: ArrayLike | None = None,
    *,
    test: Source | None = None,
    test_labels: ArrayLike | None = None,
    holdout: float | None = None,
    test_every: int | None = None,
    rule: Rule = "backprop",
    hidden: int | Sequence[int] | None = None,
    unit: Hidden | None = None,
    recurrent: int | None = None,
    chained: bool = False,
    bits: int | None = None,
    input_bits: int | None = None,
    method: Method | None = None,
    loss: Loss | None = None,
    batch: int | Literal["all"] | None = None,
    rate: float | None = None,
    momentum: float | None = None,
    epochs: int | None = None,
    start: LayeredNetwork | PathLike | None = None,
    frozen: Iterable[int] | Mapping[int, ArrayLike] = (),
    seed: int = 0,
) -> LayeredNetwork:
    """Trains a network to give each row its label. It keeps its test rows, and its `accuracy`.

    Args:
        data: A file or rows, with the label last. An array of sequences trains a recurrent network.
        labels: The labels, if they are not in ``data``.
        test, test_labels: The same, to test on. Left out, rows are held out.
        holdout: The share of each class to hold out. Left out, a fifth, unless there are few rows.
        test_every: Or holds out one row in so many, whatever its class.
        rule: ``backprop``; or for a single layer, ``perceptron``, ``delta`` or ``competitive``.
        hidden: The size of each hidden layer, or 0 for none; or the units that compete. 32.
        unit: Of the hidden layers: ``logistic``, which is the default, ``tanh`` or ``threshold``.
        recurrent: Makes hidden layers read themselves. Each so many rows are one sequence.
        chained: Whether each output also feeds those after it.
        bits: The width of a weight. 8, or 4 with threshold hidden units.
        input_bits: The most that an input takes. 8; 6 for threshold units, or 3 if they recur.
        method, loss, batch, rate, momentum, epochs: The `Recipe`.
        start: A network to train further. It keeps its layers, scaling and labels.
        frozen: Its layers that keep their weights, from 0; or for each, a mask of those weights.
        seed: Fixes the first weights, the order of the rows and the noise.
    """
    check_seed(seed)
    descent = {"method": method, "loss": loss, "batch": batch, "rate": rate, "momentum": momentum}
    layout = {"unit": unit, "chained": chained}
    masks = dict(frozen) if isinstance(frozen, Mapping) else dict.fromkeys(frozen, True)
    if rule not in get_args(Rule):
        raise InputError(f"--rule is one of {', '.join(get_args(Rule))}, not {rule!r}")
    if rule != "backprop":
        refuse("is for --rule backprop", **descent, **layout, recurrent=recurrent, start=start)
    if start is None:
        refuse("is for a network given with --start", frozen=masks)
    else:
        refuse(
            "is that of the network to --start from", **layout, hidden=hidden, input_bits=input_bits
        )
        start = _resumed(start, masks, bits)
    if test is None:
        refuse("is for --test", test_labels=test_labels)
    else:
        refuse("is for a table without --test", holdout=holdout, test_every=test_every)
    if test_every is not None:
        refuse("is for a table without --test-every", holdout=holdout)
    if chained or (start and start.layers[-1].unit != "linear"):
        if loss == "entropy" or unit == "threshold":
            raise InputError(
                "Logistic outputs, as --chained has, take --loss squared and no thresholds"
            )
        descent["loss"] = "squared"
    settings: dict[str, Any] = {name: value for name, value in descent.items() if value is not None}
    recipe, sizes = Recipe(**settings, epochs=epochs), _sizes(hidden)
    if unit not in (None, *get_args(Hidden)):
        raise InputError(f"--unit is one of {', '.join(get_args(Hidden))}, not {unit!r}")
    if bits is None:
        bits = start.bits if start else DEFAULT_BITS if unit == "threshold" else BITS
    check_bits(bits)

    table = read_labelled(data, "The data", labels)
    names, inputs = start.labels if start else labels_of(table), table.values.shape[1]
    if recurrent is None and table.shape:
        recurrent = table.shape[0]
    _check_sequences(recurrent, start, rule == "backprop" and bool(sizes))
    examples = examples_of(table, names, start.inputs if start else inputs, recurrent or 1)
    if test_every is not None:
        examples, tests = split_every(examples, test_every)
    elif test is None:
        examples, tests = split(examples, holdout)
    else:
        table = read_labelled(test, "The test data", test_labels)
        steps = table.shape[0] if table.shape and recurrent else recurrent or 1
        tests = examples_of(table, names, inputs, steps)

    whole = unit == "threshold" or rule in ("perceptron", "delta")
    scale = start.scaling if start else _scaling(examples, input_bits, bits, whole, bool(recurrent))
    if rule != "backprop":
        network = _one_layer(rule, examples, scale, hidden, bits, epochs, seed)
        return _tested(network, tests, network.run(scale.unrounded(tests.flat)))
    shapes = learning.shapes_of(
        inputs,
        sizes,
        len(names),
        unit or "logistic",
        recipe.loss,
        recurrent=bool(recurrent),
        chained=chained,
    )
    check_units(inputs + sum(shape.size for shape in shapes))
    network, model = learning.learn(
        examples, scale, start or shapes, bits=bits, recipe=recipe, frozen=masks, seed=seed
    )
    return _tested(network, tests, learning.real_states(model, network, tests.rows))


def _sizes(hidden: int | Sequence[int] | None) -> list[int]:
    sizes = np.ravel(HIDDEN if hidden is None else hidden).tolist()
    if not all(is_within(size, len(sizes) > 1, MAX_UNITS) for size in sizes):
        raise InputError(
            f"--hidden is from 1 to {MAX_UNITS:,} a layer, or 0 for none, not {hidden}"
        )
    return [size for size in sizes if size]


def _resumed(
    start: LayeredNetwork | PathLike, frozen: Iterable[int], bits: int | None
) -> LayeredNetwork:
    network = as_network(start)
    if not isinstance(network, LayeredNetwork) or len(set(network.labels)) != network.outputs:
        raise InputError("--start takes a layered network that has one output for each label")
    for layer in frozen:
        if not is_within(layer, 0, len(network.layers) - 1):
            raise InputError(
                f"--frozen is a layer from 0 to {len(network.layers) - 1}, not {layer!r}"
            )
        if bits is not None and bits < network.layers[layer].bits:
            raise InputError(f"Layer {layer} is frozen, and its weights do not fit --bits {bits}")
    return network


def _check_sequences(steps: int | None, start: LayeredNetwork | None, has_hidden: bool) -> None:
    if steps is not None and not is_within(steps, 2, MAX_STEPS):
        raise InputError(
            f"--recurrent is a sequence's steps, from 2 to {MAX_STEPS:,}, not {steps!r}"
        )
    if steps and not has_hidden:
        raise InputError("Sequences take --rule backprop and a hidden layer")
    if start and start.recurrent != bool(steps):
        raise InputError("Give --recurrent just if the network to --start from is recurrent")


def _scaling(
    examples: Examples, most: int | None, bits: int, whole: bool, recurrent: bool
) -> Scaling:
    """With ``whole``, the inputs' values are their codes."""
    if most is None:
        # A recurrent layer's weights, all on one scale, must suit both codes and values of ±1.
        most = (3 if recurrent else 6) if whole else BITS
    # Narrow weights cannot be large, so it falls to the inputs to make a unit steep.
    return scaling.fitted(examples.flat, most, point=MAX_BITS if whole else max(6 - bits, 0))


def _one_layer(
    rule: Literal["perceptron", "delta", "competitive"],
    examples: Examples,
    scale: Scaling,
    hidden: int | Sequence[int] | None,
    bits: int,
    epochs: int | None,
    seed: int,
) -> LayeredNetwork:
    from hopfab.golden.layered.rules import competitive, perceptron, single  # which need Numba

    if rule != "competitive":
        refuse(f"is not for --rule {rule}, which has one layer", hidden=hidden)
        return single.learn(examples, scale, rule, bits=bits, epochs=epochs or perceptron.EPOCHS)
    rows, labels = examples.flat, examples.labels
    units = max(min(HIDDEN, len(rows) // 4), len(labels)) if hidden is None else hidden
    if len(_sizes(units)) != 1:
        raise InputError(f"For --rule competitive, --hidden is the size of one layer, not {hidden}")
    return competitive.compete(
        rows,
        scale,
        _sizes(units)[0],
        np.random.default_rng(seed),
        classes=examples.classes.ravel(),
        labels=labels,
        bits=bits,
        epochs=epochs or competitive.EPOCHS,
    )


def _tested(network: LayeredNetwork, tests: Examples, real: ArrayLike) -> LayeredNetwork:
    """The network with its test rows, and the accuracy on them of the ``real`` units' values."""
    classes = np.array([network.labels.index(label) for label in tests.labels])[tests.classes]
    rows, classes = (tests.rows, classes) if network.recurrent else (tests.flat, classes.ravel())
    network = network.changed(test_rows=rows, test_classes=classes)
    return network.changed(float_accuracy=network.score(np.asarray(real)[..., -network.outputs :]))
