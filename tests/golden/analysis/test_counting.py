import itertools

import numpy as np
import pytest
from hypothesis import given
from scipy.linalg import block_diag

from hopfab.golden.analysis.counting import count
from hopfab.golden.network import BinaryNetwork
from tests.reference import networks, random_network


def by_trying_all(network):
    states = 2 * (np.arange(2**network.units)[:, None] >> np.arange(network.units) & 1) - 1
    return states[(states * (states @ network.weights.T + network.bias) >= 0).all(axis=1)]


def assert_as_by_trying_all(network):
    wanted, counted = by_trying_all(network), count(network)
    assert counted.total == len(wanted)
    assert (counted.states is None) == (len(wanted) > 4096)
    if counted.states is not None:
        assert sorted(counted.states.tolist()) == sorted(wanted.tolist())


@given(networks(14))
def test_any_weights(network):
    assert_as_by_trying_all(network)


@pytest.mark.parametrize("density", [0.08, 0.3, 1])
@pytest.mark.parametrize("diagonal", [-1, 0, 2, 5, 9])
def test_sparse_weights_ties_and_units_that_hold_themselves(density, diagonal):
    rng = np.random.default_rng(diagonal + 1)
    weights = rng.integers(-1, 2, (16, 16)) * (rng.random((16, 16)) < density)
    np.fill_diagonal(weights, diagonal)
    assert_as_by_trying_all(BinaryNetwork.of(weights, rng.integers(-1, 2, 16), bits=5))


@pytest.mark.parametrize(
    ("patterns", "units", "kept", "zero"),
    [
        (3, 4, 16, 6),
        (3, 8, 80, 14),
        (3, 16, 2256, 14),
        (4, 8, 160, 40),
        (4, 16, 2080, 40),
        (5, 16, 3224, 122),
    ],
)
def test_orthogonal_patterns(patterns, units, kept, zero):
    rows = np.resize(
        list(itertools.product([1, -1], repeat=patterns))[: 2 ** (patterns - 1)], (units, patterns)
    )
    weights = rows @ rows.T
    assert count(BinaryNetwork.of(weights, bits=4)).total == kept
    assert count(BinaryNetwork.of(weights - patterns * np.eye(units), bits=4)).total == zero


@pytest.mark.parametrize(
    ("weights", "total"),
    [
        (np.eye(30), 2**30),
        (np.zeros((30, 30)), 2**30),
        (-np.eye(30), 0),
        (np.eye(100), 2**100),
        (np.ones((70, 70)) + 68 * np.eye(70), 2**70),
        # A unit turns only if all the others are against it.
        (np.ones((30, 30)) + 26 * np.eye(30), 2**30 - 60),
    ],
)
def test_many_fixed_points_are_counted_without_a_list(weights, total):
    assert count(BinaryNetwork.of(weights, bits=8)).total == total


def test_thirty_units_ignore_the_budget_and_more_keep_to_it():
    parts = [random_network(15, seed=seed, symmetric=True, bias=0) for seed in (1, 2)]
    weights = 4 * block_diag(*(part.weights for part in parts)) + np.eye(30)
    weights[0, 29] = 1  # joins them, and is too weak to turn a unit
    wanted = np.prod([len(by_trying_all(part)) for part in parts])
    assert count(BinaryNetwork.of(weights, bits=8), budget=0).total == wanted
    assert count(random_network(31, symmetric=True), budget=1000) is None
