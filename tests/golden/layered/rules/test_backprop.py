import numpy as np
import pytest

from hopfab.golden.layered.rules.backprop import Model, Shape
from hopfab.golden.layered.rules.learning import shapes_of
from hopfab.golden.layered.rules.optimisers import Adam, Momentum
from hopfab.golden.layered.rules.rounding import Quantiser
from hopfab.golden.network import LayeredNetwork, Scaling

CURVES = {
    "logistic": lambda net: 1 / (1 + np.exp(-net)),
    "tanh": np.tanh,
    "linear": lambda net: net,
    "threshold": lambda net: 1 if net >= 0 else -1,
}
CASES = {
    "plain": (shapes_of(3, [4], 3, "logistic", "squared"), "squared", 1),
    "deep": (shapes_of(3, [4, 2], 3, "tanh", "entropy"), "entropy", 1),
    "chained": (shapes_of(3, [2], 3, "logistic", "squared", chained=True), "squared", 1),
    "recurrent": (shapes_of(3, [3, 2], 3, "logistic", "entropy", recurrent=True), "entropy", 4),
    "outputs fed back": (
        [Shape(2, "tanh", slice(0, 8)), Shape(3, "logistic", slice(1, 5))],
        "squared",
        3,
    ),
}


def random_model(shapes, rng):
    model = Model(3, shapes, np.float64)
    model.parameters.flat[:] = rng.normal(size=len(model.parameters.flat))
    model.centres[:] = rng.random(len(model.centres))
    return model


def slow_outputs(model, sequence):
    """One unit at a time, with nothing centred."""
    values = [0.0] * len(model.centres)
    for row in sequence:
        values[:3] = row
        for layer, (shape, span) in enumerate(zip(model.shapes, model.spans, strict=True)):
            weights, read = model.parameters.weights[layer], values[shape.reads]
            pairs = zip(weights, model.plain_bias(layer, weights), strict=True)
            values[span] = [CURVES[shape.unit](np.dot(each, read) + bias) for each, bias in pairs]
        yield np.array(values[-3:])


def slow_loss(model, inputs, classes, loss):
    total = 0.0
    for sequence, wanted in zip(inputs, classes, strict=True):
        for outputs, place in zip(slow_outputs(model, sequence), wanted, strict=True):
            if loss == "squared":
                total += np.sum((np.eye(3)[place] - outputs) ** 2) / 2
            else:
                total -= np.log(np.exp(outputs[place]) / np.exp(outputs).sum())
    return total


@pytest.mark.parametrize("case", CASES)
def test_the_gradient_is_that_of_finite_differences(case):
    (shapes, loss, steps), rng = CASES[case], np.random.default_rng(0)
    model = random_model(shapes, rng)
    inputs, classes = rng.normal(size=(2, steps, 3)), rng.integers(3, size=(2, steps))
    given, wanted = (each.transpose(1, 2, 0) for each in (inputs, np.eye(3)[classes]))
    total, gradient = model.gradient(given, wanted, loss)
    assert total == pytest.approx(slow_loss(model, inputs, classes, loss))

    flat, here = model.parameters.flat, model.parameters.flat.copy()
    for slope, nudge in zip(gradient, 1e-6 * np.eye(len(flat)), strict=True):
        flat[:] = here + nudge
        above = slow_loss(model, inputs, classes, loss)
        flat[:] = here - nudge
        below = slow_loss(model, inputs, classes, loss)
        assert slope == pytest.approx((above - below) / 2e-6, abs=1e-6)


@pytest.mark.parametrize("unit", ["logistic", "threshold"])
@pytest.mark.parametrize("recurrent", [False, True])
def test_training_sees_the_network_that_is_saved(unit, recurrent):
    rng = np.random.default_rng(1)
    model = random_model(shapes_of(3, [6], 3, unit, "entropy", recurrent=recurrent), rng)
    quantiser, codes = Quantiser(model, 3), rng.integers(4, size=(30, 3))
    network = LayeredNetwork.of(quantiser.layers(), Scaling.identity(3, 0, 3))
    model.parameters.flat[:] = quantiser.rounded().flat
    scale = quantiser.steps[-1] if network.exact else 1
    assert network.bits <= 3
    np.testing.assert_allclose(
        network.run(codes)[:, -3:] * scale, list(slow_outputs(model, codes)), atol=1e-9
    )


def test_momentum_adds_a_share_of_the_last_change():
    optimiser = Momentum(np.array([0.5]), 0.9)
    changes = [optimiser.change(np.array([slope]), 1.0)[0] for slope in (2.0, -4.0, 0.0)]
    assert changes == pytest.approx([-1, 2 - 0.9, 0.9 * 1.1])


def test_adam_moves_at_its_rate_whatever_the_size_of_a_steady_gradient():
    optimiser = Adam(np.full(3, 0.1), 0.6)
    for _ in range(5):
        change = optimiser.change(np.array([1e-3, -50, 0]), 0.5)
        np.testing.assert_allclose(change, [-0.05, 0.05, 0], atol=1e-6)
