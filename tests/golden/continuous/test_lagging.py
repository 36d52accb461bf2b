from dataclasses import replace

import numpy as np
import pytest

from hopfab.golden.continuous.lagging import LaggingModel
from hopfab.golden.continuous.model import ContinuousModel

RNG = np.random.default_rng(0)
IDEAL = ContinuousModel(weights=RNG.normal(size=(4, 4)), bias=RNG.normal(size=4), gain=2.0)
INPUTS = np.linspace(-10, 10, 20001)
CURVE = IDEAL.outputs(INPUTS)
MODEL = LaggingModel(
    weights=IDEAL.weights,
    bias=IDEAL.bias,
    inputs=INPUTS,
    curves=np.array([CURVE, -CURVE]),
    sags=np.zeros((2, len(INPUTS))),
    excess=np.zeros((2, 4)),
    lag=0,
)


def test_with_mirrored_curves_and_no_lag_it_is_the_ideal_model():
    start, times = [0.3, -0.2, 0.5, -0.6], np.linspace(0.1, 5, 20)
    ideal = IDEAL.trajectory(start, times)
    assert MODEL.trajectory(start, times) == pytest.approx(ideal, abs=1e-3)
    assert replace(MODEL, lag=0.2).trajectory(start, times) != pytest.approx(ideal, abs=1e-2)


def test_the_jacobian_is_the_derivative_of_the_rates():
    model = replace(MODEL, curves=np.array([CURVE, -(CURVE**3)]), lag=0.1)
    state, steps = np.linspace(-0.7, 0.7, 8), 2e-3 * np.eye(8)
    slopes = [(model.rates(state + step) - model.rates(state - step)) / 4e-3 for step in steps]
    assert model.jacobian(state) == pytest.approx(np.transpose(slopes), abs=1e-3)


def test_a_lag_can_upset_a_stable_spiral():
    spiral = replace(MODEL, weights=np.array([[0.0, 2], [-2, 0]]), bias=np.zeros(2))
    assert spiral.is_stable(np.zeros(2))
    assert not replace(spiral, lag=0.5).is_stable(np.zeros(2))
