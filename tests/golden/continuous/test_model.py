import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import approx_fprime, brentq

from hopfab.golden.continuous.model import ATAN, TANH, ContinuousModel

PAIR = ContinuousModel(
    weights=np.array([[0.0, 1], [1, 0]]), bias=np.zeros(2), gain=1.4, transfer=ATAN
)

each_transfer = pytest.mark.parametrize("transfer", [ATAN, TANH], ids=["atan", "tanh"])


def uneven(transfer):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(6, 6))
    return ContinuousModel(
        weights=weights + weights.T,
        bias=rng.normal(size=6),
        gain=3.0,
        transfer=transfer,
        resistance=rng.uniform(0.5, 2, 6),
        capacitance=rng.uniform(0.5, 2, 6),
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_hopfields_pair_has_its_two_stable_states(sign):
    (end,) = PAIR.trajectory([sign * 0.3, sign * -0.1], np.array([100.0]))
    assert PAIR.outputs(end) == pytest.approx([sign * 0.57287] * 2, abs=1e-5)
    assert PAIR.is_stable(end)
    assert not PAIR.is_stable(np.zeros(2))


def test_an_unconnected_unit_charges_by_its_own_r_and_c():
    r, c, bias = np.array([1.0, 3]), np.array([2.0, 0.5]), np.array([1.0, -2])
    model = ContinuousModel(
        weights=np.zeros((2, 2)), bias=bias, gain=1.0, resistance=r, capacitance=c
    )
    times = np.linspace(0, 5, 11)
    charging = r * bias * (1 - np.exp(-times[:, None] / (r * c)))
    assert model.trajectory([0, 0], times) == pytest.approx(charging, abs=1e-7)


def test_row_i_feeds_unit_i():
    model = ContinuousModel(weights=np.array([[0.0, 2], [0, 0]]), bias=np.zeros(2), gain=1.0)
    assert model.rates(np.array([0.0, 1])) == pytest.approx([2 * np.tanh(1), -1])


@each_transfer
def test_energy_never_rises(transfer):
    model = uneven(transfer)
    energy = model.energy(model.trajectory(np.linspace(-1, 1, 6), np.linspace(0, 20, 400)))
    assert np.diff(energy).max() < 1e-7
    assert energy[-1] < energy[0] - 1


@each_transfer
def test_area_is_the_integral_of_the_inverse(transfer):
    def inverse(v):
        return brentq(lambda z: transfer.output(z) - v, -10, 10)

    assert transfer.area(-1.5) == pytest.approx(quad(inverse, 0, transfer.output(-1.5))[0])


@each_transfer
def test_jacobian_is_the_derivative_of_the_rates(transfer):
    model, point = uneven(transfer), np.linspace(-0.4, 0.5, 6)
    assert model.jacobian(point) == pytest.approx(approx_fprime(point, model.rates), abs=1e-5)
