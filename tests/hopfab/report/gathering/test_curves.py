import numpy as np
import pytest

from hopfab.golden.network import BinaryNetwork, GradedNetwork
from hopfab.golden.patterns import random_states
from hopfab.report.gathering.curves import descent


@pytest.mark.parametrize("seed", range(5))
def test_the_energy_is_that_of_the_textbook_sweep_flip_by_flip(seed):
    rng = np.random.default_rng(seed)
    upper, bias = np.triu(rng.integers(-7, 8, (30, 30)), 1), rng.integers(-5, 6, 30)
    weights, probe = upper + upper.T, random_states(rng, 1, 30)[0]

    state = probe.astype(int)
    wanted = [-state @ weights @ state / 2 - bias @ state]
    for unit in list(range(30)) * 16:
        if state[unit] * (weights[unit] @ state + bias[unit]) < 0:
            state[unit] *= -1
            wanted.append(-state @ weights @ state / 2 - bias @ state)

    flips, energies = descent(BinaryNetwork.of(weights, bias, bits=4), probe)
    assert flips.tolist() == list(range(len(wanted)))
    assert energies.tolist() == wanted


def test_a_graded_energy_falls_from_the_probe_to_the_equilibrium():
    def energy(v):
        return -v[0] * v[1] - np.sum(4 / np.pi**2 / 1.4 * np.log(np.cos(np.pi / 2 * v)))

    probe = np.array([0.7, -0.2])
    _, energies = descent(GradedNetwork.of([[0, 1], [1, 0]]), probe)
    assert (np.diff(energies) < 0).all()
    assert energies[[0, -1]] == pytest.approx(
        [energy(probe), energy(np.full(2, 0.57287))], abs=2e-3
    )
