import numpy as np

from hopfab.golden.continuous.annealing import EPOCHS, Anneal
from hopfab.golden.continuous.model import ContinuousModel

RNG = np.random.default_rng(0)
UPPER = np.triu(RNG.integers(-3, 4, (6, 6)), 1).astype(float)
MODEL = ContinuousModel(weights=UPPER + UPPER.T, bias=RNG.integers(-2, 3, 6).astype(float), gain=6)
ANNEAL = Anneal.of(MODEL)
START = RNG.normal(size=6)


def test_it_follows_small_midpoint_steps_of_the_equation():
    def rates(u, t):
        gain = MODEL.gain * np.interp(t, ANNEAL.corners, ANNEAL.gains)
        noise = np.sin(ANNEAL.frequencies * (t + 0.3 * EPOCHS)).sum(axis=1) * (1 - t / 80)
        return MODEL.weights @ np.tanh(gain * u) - u + MODEL.bias + ANNEAL.amplitude * noise

    u, step = START, 0.01
    for t in np.arange(2500) * step:
        u = u + step * rates(u + step / 2 * rates(u, t), t + step / 2)
    assert np.allclose(ANNEAL.trajectory(START, np.array([25.0]), 0.3)[0], u, atol=1e-3)


def test_it_begins_with_one_minimum_and_ends_as_the_model_without_noise():
    assert MODEL.gain * ANNEAL.gains[0] * np.linalg.eigvalsh(MODEL.weights)[-1] < 1
    assert (np.diff(ANNEAL.gains) >= 0).all()
    end = ANNEAL.trajectory(START, np.array([128.0]), 0.3)[0]
    assert np.abs(MODEL.rates(end)).max() < 1e-6


def test_a_run_goes_on_from_its_middle_and_another_seed_gives_another():
    middle, end = ANNEAL.trajectory(START, np.array([10.0, 13.0]), 0.3)
    assert np.allclose(ANNEAL.trajectory(middle, np.array([13.0]), 0.3, since=10), end, atol=1e-5)
    assert not np.allclose(ANNEAL.trajectory(START, np.array([13.0]), 0.4), end, atol=0.1)
