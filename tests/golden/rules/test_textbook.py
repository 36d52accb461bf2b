from itertools import permutations

import numpy as np
import pytest
from scipy.linalg import hadamard

from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import store, textbook


def drawn(count, units):
    return random_states(np.random.default_rng(0), count, units)


def slow_hebb(patterns):
    rows = patterns.astype(int)
    return sum(np.outer(x, x) for x in rows) - len(rows) * np.eye(rows.shape[1])


def slow_storkey(patterns):
    units = patterns.shape[1]
    weights = np.zeros((units, units))
    for x in patterns:
        old = weights.copy()
        for i, j in permutations(range(units), 2):
            others = [k for k in range(units) if k not in (i, j)]
            h_ij, h_ji = old[i, others] @ x[others], old[j, others] @ x[others]
            weights[i, j] += (x[i] * x[j] - x[i] * h_ji - h_ij * x[j]) / units
    return weights


def test_hebb_weights_that_fit_are_kept():
    patterns = drawn(7, 20)
    assert np.array_equal(store(Patterns(patterns), "hebb").weights, slow_hebb(patterns))


def test_hebb_sums_do_not_wrap_at_eight_bits():
    patterns = np.repeat(drawn(2, 6), 200, axis=0)
    assert np.array_equal(store(Patterns(patterns), "hebb", bits=10).weights, slow_hebb(patterns))


def test_storkey_equals_its_definition():
    assert np.allclose(textbook.storkey(drawn(6, 9)), slow_storkey(drawn(6, 9)))


def test_projection_equals_the_pseudoinverse_with_dependent_patterns():
    patterns = np.vstack([drawn(8, 24), -drawn(8, 24)[:3]])
    expected = np.linalg.pinv(patterns) @ patterns
    np.fill_diagonal(expected, 0)
    assert np.allclose(textbook.projection(patterns), expected, atol=1e-6)


@pytest.mark.parametrize("patterns", [hadamard(8), drawn(30, 7)])
def test_projection_onto_everything_does_not_magnify_rounding_error(patterns):
    assert not store(Patterns(patterns.astype(np.int8)), "projection").weights.any()


def test_one_outlier_does_not_round_the_other_weights_away():
    weights = np.random.default_rng(0).normal(size=(64, 64))
    weights[0, 1] = 8
    ternary = textbook.fit(weights, 2)
    # The best ternary quantiser of a normal variable has a correlation of 0.9 with it.
    assert np.corrcoef(weights.ravel(), ternary.ravel())[0, 1] > 0.88


@pytest.mark.parametrize(
    ("rule", "held", "too_many"), [("hebb", 6, 30), ("storkey", 30, 80), ("projection", 50, 120)]
)
def test_capacity(rule, held, too_many):
    assert not store(Patterns(drawn(held, 128)), rule).lost
    assert store(Patterns(drawn(too_many, 128)), rule).lost
