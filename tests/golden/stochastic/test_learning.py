from dataclasses import replace

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.stochastic.learning import BoltzmannMachine

PATTERNS = np.array([[1, 1, -1], [1, -1, 1], [-1, 1, 1], [-1, -1, -1], [1, 1, -1]], float)


@pytest.fixture
def machine():
    rng = np.random.default_rng(0)
    upper = np.triu(rng.normal(0, 0.5, (5, 5)), 1)
    return BoltzmannMachine(weights=upper + upper.T, bias=rng.normal(0, 0.5, 5), visible=3)


def test_the_exact_gradient_is_the_slope_of_the_likelihood(machine):
    def slope(**steps):
        up, down = (
            replace(machine, **{name: getattr(machine, name) + way * step})
            for name, step in steps.items()
            for way in (1e-6, -1e-6)
        )
        return (up.log_likelihood(PATTERNS) - down.log_likelihood(PATTERNS)) / 2e-6

    weights, bias = machine.exact_gradient(PATTERNS)
    for i, one in enumerate(np.eye(5)):
        assert bias[i] == pytest.approx(slope(bias=one), abs=1e-6)
        for j, other in enumerate(np.eye(5)[:i]):
            pair = np.outer(one, other) + np.outer(other, one)
            assert weights[i, j] == pytest.approx(slope(weights=pair), abs=1e-6)


def test_sampled_correlations_give_the_exact_gradient(machine):
    sampled = machine.sampled_gradient(PATTERNS, np.random.default_rng(1), chains=100_000)
    for part, exact in zip(sampled, machine.exact_gradient(PATTERNS), strict=True):
        assert np.abs(exact).max() > 0.2
        assert part == pytest.approx(exact, abs=0.02)


def test_parity_needs_hidden_units():
    parity = PATTERNS[:4]
    without, with_them = (BoltzmannMachine.learn(parity, n).log_likelihood(parity) for n in (0, 3))
    assert without == pytest.approx(np.log(1 / 8), abs=0.01)
    assert with_them == pytest.approx(np.log(1 / 4), abs=0.1)


def test_whole_numbers_at_their_temperature_are_the_same_machine(machine):
    network, temperature = machine.network(bits=10)
    assert network.weights / temperature == pytest.approx(machine.weights, abs=2e-3)
    assert network.bias / temperature == pytest.approx(machine.bias, abs=2e-3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"patterns": [[0, 1]]}, "±1"),
        ({"hidden": -1}, "hidden units"),
        ({"links": np.tri(4)}, "symmetric"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(InputError, match=words):
        BoltzmannMachine.learn(**{"patterns": PATTERNS, "hidden": 1} | arguments)
