import numpy as np
import pytest

import hopfab
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import Patterns, random_states

STATES = random_states(np.random.default_rng(0), 12, 32)
SWAP = [[0, 1], [1, 0]]


@pytest.mark.parametrize("rule", ["hebb", "storkey", "projection"])
def test_adding_by_a_textbook_rule_equals_storing_all_at_once(rule):
    grown = hopfab.store(STATES[7:], onto=hopfab.store(STATES[:7], rule, 3))
    assert grown.to_bytes() == hopfab.store(STATES, rule, 3).to_bytes()


def test_memories_that_an_addition_loses_are_named(caplog):
    network = hopfab.store(STATES[:3], "hebb")
    assert network.lost == ()
    earlier = [name for name in hopfab.store(STATES[3:], onto=network).lost if int(name) < 3]
    assert earlier
    assert f"Until now the network held {', '.join(earlier)}" in caplog.text


def test_training_resumes_from_the_present_weights():
    states = random_states(np.random.default_rng(0), 17, 48)
    start, other = (hopfab.store(states[:16], seed=seed) for seed in (1, 2))
    grown = hopfab.store(states[16], onto=start)
    assert (grown.margins > 0).all()
    assert len(grown.patterns) == 17
    # What sets one start apart from another is still there afterwards.
    before = start.weights - other.weights
    after = grown.weights - hopfab.store(states[16], onto=other).weights
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] > 0.2


def test_names_stay_distinct():
    network = hopfab.store(Patterns(STATES[:2], ("A", "3")), "projection")
    network = hopfab.store(Patterns(STATES[2:3], ("A",)), onto=network)
    assert hopfab.store(STATES[3:5], onto=network).names == ("A", "3", "A (2)", "3 (2)", "4")


@pytest.mark.parametrize(
    ("rule", "patterns", "options", "message"),
    [
        ("hebb", STATES[0, :8], {}, "have 8 values, and the network 32 units"),
        ("michel", STATES[0, :8], {}, "have 8 values, and the network 32 units"),
        ("hebb", STATES[:1].reshape(1, 8, 4), {}, "have 4×8 pixels, and the network's 8×4"),
        ("hebb", STATES[0], {"rule": "michel"}, "made with --rule hebb"),
        ("hebb", STATES[0], {"bits": 8}, "made with --bits 4"),
        ("hebb", STATES[0], {"alpha": 8}, "--alpha does not apply"),
        ("michel", STATES[0], {"gain": 2}, "made with --gain 1.4"),
        ("michel", STATES[0], {"bits": 4}, "--bits does not apply"),
    ],
)
def test_an_addition_must_fit_the_network(rule, patterns, options, message):
    network = hopfab.store(STATES[:2].reshape(2, 4, 8), rule)
    with pytest.raises(InputError, match=message):
        hopfab.store(patterns, onto=network, **options)


@pytest.mark.parametrize("unit", ["threshold", "atan"])
def test_an_imported_network_takes_no_additions(unit):
    with pytest.raises(InputError, match="were imported"):
        hopfab.store([1, -1], onto=hopfab.import_weights(SWAP, unit=unit))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gain": 2}, "--gain does not apply to --rule trained"),
        ({"rule": "hebb", "nearest": True}, "--nearest does not apply to --rule hebb"),
        ({"rule": "michel", "bits": 4}, "--bits does not apply to --rule michel"),
        ({"rule": "michel", "gain": 0}, "The gain is from"),
        ({"rule": "michel", "level": 1}, "The level must lie between 0 and 1"),
        ({"rule": "oja"}, "one of trained, .*michel"),
    ],
)
def test_store_refuses_an_option_that_it_cannot_use(options, message):
    with pytest.raises(InputError, match=message):
        hopfab.store(STATES, **options)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (SWAP, {"gain": 2}, "--gain does not apply to threshold units"),
        (SWAP, {"unit": "tanh", "bits": 4}, "--bits does not apply to --unit tanh"),
        (SWAP, {"unit": "relu"}, "one of threshold, atan, tanh"),
        (SWAP, {"unit": "tanh", "patterns": [1, -1]}, "--level"),
        ([[0, np.inf], [1, 0]], {"unit": "tanh"}, "not a finite number"),
        ([[0, 1, 2], [1, 0, 2]], {"unit": "atan"}, "square"),
    ],
)
def test_import_refuses_what_it_cannot_use(weights, options, message):
    with pytest.raises(InputError, match=message):
        hopfab.import_weights(weights, **options)


def test_graded_weights_are_imported_as_they_are(tmp_path):
    weights, bias = [[0.25, -1e-3], [7.5, 0]], [0.1, -0.2]
    hopfab.import_weights(weights, bias, unit="tanh", gain=3).save(tmp_path / "net.npz")
    network = hopfab.load(tmp_path / "net.npz")
    assert (network.weights.tolist(), network.bias.tolist()) == (weights, bias)
    assert (network.unit, network.gain, network.level) == ("tanh", 3, None)


def test_a_graded_pattern_is_lost_unless_a_stable_equilibrium_matches_it():
    # The stable states are ±(0.57287, 0.57287), with a saddle between them.
    patterns = Patterns(np.array([[0.58, 0.57], [0, 0], [-0.6, -0.6]]), ("near", "saddle", "far"))
    assert hopfab.import_weights(SWAP, unit="atan", patterns=patterns).lost == ("saddle", "far")
