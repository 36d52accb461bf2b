from itertools import permutations, product

import numpy as np
import pytest

from hopfab import InputError
from hopfab.golden.layered.rules.gates import synthesise
from hopfab.golden.layered.rules.perceptron import delta, perceptron
from hopfab.golden.threshold import corners, realize


def outputs(network, rows):
    """From the weights alone. A zero field gives 0, and so fails any comparison."""
    values = (rows + 1) // 2
    for layer in network.layers:
        values = np.sign(values @ layer.weights.T + layer.bias)
    return values


def classes(inputs):
    """A table of each class under permuting and negating inputs, and the class's size."""
    rows, tables = corners(inputs), (corners(2**inputs) > 0).astype(float)
    least = np.full(len(tables), np.inf)
    for order, signs in product(permutations(range(inputs)), rows):
        moved = (rows[:, order] * signs > 0) @ 2 ** np.arange(inputs)
        least = np.minimum(least, tables @ 2.0**moved)
    _, first, sizes = np.unique(least, return_index=True, return_counts=True)
    return zip(tables[first], sizes, strict=True)


@pytest.mark.parametrize(("inputs", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_the_number_of_threshold_functions(inputs, count):
    assert sum(size for table, size in classes(inputs) if realize(table)) == count


def test_every_function_of_three_inputs():
    rows, hidden = corners(3), []
    for wanted in corners(8)[:, :, None]:
        network = synthesise(rows, wanted)
        np.testing.assert_array_equal(outputs(network, rows), wanted)
        hidden.append(network.units - 4)
    assert (hidden.count(0), max(hidden)) == (104, 3)


@pytest.mark.parametrize(("inputs", "columns"), [(4, 3), (5, 2), (6, 2), (7, 1)])
def test_random_partial_tables(inputs, columns):
    rows = corners(inputs)
    wanted = np.random.default_rng(inputs).choice([-1, -1, 0, 1, 1], (len(rows), columns))
    network = synthesise(rows, wanted)
    assert (outputs(network, rows) == wanted)[wanted != 0].all()
    assert len(network.layers[0]) <= columns * len(rows) // 6


def test_parity_takes_a_unit_an_input_and_an_adder_shares_its_carry():
    rows = corners(10)
    assert len(synthesise(rows, rows[:, 1:].prod(axis=1, keepdims=True)).layers[0]) == 9
    rows = corners(3)
    wanted = np.column_stack([rows.prod(axis=1), np.sign(rows.sum(axis=1)), -np.ones(8, int)])
    network = synthesise(rows, wanted[:, :2])
    assert len(network.layers[0]) == 3
    np.testing.assert_array_equal(outputs(synthesise(rows, wanted), rows), wanted)


def test_a_large_table_without_order_is_refused():
    wanted = np.random.default_rng(0).choice([-1, 1], (2**13, 1))
    with pytest.raises(InputError, match="no hidden layer of up to 128"):
        synthesise(corners(13), wanted)


def test_the_perceptron_learns_just_the_threshold_functions():
    assert sum(not perceptron(corners(3), wanted, 50).wrong for wanted in corners(8)) == 104


def test_the_delta_rule_descends_to_the_least_squares():
    rows = corners(3)
    wanted = np.array([1, -1, -1, 1, 1, 1, 1, -1])
    run = delta(rows, wanted)
    _, residual, *_ = np.linalg.lstsq(np.column_stack([rows, np.ones(8)]), wanted)
    assert run.wrong
    assert (np.diff(run.curve) < 1e-12).all()
    assert run.curve[-1] == pytest.approx(residual[0] / 8)


@pytest.mark.parametrize("rule", ["perceptron", "delta"])
def test_a_rule_learns_several_outputs(rule):
    rows = corners(5)
    wanted = np.sign(np.column_stack([rows.sum(axis=1), rows @ [1, -1, 0, 0, 0] - 1]))
    network = synthesise(rows, wanted, rule)
    np.testing.assert_array_equal(outputs(network, rows), wanted)
    assert network.curve[-1] < network.curve[0]
