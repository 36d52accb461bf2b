import itertools

import numpy as np
import pytest

from hopfab import InputError, import_weights


def test_whole_numbers_are_kept_in_the_bits_that_they_need():
    network = import_weights([[0, 100], [-3, 1]], [7, -4000])
    assert network.weights.tolist() == [[0, 100], [-3, 1]]
    assert (network.bias.tolist(), network.bits) == ([7, -4000], 8)


def test_whole_numbers_are_never_squeezed():
    with pytest.raises(InputError, match="need 8 bits, not 4"):
        import_weights([[0, 100], [100, 0]], bits=4)
    with pytest.raises(InputError, match="--bits 16 would round them"):
        import_weights([[0, 10**6], [1, 0]])
    assert import_weights([[0, 10**6], [1, 0]], bits=16).weights.tolist() == [[0, 32767], [0, 0]]


def test_reals_are_scaled_with_their_bias():
    network = import_weights([[0, 0.5], [-0.2, 0]], [1.0, -0.3], bits=4)
    assert (network.weights.tolist(), network.bias.tolist()) == ([[0, 7], [-3, 0]], [14, -4])


def test_a_fractional_bias_beside_whole_weights_keeps_every_sign():
    rng = np.random.default_rng(0)
    weights, bias = rng.integers(-2, 3, (6, 6)), rng.uniform(-3, 3, 6)
    states = np.array(list(itertools.product([-1, 1], repeat=6)))
    fields = import_weights(weights, bias).fields(states)
    assert np.array_equal(np.sign(fields), np.sign(states @ weights.T + bias))
