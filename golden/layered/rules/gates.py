"""A truth table as threshold units: one for each output if that can be, or else two layers."""

from typing import Literal, get_args

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.golden.layered.rules.covering import Cover, cover
from hopfab.golden.layered.rules.perceptron import Learned, delta, perceptron
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from hopfab.golden.threshold import demands, separate

Rule = Literal["program", "perceptron", "delta"]

MOST_HIDDEN = 128  # for each output
_MOST_KEPT = 4096  # rows that are saved, for checks of the hardware


def synthesise(rows: Integers, wanted: Integers, rule: Rule = "program") -> LayeredNetwork:
    """A network that gives ``wanted`` for ``rows``. It takes bits, and no field there is zero.

    Args:
        rows: Of inputs in ±1, no two the same.
        wanted: For each row, its outputs: ±1, or 0 where either will do.
        rule: What finds the weights. Only the linear ``program`` adds a hidden layer.
    """
    if rule not in get_args(Rule):
        raise InputError(f"The rule is one of {', '.join(get_args(Rule))}, not {rule!r}")
    tables = [(rows[column != 0], column[column != 0]) for column in wanted.T]
    found = [separate(demands(*table)) for table in tables]
    units = [each and each[0] for each in found]
    curve = np.zeros(0)
    if rule != "program":
        runs = [
            _learned(rule, place, *table, unit)
            for place, (table, unit) in enumerate(zip(tables, units, strict=True), 1)
        ]
        units, epochs = [run.weights for run in runs], max(len(run.curve) for run in runs)
        curve = np.mean(
            [np.pad(run.curve, (0, epochs - len(run.curve)), "edge") for run in runs], 0
        )
    if all(unit is not None for unit in units):
        layers = [_on_bits(np.array(units))]
    else:
        covers = [
            _covered(place, *table, unit)
            for place, (table, unit) in enumerate(zip(tables, units, strict=True), 1)
        ]
        layers = _joined(covers)

    kept = np.unique(np.linspace(0, len(rows) - 1, _MOST_KEPT).round().astype(np.int64))
    single = wanted.shape[1] == 1
    network = LayeredNetwork.of(
        layers, Scaling.identity(rows.shape[1], 0, 1), ("0", "1") if single else ()
    )
    given = network.run(rows > 0)[:, -network.outputs :]
    if (given * wanted < 0).any():
        raise ArithmeticError("The units do not give the truth table")
    return network.changed(
        test_rows=rows[kept] > 0,
        test_classes=(wanted[kept, 0] > 0) & single,
        curve=curve,
        rule="synthesised" if rule == "program" else rule,
    )


def _learned(
    rule: Rule, output: int, rows: Integers, wanted: Integers, unit: Integers | None
) -> Learned:
    if unit is None:
        raise InputError(
            f"Output {output} is not a threshold function, so the {rule} rule cannot learn it; "
            "leave out --rule, and a hidden layer is added"
        )
    run = (perceptron if rule == "perceptron" else delta)(rows, wanted)
    if run.wrong:
        raise InputError(
            f"After {len(run.curve):,} epochs the {rule} rule leaves {run.wrong:,} of output "
            f"{output}'s rows wrong, though one unit can compute it; leave out --rule"
        )
    return run


def _covered(output: int, rows: Integers, wanted: Integers, unit: Integers | None) -> Cover:
    if unit is not None:
        return Cover(unit[None], np.array([1, 0]))
    if found := cover(rows, wanted, MOST_HIDDEN):
        return found
    raise InputError(
        f"Output {output} is not a threshold function, and no hidden layer of up to {MOST_HIDDEN} "
        "units was found for it; split the table, or let `hopfab train` come near it"
    )


def _joined(covers: list[Cover]) -> list[Layer]:
    """Two layers, in which hidden units that are equal or opposite are shared."""
    hidden = np.vstack([each.hidden for each in covers])
    signs = np.sign(hidden[np.arange(len(hidden)), (hidden != 0).argmax(axis=1)])
    shared, places = np.unique(signs[:, None] * hidden, axis=0, return_inverse=True)
    owners = np.repeat(np.arange(len(covers)), [len(each.hidden) for each in covers])
    weights = np.zeros((len(covers), len(shared)), np.int64)
    np.add.at(weights, (owners, places), signs * np.hstack([each.output[:-1] for each in covers]))
    bias = [each.output[-1] for each in covers]
    return [_on_bits(shared), Layer.of(weights, bias, "threshold", first=hidden.shape[1] - 1)]


def _on_bits(units: Integers) -> Layer:
    """The layer that has, for bits b, the fields that these units have for x = 2b - 1."""
    weights, bias = units[:, :-1], units[:, -1]
    return Layer.of(2 * weights, bias - weights.sum(axis=1), "threshold")
