from collections import Counter

import numpy as np
import pytest
from scipy.optimize import brentq, fsolve

import hopfab
from hopfab import GradedNetwork
from hopfab.golden.graded.equilibria import search


def states(found):
    return np.array([point.state for point in found.equilibria])


def test_synthesised_vectors_have_the_known_eigenvalues():
    found = search(hopfab.store([[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]], rule="michel", alpha=10))
    assert found.complete
    assert [point.kind for point in found.equilibria] == ["stable", "stable", "saddle"]
    assert [point.match for point in found.equilibria] == [*found.network.names, None]
    expected = [[0.6806, 11.1631, 11.5502], [0.4831, 13.2755, 17.0849]]
    np.testing.assert_allclose([point.eigenvalues for point in found.stable], expected, atol=5e-5)


@pytest.mark.parametrize(("unit", "gain"), [("atan", 1.4), ("tanh", 1000)])
def test_separate_flip_flops_have_three_equilibria_each(unit, gain):
    found = search(GradedNetwork.of(2 * np.eye(4), unit=unit, gain=gain))
    assert found.complete
    kinds = Counter(point.kind for point in found.equilibria)
    assert kinds == {"stable": 2**4, "source": 1, "saddle": 3**4 - 2**4 - 1}


def test_a_saturated_unit_does_not_drown_the_others_eigenvalues():
    weights = [[0, 1, 0.1], [1, 0, 0.1], [0.1, 0.1, 0]]
    found = search(GradedNetwork.of(weights, [-0.1, -0.1, 500], unit="tanh", gain=0.5))
    (point,) = found.equilibria
    np.testing.assert_allclose(point.eigenvalues[:2], [1, 3])
    assert np.isfinite(point.eigenvalues).all()


@pytest.mark.parametrize("seed", range(24))
def test_a_complete_search_misses_nothing_that_scipy_finds(seed):
    rng = np.random.default_rng(seed)
    units = rng.integers(2, 6)
    weights = rng.normal(size=(units, units)) + np.eye(units)
    weights += weights.T * (seed % 3 > 0)
    unit, gain = ("atan", "tanh")[seed % 2], rng.choice([1, 3, 20])
    network = GradedNetwork.of(weights, rng.normal(0, 0.3, units), unit=unit, gain=gain)
    found, model = search(network), network.model
    assert found.complete
    zeros = np.array([point.potentials for point in found.equilibria])
    np.testing.assert_allclose(model.rates(zeros), 0, atol=1e-11)
    # The flow enters a large box everywhere, so by Poincaré and Hopf the indices add up to 1.
    assert np.sign(np.linalg.det(-model.jacobian(zeros))).sum() == 1
    for start in rng.normal(size=(40, units)):
        zero, info, *_ = fsolve(model.rates, start, full_output=True, xtol=1e-12)
        if np.abs(info["fvec"]).max() < 1e-10:
            assert np.abs(zeros - zero).max(axis=1).min() < 1e-7
    for point in found.equilibria:
        assert point.stable == (np.linalg.eigvals(model.jacobian(point.potentials)).real.max() < 0)
        assert point.stable == model.is_stable(point.potentials)


@pytest.mark.parametrize(("beyond", "count"), [(-1e-7, 3), (1e-7, 1)])
def test_equilibria_about_to_merge_are_told_from_none(beyond, count):
    knee = brentq(lambda u: 2 / np.cosh(u) ** 2 - 1, 0, 5)
    bias = [2 * np.tanh(knee) - knee + beyond, 0]
    found = search(GradedNetwork.of(np.diag([2, 0]), bias, unit="tanh", gain=1))
    assert (found.complete, len(found.equilibria)) == (True, count)


def test_a_singular_j_is_marginal_and_proves_nothing():
    found = search(GradedNetwork.of([[0, 1], [1, 0]], gain=1), budget=3000)
    assert not found.complete
    assert [(point.kind, point.stable) for point in found.equilibria] == [("marginal", False)]


def test_without_a_budget_it_finds_the_same_but_does_not_claim_completeness():
    network = GradedNetwork.of([[0, -3.4987753], [-3.4987753, 0]], [3.2209197] * 2)
    proved, sampled = search(network), search(network, budget=0)
    assert (proved.complete, sampled.complete) == (True, False)
    np.testing.assert_allclose(states(proved)[:2], [[0.1, 0.9], [0.9, 0.1]], atol=1e-6)
    np.testing.assert_allclose(states(sampled), states(proved), atol=1e-9)


def test_a_large_search_has_every_pattern_and_follows_its_seed():
    network = hopfab.store(np.random.default_rng(0).choice([-1, 1], (10, 32)), rule="michel")
    first, again, other = (search(network, seed=seed, budget=50) for seed in (1, 1, 2))
    assert not first.complete
    assert {point.match for point in first.stable} >= set(network.names)
    assert np.array_equal(states(first), states(again))
    assert not np.array_equal(states(first), states(other))
