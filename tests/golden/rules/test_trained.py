import re

import numpy as np
import pytest

from hopfab.golden.binary import recall
from hopfab.golden.binary.robustness import recall_rate
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import Patterns, corrupt, random_states
from hopfab.golden.rules import gradients, store
from hopfab.readers import read_patterns


def drawn(count, units, seed=0):
    return random_states(np.random.default_rng(seed), count, units)


FEW = drawn(3, 32)
AWKWARD = {
    "one pattern": FEW[:1],
    "two units": [[1, -1], [-1, 1]],
    "two units, three states": [[1, 1], [1, -1], [-1, 1]],
    "duplicates": np.vstack([FEW, FEW, FEW[:1]]),
    "inverses": np.vstack([FEW, -FEW]),
    "one bit apart": np.vstack([FEW, FEW * (1 - 2 * np.eye(3, 32))]),
    "constant units": np.hstack([FEW, np.ones((3, 20)), -np.ones((3, 5))]),
    "blank and full": [[1] * 9, [-1] * 9],
    "sparse": corrupt(np.random.default_rng(0), -np.ones((8, 60), np.int8), 3),
    "one-hot": 2 * np.eye(12) - 1,
    "more patterns than units": np.repeat(np.unique(drawn(200, 4), axis=0), 3, axis=1),
}


@pytest.mark.parametrize("bits", [2, 4, 16])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_patterns_are_strict_fixed_points(case, bits):
    values = np.array(AWKWARD[case], np.int8)
    network = store(Patterns(values), bits=bits)
    weights = network.weights.astype(int)
    assert (values * (values @ weights.T + network.bias) > 0).all()
    assert np.array_equal(weights, weights.T)
    assert weights.diagonal().min() >= 0
    assert np.abs(network.bias).max() <= network.units * (2 ** (bits - 1) - 1) + 1


def test_patterns_one_bit_apart_are_not_held_by_freezing_every_unit():
    network = store(Patterns(AWKWARD["one bit apart"].astype(np.int8)))
    assert recall(network, drawn(200, 32, seed=1)).flips.min() > 0
    assert recall_rate(network, 2, trials=600, rng=np.random.default_rng(0)) > 0.85


def test_ternary_weights_recall_what_rounding_the_projection_does_not():
    patterns, rng = Patterns(drawn(20, 64)), np.random.default_rng(0)
    trained, projected = (
        recall_rate(store(patterns, rule, bits=2), 6, trials=2000, rng=rng)
        for rule in ("trained", "projection")
    )
    assert trained > 0.9 > projected


def test_letters(data):
    network, rng = store(read_patterns([data / "letters"])), np.random.default_rng(0)
    assert network.margins.min() >= 10
    assert recall_rate(network, 5, trials=5200, rng=rng) >= 0.99
    assert recall_rate(network, 10, trials=26_000, rng=rng) >= 0.96
    assert recall(network, random_states(rng, 5000, 104)).matches.count(None) <= 1000


def test_unlearning_leaves_fewer_random_probes_in_spurious_states(monkeypatch):
    patterns = Patterns(corrupt(np.random.default_rng(0), -np.ones((10, 48), np.int8), 12))

    def spurious():
        return recall(store(patterns), drawn(2000, 48, seed=1)).matches.count(None)

    unlearned = spurious()
    monkeypatch.setattr(gradients, "_UNLEARNING", 0)
    assert unlearned < 0.8 * spurious()


def test_a_unit_alike_in_all_patterns_is_held_by_its_bias_alone():
    network = store(Patterns(AWKWARD["constant units"].astype(np.int8)))
    assert not network.weights[32:].any()
    assert np.array_equal(np.sign(network.bias[32:]), network.patterns[0, 32:])


def refusal(patterns, bits):
    with pytest.raises(InputError) as caught:
        store(patterns, bits=bits)
    return str(caught.value)


def test_advice_to_widen_the_weights_is_true():
    patterns = Patterns(drawn(18, 24), tuple(f"p{row}" for row in range(18)))
    message = refusal(patterns, bits=2)
    assert re.search(r"wrong bit: p\d+", message)
    store(patterns, bits=int(re.search(r"With (\d+) bits", message)[1]))


@pytest.mark.parametrize("count", [24, 500])
def test_too_many_patterns_are_refused_though_the_identity_would_fix_them(count):
    values = drawn(count, 14)
    message = refusal(Patterns(values), bits=8)
    assert "--rule dense" in message
    store(Patterns(values[: int(re.search(r"the first (\d+)", message)[1])]), bits=8)
