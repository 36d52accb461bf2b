import numpy as np
import pytest

import hopfab
from hopfab.golden.errors import InputError
from hopfab.golden.ising.energy import Ising
from hopfab.golden.network import SparseNetwork, load, of_energy
from hopfab.golden.patterns import random_states


def chain(couplings, field=0.0):
    units = len(couplings) + 1
    return Ising.of(np.full(units, field), range(units - 1), range(1, units), couplings, 7.5)


@pytest.mark.parametrize(
    ("problem", "bits", "width", "error"),
    [
        (chain([0.5, -0.5, 0.5]), None, 2, 0),
        (chain([3000, -9000, 6000]), None, 3, 0),
        (chain([1, -3, 2], 0.25), None, 5, 0),
        (chain([1, -3, 2]), 8, 8, 0),
        (chain([0, 0], -2), None, 2, 0),
        (chain([1, -30, 17]), 4, 4, 3 * 30 / 14),
        (chain([0.1, -0.73, 1], 0.3), None, 8, 7 / 254),
        (chain([1, 10**6]), None, 16, 31),
    ],
)
def test_the_saved_network_has_the_problems_energy(problem, bits, width, error, tmp_path):
    of_energy(problem, bits, (2, 1)).save(tmp_path / "net.npz")
    network = load(tmp_path / "net.npz")
    states = random_states(np.random.default_rng(0), 32, problem.units)
    assert network.bits == width
    assert network.ising.energy(states) == pytest.approx(problem.energy(states), abs=error + 1e-9)
    assert network.schedule[[0, -1]] == pytest.approx(np.array([2048, 1024]) * network.scale, abs=1)


def test_a_large_problem_stays_sparse_and_is_refused_by_back_ends(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "net.npz"
    problem = chain(rng.normal(size=50_000), 0.1)
    of_energy(problem).save(path)
    network, states = load(path), random_states(rng, 2, problem.units)
    assert isinstance(network, SparseNetwork)
    assert network.ising.energy(states) == pytest.approx(problem.energy(states))
    for run in hopfab.verify, hopfab.fit, lambda net: hopfab.recall(net, states):
        with pytest.raises(InputError, match="kept sparse"):
            run(path)


def test_temperatures_must_fall():
    with pytest.raises(InputError, match="must fall"):
        of_energy(chain([1]), temperatures=(1, 2))
