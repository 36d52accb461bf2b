from itertools import product

import numpy as np
import pytest

from hopfab import InputError
from hopfab.golden import threshold
from hopfab.golden.threshold import Gate, corners, realize


def cube(inputs):
    return np.array(list(product((-1, 1), repeat=inputs)))


def outputs(gate, rows):
    return np.sign(rows @ gate.weights + gate.bias)


def cost(gate):
    return sum(map(abs, gate.weights)) + abs(gate.bias)


def cheapest(rows, reach):
    """Each table that weights up to ``reach`` give, with the least sum of magnitudes that does."""
    tried = np.array(list(product(range(-reach, reach + 1), repeat=rows.shape[1] + 1)))
    tried = tried[np.argsort(-np.abs(tried).sum(axis=1))]
    tables = np.sign(tried[:, :-1] @ rows.T + tried[:, -1:]).tolist()
    return dict(zip(map(tuple, tables), np.abs(tried).sum(axis=1), strict=True))


def partial_table(seed, inputs, count):
    random = np.random.default_rng(seed)
    rows = random.choice((-1, 1), (count, inputs))
    return np.sign(rows @ random.normal(size=inputs) + random.normal()), rows


def test_familiar_gates():
    assert realize([0, 0, 0, 1]) == Gate((1, 1), -1, smallest=True)
    assert realize([-1, -1, 1, 1]) == Gate((1, 0), 0, smallest=True)
    assert realize([True]) == Gate((), 1, smallest=True)
    assert realize([0, 1, 1, 0]) is None


def test_every_table_of_three_inputs_against_trying_all_weights():
    best = cheapest(cube(3), reach=3)
    gates = {table: realize(table) for table in product((-1, 1), repeat=8)}
    assert sum(gate is not None for gate in gates.values()) == 104
    for table, gate in gates.items():
        assert (gate and cost(gate)) == best.get(table)
        assert gate is None or tuple(outputs(gate, cube(3))) == table


def test_rows_left_out_are_free_and_rows_that_disagree_are_not():
    assert cost(realize([0, 1, 1], [[0, 0], [0, 1], [1, 0]])) == 3
    assert realize([0, 1], [[1, 0], [1, 0]]) is None


@pytest.mark.parametrize("seed", range(8))
def test_partial_tables_get_the_smallest_weights(seed):
    wanted, rows = partial_table(seed, inputs=5, count=9)
    gate = realize(wanted, rows)
    assert gate.smallest
    assert (outputs(gate, rows) == wanted).all()
    assert cost(gate) <= cheapest(rows, reach=2).get(tuple(wanted), np.inf)


def test_a_search_cut_short_still_gives_a_gate_and_says_so(monkeypatch):
    wanted, rows = partial_table(0, inputs=12, count=60)
    best = realize(wanted, rows)
    monkeypatch.setattr(threshold, "_MOST_NODES", 0)
    gate = realize(wanted, rows)
    assert (best.smallest, gate.smallest) == (True, False)
    assert cost(best) < cost(gate)
    assert (outputs(gate, rows) == wanted).all()


def test_every_row_of_a_long_table_counts():
    rows = cube(12)
    np.testing.assert_array_equal(corners(12), rows)
    fields = rows @ np.random.default_rng(0).normal(size=12)
    wanted = np.sign(fields)
    assert (outputs(realize(wanted), rows) == wanted).all()
    wanted[fields.argmax()] = -1
    assert realize(wanted) is None


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (([0, 1, 1],), "one output for each"),
        (([0, 1], [[0], [1], [1]]), "its 3 rows, not 2"),
        (([],), "are a list"),
        (([0, 1], [0, 1]), "a list of rows"),
        (([0, 1], [[0], [0, 1]]), "different lengths"),
        (([-1, 0, 1, 1],), "all ±1, or all 0 or 1"),
        ((["0", "1"],), "all ±1, or all 0 or 1"),
        ((np.ones(2**17),), "at most 16 inputs, not 17"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        realize(*table)
