import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.layered.fixed import FixedLayers
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from tests.layered import random_layers, real_outputs

SHAPES = [{}, {"skips": True}, {"recurrent": True}]


def distance(network, cascade):
    result = FixedLayers.of(network, cascade=cascade).recall(network.test_rows)
    assert set(result.status) == {"settled"}
    return np.abs(result.states - real_outputs(network, network.test_rows)).max()


@pytest.mark.parametrize("cascade", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "units", [["threshold"], ["threshold", "linear"], ["threshold", "linear", "threshold"]]
)
def test_threshold_and_linear_units_are_exact(units, shape, cascade):
    for seed in range(9):
        assert distance(random_layers(seed, units, rows=60, **shape), cascade) == 0


@pytest.mark.parametrize("cascade", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("units", [["logistic"] * 2, ["tanh", "linear"], ["threshold", "tanh"]])
def test_smooth_units_are_near_the_real_arithmetic(units, shape, cascade):
    for seed in range(6):
        assert distance(random_layers(seed, units, **shape), cascade) < 0.03


@pytest.mark.parametrize("shape", SHAPES)
def test_the_weights_are_no_wider_than_the_network_has_them(shape):
    network = random_layers(0, ["logistic", "linear"], **shape)
    assert FixedLayers.of(network).array.formats.weight_bits == network.bits


@pytest.mark.parametrize("shape", SHAPES)
def test_the_cascade_settles_to_the_very_result_of_one_pass(shape):
    network = random_layers(2, ["logistic", "tanh", "linear"], **shape)
    once, slow = (FixedLayers.of(network, cascade=c).recall(network.test_rows) for c in (0, 1))
    assert np.array_equal(once.states, slow.states)
    assert (slow.steps > 8 * once.steps).all()


def test_one_pass_takes_a_step_for_each_layer_and_one_more():
    network = random_layers(1, ["tanh"] * 3)
    assert FixedLayers.of(network).recall(network.test_rows).steps.max() == 4


@pytest.mark.parametrize("cascade", [False, True])
def test_it_starts_at_rest_under_an_all_zero_input(cascade):
    fixed = FixedLayers.of(random_layers(1, ["logistic"] * 3), cascade=cascade)
    run = fixed.run(np.zeros((1, 5), int))
    assert (run.steps.tolist(), run.outputs.tolist()) == ([1], [fixed.rest.tolist()])


def test_the_worst_inputs_do_not_saturate_a_score():
    layer = Layer.of([[127] * 9, [-127] * 9], [1000, -1000], "linear")
    network = LayeredNetwork.of([layer], Scaling.identity(9, -128, 127))
    rows = np.outer([-128, 127], np.ones(9))
    scores = FixedLayers.of(network).recall(rows).states
    assert scores.tolist() == (rows @ layer.weights.T + layer.bias).tolist()


def test_what_has_no_width_is_refused():
    with pytest.raises(InputError, match="have no bound"):
        FixedLayers.of(random_layers(0, ["linear"], recurrent=True))
    layers = [Layer.of([[32767]], [0], "linear", first=first) for first in range(5)]
    with pytest.raises(InputError, match="at most 32"):
        FixedLayers.of(LayeredNetwork.of(layers, Scaling.identity(1, 0, 255)))
