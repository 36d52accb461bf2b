import numpy as np
import pytest

from hopfab import CohenGrossberg, InputError, MichelLiPorod
from hopfab.golden.continuous.model import TRANSFERS, ContinuousModel

TIMES = np.linspace(0, 6, 40)
SWAP = np.array([[0.0, 1], [1, 0]])


def symmetric(rng, units=4):
    half = rng.normal(size=(units, units))
    return half + half.T


@pytest.fixture(params=TRANSFERS)
def circuit(request):
    """A model with a resistor and a capacitor of its own on each unit, and a trajectory of it."""
    rng = np.random.default_rng(0)
    model = ContinuousModel(
        weights=symmetric(rng) / 2,
        bias=rng.normal(0, 0.2, 4),
        gain=1.4,
        transfer=TRANSFERS[request.param],
        resistance=rng.uniform(0.5, 1.5, 4),
        capacitance=rng.uniform(0.5, 1.5, 4),
    )
    return model, model.trajectory(rng.normal(0, 0.5, 4), TIMES)


def test_the_circuit_is_a_cohen_grossberg_system(circuit):
    model, potentials = circuit
    system = CohenGrossberg(
        a=lambda u: 1 / model.capacitance,
        b=lambda u: model.bias - u / model.resistance,
        c=-model.weights,
        d=model.outputs,
    )
    np.testing.assert_allclose(system.trajectory(potentials[0], TIMES), potentials, atol=1e-6)
    np.testing.assert_allclose(system.energy(potentials), model.energy(potentials), atol=1e-7)


def test_the_circuit_is_a_michel_li_porod_system(circuit):
    model, potentials = circuit
    system = MichelLiPorod(
        model.weights,
        model.bias,
        s=lambda v: model.potentials(v) / model.resistance,
        h=lambda v: np.diag(model.slopes(model.potentials(v)) / model.capacitance),
    )
    outputs = model.outputs(potentials)
    np.testing.assert_allclose(system.trajectory(outputs[0], TIMES), outputs, atol=1e-6)
    np.testing.assert_allclose(system.energy(outputs), model.energy(potentials), atol=1e-7)


def falls(energies):
    return np.diff(energies).max() < 1e-8 and energies[-1] < energies[0] - 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_the_energy_never_rises_with_a_full_h_that_depends_on_the_state(seed):
    rng = np.random.default_rng(seed)
    system = MichelLiPorod(
        symmetric(rng),
        rng.normal(size=4),
        s=lambda x: x / (1 - x**2),
        h=lambda x: np.eye(4) + 3 * np.outer(x, x),
    )
    assert falls(system.energy(system.trajectory(rng.uniform(-0.9, 0.9, 4), TIMES)))


@pytest.mark.parametrize("seed", range(3))
def test_the_energy_of_competing_species_never_rises(seed):
    rng = np.random.default_rng(seed)
    growth, rivalry = rng.uniform(0.5, 2, 4), np.abs(symmetric(rng))
    system = CohenGrossberg(a=lambda x: x, b=lambda x: growth - x, c=rivalry, d=lambda x: x)
    x = system.trajectory(rng.uniform(0.1, 1, 4), TIMES)
    assert falls(system.energy(x))
    expected = np.sum(x**2 / 2 - growth * x + x * (x @ rivalry) / 2, axis=1)
    np.testing.assert_allclose(system.energy(x), expected, atol=1e-8)


def test_j_is_the_slope_of_s_less_t():
    state = np.array([0.99, -0.3])
    hessian = MichelLiPorod(SWAP, s=np.arctanh).hessian(state)
    np.testing.assert_allclose(hessian, np.diag(1 / (1 - state**2)) - SWAP, rtol=1e-8)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [[0, 1], [2, 0]]}, "T must be symmetric"),
        ({"weights": [[0, 1]]}, "T must be a square"),
        ({"bias": [0, np.nan]}, "I must be finite"),
        ({"s": np.negative}, "s must increase"),
        ({"s": np.exp}, "s must be odd"),
        ({"s": lambda x: x / 2}, "reached ±1"),
        ({"h": SWAP}, "H must be positive definite"),
        ({"h": lambda x: (0.4 - x[0]) * np.eye(2)}, "H must be positive definite"),
        ({"h": np.eye(3)}, "H must have the shape"),
    ],
)
def test_an_inadmissible_michel_li_porod_system_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        MichelLiPorod(**{"weights": SWAP, "s": np.arctanh} | change).trajectory([0.5, 0.5], TIMES)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"c": [[0, 1], [2, 0]]}, "c must be symmetric"),
        ({"a": np.negative}, "a must not be negative"),
        ({"d": np.cos}, "d must not decrease"),
        ({"b": lambda x: 9 * x**2}, "not finite|cannot be followed"),
    ],
)
def test_an_inadmissible_cohen_grossberg_system_is_refused(change, message):
    parts = {"a": np.ones_like, "b": np.negative, "c": SWAP, "d": np.tanh}
    with pytest.raises(InputError, match=message):
        CohenGrossberg(**parts | change).trajectory([0.5, 0.5], TIMES)
