import re
from itertools import combinations_with_replacement

import numpy as np
import pytest

import hopfab
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import extend, store
from hopfab.golden.rules.connections import strongest

STATES = random_states(np.random.default_rng(0), 7, 40)


def inputs(network):
    return (network.weights != 0).sum(axis=1).max()


@pytest.mark.parametrize("most", [1, 2, 5, 12, 13])
@pytest.mark.parametrize("levels", [1, 3, 1000])
def test_the_strongest_are_those_that_a_greedy_loop_takes(most, levels):
    worth = np.random.default_rng(most).integers(levels, size=(12, 12)).astype(float)
    worth += worth.T
    kept = np.zeros((12, 12), bool)
    for i, j in sorted(combinations_with_replacement(range(12), 2), key=lambda at: -worth[at]):
        if kept[i].sum() < most and kept[j].sum() < most:
            kept[i, j] = kept[j, i] = True
    assert np.array_equal(strongest(worth, most), kept)


@pytest.mark.parametrize(("bits", "most"), [(2, 14), (4, 9), (16, 9), (4, 1000)])
def test_no_unit_has_more_inputs_than_allowed(bits, most):
    network = store(Patterns(STATES), bits=bits, connections=most)
    assert inputs(network) <= most
    assert np.array_equal(network.weights, network.weights.T)
    assert (STATES * (STATES.astype(int) @ network.weights.T + network.bias) > 0).all()


def test_training_connects_the_units_that_tell_of_each_other():
    rng = np.random.default_rng(0)
    group = rng.permutation(np.arange(40) // 4)
    network = store(Patterns(random_states(rng, 12, 10)[:, group]), connections=3)
    rows, columns = np.nonzero(network.weights)
    assert np.mean(group[rows] == group[columns]) > 0.7  # a tenth by chance


def test_a_saved_network_keeps_its_limit_until_another_is_given(tmp_path):
    hopfab.store(STATES[:5], connections=9).save(path := tmp_path / "net.npz")
    grown = hopfab.store(STATES[5:], "trained", onto=path)
    assert (inputs(grown), len(grown.patterns), grown.lost) == (9, 7, ())
    assert 9 < inputs(hopfab.store(STATES[5:], onto=path, connections=15)) <= 15


def test_a_network_that_is_sparse_by_chance_has_no_limit():
    start = store(Patterns(STATES[:2]))
    assert inputs(extend(start, Patterns(STATES[2:]))) > inputs(start)


def test_the_circuit_has_resistors_only_for_the_connections():
    network = store(Patterns(STATES), connections=9)
    text = Subcircuit.of(Crossbar.of(network)).text
    pairs = re.findall(r"^R\S+ (?:out|inv)(\d+) cap(\d+) ", text, re.MULTILINE)
    assert len(pairs) <= 9 * 40
    assert sorted([int(to), int(of)] for of, to in pairs) == np.argwhere(network.weights).tolist()


def test_advice_to_allow_more_connections_is_true():
    with pytest.raises(InputError, match="--connections 1, training") as caught:
        store(Patterns(STATES), connections=1)
    advised = re.search(r"With --connections (\d+)", str(caught.value))
    store(Patterns(STATES), connections=int(advised[1]))
