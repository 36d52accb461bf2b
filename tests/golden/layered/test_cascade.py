import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.layered.cascade import cascade
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from tests.layered import random_layers, real_outputs


@pytest.mark.parametrize("unit", ["logistic", "tanh", "threshold"])
@pytest.mark.parametrize("seed", range(3))
def test_goes_from_rest_to_the_result_of_one_pass(unit, seed):
    network = random_layers(seed, [unit, unit, "linear"], skips=seed == 1)
    built = cascade(network, network.test_rows)
    assert built.settled
    assert np.allclose(built.outputs[0], real_outputs(network, network.scaling.offset))
    assert np.allclose(built.outputs[-1], real_outputs(network, network.test_rows))


def test_one_unit_follows_the_geometric_series():
    network = LayeredNetwork.of([Layer.of([[8]], [-5], "linear")], Scaling.identity(1, 0, 1))
    built = cascade(network, [1], rate=0.25, limit=9)
    assert np.allclose(built.outputs.ravel(), 3 - 8 * 0.75 ** np.arange(10))
    assert (built.settled, built.decided.tolist()) == (False, [4])


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="The rate is above 0"):
        cascade(random_layers(0, ["tanh"]), np.zeros(5), rate=0)
    with pytest.raises(InputError, match="this one is recurrent"):
        cascade(random_layers(0, ["tanh"], recurrent=True), np.zeros(5))
