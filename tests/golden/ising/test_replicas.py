import itertools

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.replicas import Halt, Replicas, unpack

EVERY = np.arange(64)
WEIGHTS = {
    "8 bits": lambda rng, size: rng.integers(-3, 4, size) / 4,
    "16 bits": lambda rng, size: rng.integers(-500, 500, size),
    "32 bits": lambda rng, size: rng.integers(-(10**6), 10**6, size),
    "64 bits": lambda rng, size: rng.integers(-(10**10), 10**10, size),
    "real": lambda rng, size: rng.normal(size=size),
    "tiny": lambda rng, size: 1e-90 * rng.normal(size=size),
    "many scales": lambda rng, size: rng.normal(size=size) * 10.0 ** rng.integers(-6, 6, size),
}


def problem(draw, units, terms):
    rng = np.random.default_rng(1)
    return Ising.of(draw(rng, units), *rng.integers(units, size=(2, terms)), draw(rng, terms), 2.5)


def flip_costs(ising, states):
    return 2 * states * (states @ ising.weights.toarray() + ising.bias)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_descent_ends_in_local_minima_whose_energies_are_right(kind):
    ising = problem(WEIGHTS[kind], 70, 200)
    replicas = Replicas(ising)
    words = replicas.random(np.random.default_rng(0))
    assert flip_costs(ising, unpack(words, EVERY)).min() < 0
    replicas.descend(words)
    states = unpack(words, EVERY)
    assert flip_costs(ising, states).min() >= -1e-7 * np.median(np.abs(ising.weights.data))
    np.testing.assert_allclose(replicas.energies(words), ising.energy(states), rtol=1e-12)


@pytest.mark.parametrize("leaves", [63, 64, 125, 126, 127, 128, 32_766, 32_767, 32_768])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_field_does_not_overflow(leaves, sign):
    star = Ising.of(np.zeros(leaves + 1), [leaves] * leaves, range(leaves), [sign] * leaves)
    replicas = Replicas(star)
    words = replicas.random(np.random.default_rng(0))
    replicas.descend(words)
    assert (replicas.energies(words) == -leaves).all()


@pytest.mark.parametrize(("kind", "temperature"), [("8 bits", 1.0), ("real", 2.0)])
def test_states_follow_boltzmanns_distribution(kind, temperature):
    ising, rng = problem(WEIGHTS[kind], 4, 9), np.random.default_rng(0)
    replicas, counts = Replicas(ising), np.zeros(16)
    words = replicas.random(rng)
    for _ in range(1000):
        replicas.sweep(words, np.full(10, temperature), rng)
        counts += np.bincount((unpack(words, EVERY) < 0) @ [8, 4, 2, 1], minlength=16)
    energies = ising.energy(list(itertools.product([1, -1], repeat=4)))

    def chi_squared(temperature):
        odds = np.exp(-energies / temperature)
        expected = counts.sum() * odds / odds.sum()
        return np.sum((counts - expected) ** 2 / expected)

    assert chi_squared(temperature) < 45 < chi_squared(1.1 * temperature)


def test_a_halt_stops_sweeps():
    replicas, rng, halt = (
        Replicas(problem(WEIGHTS["real"], 9, 20)),
        np.random.default_rng(0),
        Halt(),
    )
    words = replicas.random(rng)
    before = words.copy()
    halt.set()
    replicas.sweep(words, np.ones(5), rng, halt)
    assert (words == before).all()


@pytest.mark.parametrize("weight", [np.nan, np.inf, 1e300])
def test_weights_that_cannot_be_summed_are_refused(weight):
    with pytest.raises(InputError, match="must be finite"):
        Replicas(Ising.of([0, 0], [0], [1], [weight]))
