import numpy as np
import pytest

from hopfab.golden.continuous.lagging import Curves, LaggingModel
from hopfab.golden.continuous.model import ContinuousModel

RNG = np.random.default_rng(0)
IDEAL = ContinuousModel(weights=RNG.normal(size=(4, 4)), bias=RNG.normal(size=4), gain=2.0)
INPUTS = np.linspace(-10, 10, 20001)
CURVE = IDEAL.outputs(INPUTS)


def lagging(
    weights=IDEAL.weights, bias=IDEAL.bias, *, lag=0.0, inverted=-CURVE, resistance=0.0, slew=np.inf
):
    flat = np.ones(len(INPUTS))
    curves = Curves(
        inputs=INPUTS,
        outputs=np.array([CURVE, inverted]),
        resistances=resistance * np.array([flat, flat]),
        lags=lag * flat,
        slew=slew,
        load=0,
    )
    feeds = np.hstack([weights, -weights]).clip(min=0)
    return LaggingModel(feeds=feeds, leaks=-np.eye(len(bias)), bias=bias, curves=curves, rail=10)


def test_with_mirrored_curves_and_no_lag_it_is_the_ideal_model():
    start, times = [0.3, -0.2, 0.5, -0.6], np.linspace(0.1, 5, 20)
    ideal = IDEAL.trajectory(start, times)
    assert lagging().trajectory(start, times) == pytest.approx(ideal, abs=1e-3)
    assert lagging(lag=0.2).trajectory(start, times) != pytest.approx(ideal, abs=1e-2)


def test_the_jacobian_is_the_derivative_of_the_rates():
    model = lagging(inverted=-(CURVE**3), lag=0.1)
    state, steps = np.linspace(-0.7, 0.7, 8), 2e-3 * np.eye(8)
    slopes = [(model.rates(state + step) - model.rates(state - step)) / 4e-3 for step in steps]
    assert model.jacobian(state) == pytest.approx(np.transpose(slopes), abs=1e-3)


def test_an_output_moves_no_faster_than_its_slew():
    state = np.array([5.0, 0, 0, 0, 0, 0, 0, 0])
    speeds = [IDEAL.gain * lagging(lag=0.01, slew=slew).rates(state)[4] for slew in (np.inf, 3)]
    assert speeds == pytest.approx([1000, 3], rel=1e-3)


def test_a_lag_can_upset_a_stable_spiral():
    spiral = np.array([[0.0, 2], [-2, 0]]), np.zeros(2)
    assert lagging(*spiral).is_stable(np.zeros(2))
    assert not lagging(*spiral, lag=0.5).is_stable(np.zeros(2))


def test_an_output_divides_between_its_source_and_the_capacitor_that_it_feeds():
    model = lagging(np.array([[0.0, 0], [2, 0]]), np.zeros(2), resistance=0.5)
    # A source at 1 behind 1/2, and a capacitor at 0.4 of the rail behind 1/2.
    assert model.outputs(np.array([9.0, 4.0]))[0] == pytest.approx(0.7)
