import re

import numpy as np
import pytest

from hopfab.backends import spice
from hopfab.golden.network import GradedNetwork
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.michel import synthesise
from hopfab.verification.analog.circuit import check_circuit

VECTORS = Patterns(np.array([[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]]), ("a", "b"))
NETWORK = synthesise(VECTORS, alpha=10)
WEIGHTS = np.random.default_rng(0).normal(size=(6, 6))


def check_edited(network, path, card, factor, probes):
    """Checks the subcircuit after the number that ends ``card`` has been multiplied."""
    text = spice.files(network)["hopfield.lib"]
    path.write_text(re.sub(rf"({card})([\d.]+)", lambda m: f"{m[1]}{factor * float(m[2])}", text))
    return check_circuit(network, probes=probes, subckt=path)


@pytest.mark.parametrize(
    "network",
    [
        NETWORK,
        synthesise(VECTORS, alpha=1000),
        synthesise(Patterns(np.array([[0.0, 0.5, -0.4], [0.0, -0.7, 0.6]]))),
        GradedNetwork.of(WEIGHTS + WEIGHTS.T, WEIGHTS[0], unit="tanh", gain=50),
        GradedNetwork.of(WEIGHTS, WEIGHTS[0], gain=0.01),
        GradedNetwork.of(np.zeros((2, 2))),
    ],
    ids=repr,
)
def test_the_circuit_follows_its_model(network):
    result = check_circuit(network, probes=12)
    assert result.passed, str(result)
    assert 0 < result.max_error <= 0.01
    assert "oscillating" not in result.exercised


def test_a_steady_oscillator_passes_and_says_so():
    result = check_circuit(GradedNetwork.of([[2, 2], [-2, 2]], unit="tanh", gain=1), probes=2)
    assert result.passed, str(result)
    assert result.exercised["oscillating"] == 2


def test_a_wrong_output_of_an_oscillator_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr("hopfab.analog.kinds.graded._LIMIT_TAUS", 32)  # several laps
    network = GradedNetwork.of([[2, 2, 0], [-2, 2, 0], [1, 0, 0]], unit="tanh", gain=1)
    result = check_edited(network, tmp_path / "weak.lib", "Bout2 out2 0 v=", 0.9, probes=1)
    assert "the output of unit 2" in result.first.where


def test_a_wrong_self_connection_loses_patterns_and_can_be_replayed(tmp_path):
    result = check_edited(NETWORK, tmp_path / "off.lib", "Rw1_1 inv1 cap1 ", 1.05, probes=4)
    assert result.mismatches
    assert "loses patterns that the network holds: a, b" in result.problems[0]
    result.first.leave(tmp_path)
    assert np.array_equal(np.loadtxt(tmp_path / "probe.csv", delimiter=","), result.first.probe)


def test_a_circuit_that_is_slightly_off_still_settles(tmp_path):
    assert check_edited(NETWORK, tmp_path / "near.lib", "Rw1_1 inv1 cap1 ", 1.001, probes=2).passed
