import subprocess

import numpy as np
import pytest

import hopfab
from hopfab.analog.scale import Scale
from hopfab.backends import spice
from hopfab.golden.errors import InputError
from hopfab.golden.network import GradedNetwork
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.michel import synthesise
from hopfab.toolchain import program

VECTORS = np.array([[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]])
NETWORK = synthesise(Patterns(VECTORS, ("a", "b")), alpha=10)
NEAR = VECTORS + np.array([0.1, -0.1, 0.1])


def run(weights, probe, limit=None):
    network = GradedNetwork.of(weights, unit="tanh", gain=1)
    return spice.recall(network, np.array([probe]), limit=limit)


@pytest.mark.parametrize("scale", [Scale(), Scale(1e-3, 1e9, 1e-12), Scale(1e3, 1, 1)])
def test_real_vectors_come_back_at_any_scale(scale):
    result = spice.recall(NETWORK, NEAR, scale=scale)
    assert (result.status, result.matches) == (["settled"] * 2, ["a", "b"])
    assert result.states == pytest.approx(VECTORS, abs=2e-3)


def test_two_units_reach_their_known_state():
    result = spice.recall(GradedNetwork.of([[0, 1], [1, 0]]), np.array([[0.3, -0.1]]))
    assert result.states[0] == pytest.approx([0.57287, 0.57287], abs=2e-3)


def test_the_letters_are_held(data):
    network = hopfab.store(data / "letters", rule="michel")
    result = spice.recall(network, network.patterns)
    assert (result.status, result.matches) == (["settled"] * 26, list(network.names))


def test_creeping_is_not_rest():
    weights, probe = 0.9995 * np.eye(2), [0.01, -0.01]  # 2,000 time constants to fall by e
    assert run(weights, probe).status == ["limit"]
    result = run(weights, probe, limit=20_000)
    assert result.status == ["settled"]
    assert result.states[0] == pytest.approx([0, 0], abs=2e-3)


def test_a_saddle_is_not_rest():
    assert run([[0, 2], [2, 0]], [0.0, 0.0]).status == ["limit"]


@pytest.mark.parametrize(("own", "status"), [(2, "cycle"), (0.99, "limit"), (0.5, "settled")])
def test_an_oscillation_is_told_from_a_spiral(own, status):
    assert run([[own, 2], [-2, own]], [0.5, 0.1]).status == [status]


def test_bad_input_is_refused():
    with pytest.raises(InputError, match=r"must lie in \(-1, 1\)"):
        spice.recall(NETWORK, np.ones((1, 3)))
    with pytest.raises(InputError, match="from 1 to 65535, not 0"):
        spice.recall(NETWORK, NEAR, limit=0)


def test_the_deck_takes_and_prints_outputs_and_warns_of_fragility(tmp_path, caplog):
    for name, text in spice.files(NETWORK, scale=Scale(supply=2.5)).items():
        (tmp_path / name).write_text(text.replace("charge(-0.54)", "charge(0.9)"), "ascii")
    command = [program("ngspice"), "-b", tmp_path / "hopfield.cir"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    state = said.partition("outputs still moving: 0\nstate:\n")[2].split()[:3]
    assert np.array(state, float) == pytest.approx(VECTORS[1], abs=2e-3)
    assert [message[:22] for message in caplog.messages] == ["The circuit is fragile"]
