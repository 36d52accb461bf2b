import subprocess
import sys

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import hopfab
from hopfab import GradedNetwork, InputError
from hopfab.golden.graded.dynamics import fill_in, oscillates, recall

VECTORS = np.array([[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]])
PAIR = GradedNetwork.of([[0, 1], [1, 0]])


def solved(network, probe, duration, held=False):
    """The equations of atan units, written out afresh."""
    scale = np.pi / 2 * network.gain

    def rates(_, u):
        return (network.weights @ np.arctan(scale * u) * 2 / np.pi + network.bias - u) * free

    free, start = np.logical_not(held), np.tan(np.pi / 2 * probe) / scale
    end = solve_ivp(rates, (0, duration), start, "LSODA", rtol=1e-10, atol=1e-12).y[:, -1]
    return np.arctan(scale * end) * 2 / np.pi


def random_network(seed, units=12, symmetric=True):
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(units, units)) / np.sqrt(units)
    network = GradedNetwork.of(weights + symmetric * weights.T, rng.normal(0, 0.2, units), gain=3)
    return network, rng.uniform(-0.9, 0.9, (8, units))


@pytest.mark.parametrize(("alpha", "gain"), [(10, 1.4), (1000, 100), (1e5, 1e3)])
def test_vectors_come_back_however_stiff_the_network(alpha, gain):
    result = recall(hopfab.store(VECTORS, rule="michel", alpha=alpha, gain=gain), VECTORS + 0.1)
    assert result.status == ["settled"] * 2
    np.testing.assert_allclose(result.states, VECTORS, atol=1e-6)


@pytest.mark.parametrize("alpha", [10, 300])
def test_a_probe_that_still_creeps_is_at_its_limit_and_on_its_trajectory(alpha):
    network, probe = hopfab.store(VECTORS, rule="michel", alpha=alpha), VECTORS[1] + 0.1
    result = recall(network, probe[None], limit=10)
    assert result.status == ["limit"]
    np.testing.assert_allclose(result.states[0], solved(network, probe, 10), atol=3e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("share_held", [0, 0.4])
def test_probes_end_where_scipy_takes_them(seed, share_held):
    network, probes = random_network(seed)
    held = np.random.default_rng(seed).random(probes.shape) < share_held
    result = recall(network, probes, held=held)
    assert set(result.status) == {"settled"}
    expected = [solved(network, probe, 2000, row) for probe, row in zip(probes, held, strict=True)]
    np.testing.assert_allclose(result.states, expected, atol=1e-8)
    assert np.array_equal(result.states[held], probes[held])


def test_a_stiff_network_keeps_its_held_units_and_all_may_be_held():
    network = hopfab.store(VECTORS, rule="michel", alpha=1000, gain=100)
    held = np.array([[True, False, False], [True, True, True]])
    result = recall(network, VECTORS + 0.1, held=held)
    assert result.status == ["settled"] * 2
    expected = [solved(network, VECTORS[0] + 0.1, 256, held[0]), VECTORS[1] + 0.1]
    np.testing.assert_allclose(result.states, expected, atol=1e-8)


def test_a_finer_accuracy_follows_the_trajectory_more_closely():
    network, probes = random_network(0, symmetric=False)
    expected = [solved(network, probe, 2) for probe in probes]
    for accuracy, bound in (1e-4, 3e-3), (1e-7, 3e-5):
        states = recall(network, probes, 2, accuracy=accuracy).states
        np.testing.assert_allclose(states, expected, atol=bound)


@pytest.mark.parametrize("limit", [3, 12, 256])
def test_a_probe_does_not_depend_on_its_batch(limit):
    network, probes = random_network(4)
    together = recall(network, probes, limit)
    alone = [recall(network, probe[None], limit) for probe in probes]
    assert together.status == [result.status[0] for result in alone]
    np.testing.assert_allclose(together.states, [result.states[0] for result in alone], atol=1e-10)


def test_a_saddle_is_no_rest():
    result = recall(PAIR, np.array([[0, 0], [1e-9, 0], [0.5, -0.500001]]))
    assert result.status == ["limit", "settled", "settled"]
    np.testing.assert_allclose(result.states[:, 0], [0, 0.57287, -0.57287], atol=1e-5)


@pytest.mark.parametrize(("self_weight", "status"), [(2, "cycle"), (0.7, "limit"), (0, "settled")])
def test_an_oscillation_is_told_from_ringing(self_weight, status):
    network = GradedNetwork.of([[self_weight, -2], [2, self_weight]])
    assert recall(network, np.array([[0.5, -0.5]]), limit=64).status == [status]


@pytest.mark.parametrize(
    ("wave", "expected"),
    [
        (np.sin, True),
        (lambda t: np.sign(np.sin(t)) * 0.9, True),
        (lambda t: np.sin(t) * np.exp(-t / 50), False),
        (lambda t: 1e-5 * np.sin(t), False),
        (lambda t: t / 50 + 0.01 * np.sin(t), False),
        (lambda t: np.exp(-((t - 30) ** 2)), False),
    ],
)
def test_which_waveforms_oscillate(wave, expected):
    times = np.linspace(0, 40, 300)
    assert oscillates(np.column_stack([np.ones(300), wave(times)])) == expected


def test_unknown_units_start_at_their_mean():
    network = hopfab.store(VECTORS, rule="michel")
    np.testing.assert_allclose(
        fill_in(network, np.array([[0.4, np.nan, np.nan]])), [[0.4, 0.65, -0.55]]
    )
    assert fill_in(PAIR, np.array([[np.nan, 0.3]])).tolist() == [[0, 0.3]]


@pytest.mark.parametrize(
    ("probe", "limit", "message"),
    [([1, 0], 9, r"lie in \(-1, 1\)"), ([0, 0, 0], 9, "has 2 values"), ([0, 0], 0, "limit is")],
)
def test_bad_input_is_refused(probe, limit, message):
    with pytest.raises(InputError, match=message):
        recall(PAIR, np.array([probe], float), limit)


def test_recall_needs_neither_scipy_nor_numba():
    script = """
import sys, numpy, hopfab
from hopfab.golden.graded.dynamics import recall
recall(hopfab.GradedNetwork.of([[0, 1], [1, 0]]), numpy.array([[0.1, 0.2]]))
sys.exit(bool({"scipy", "numba"} & set(sys.modules)))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
