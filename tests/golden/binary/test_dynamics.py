import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfab.golden import binary
from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns, corrupt, random_states
from hopfab.golden.rules import store
from hopfab.golden.schedule import Schedule
from tests.reference import networks, random_network, textbook_recall


def run(weights, probe, bias=None, **schedule):
    network = BinaryNetwork.of(weights, bias, bits=4)
    result = binary.recall(network, np.array([probe], np.int8), Schedule(**schedule))
    return result.states[0].tolist(), result.status[0], result.flips[0], result.steps[0]


@given(networks(70), st.sampled_from(["async", "sync"]), st.integers(1, 6), st.booleans())
def test_equals_the_textbook_sweep(network, update, limit, hold):
    rng = np.random.default_rng(limit)
    probes = random_states(rng, 3, network.units)
    held = rng.random(probes.shape) < 0.3 if hold else None
    result = binary.recall(network, probes, Schedule(update=update, limit=limit), held)
    for row, probe in enumerate(probes):
        mask = held[row] if hold else None
        got = result.states[row].tolist(), result.status[row], result.flips[row], result.steps[row]
        assert got == textbook_recall(network.weights, network.bias, probe, update, limit, mask)


def test_stored_patterns_change_no_result():
    rng = np.random.default_rng(0)
    network = store(Patterns(random_states(rng, 9, 130)), "hebb")
    probes = corrupt(rng, np.repeat(network.patterns, 2, axis=0), 30)
    result = binary.recall(network, probes)
    for probe, state, flips in zip(probes, result.states, result.flips, strict=True):
        wanted, _, count, _ = textbook_recall(network.weights, network.bias, probe)
        assert (state.tolist(), flips) == (wanted, count)


def test_a_batch_large_enough_for_threads_gives_what_small_ones_give():
    network = random_network(64, symmetric=True)
    probes = random_states(np.random.default_rng(0), 10_001, 64)
    parts = [binary.recall(network, part).states for part in np.array_split(probes, 20)]
    assert np.array_equal(binary.recall(network, probes).states, np.vstack(parts))


@pytest.mark.parametrize("update", ["async", "sync"])
@pytest.mark.parametrize("probe", [[1, 1], [1, -1], [-1, -1]])
def test_a_zero_field_leaves_a_unit_alone(update, probe):
    assert run(np.zeros((2, 2)), probe, update=update) == (probe, "settled", 0, 1)


def test_a_symmetric_pair_cycles_only_when_synchronous():
    weights = [[0, -1], [-1, 0]]
    assert run(weights, [1, 1], update="sync") == ([1, 1], "cycle", 4, 2)
    assert run(weights, [1, 1]) == ([-1, 1], "settled", 1, 2)


def test_an_asymmetric_pair_never_settles():
    weights = [[0, 1], [-1, 0]]
    assert run(weights, [1, 1])[1] == "cycle"
    assert run(weights, [1, 1], update="sync")[1:] == ("limit", 256, 256)


def test_reaching_a_fixed_point_on_the_last_step_is_not_yet_settled():
    assert run([[0, 1], [1, 0]], [1, -1], limit=1) == ([-1, -1], "limit", 1, 1)


@given(networks(24, symmetric=st.just(True)))
def test_energy_falls_in_every_sweep_that_flips(network):
    state = random_states(np.random.default_rng(0), 1, network.units)
    while (step := binary.recall(network, state, Schedule(limit=1))).flips[0]:
        assert network.energy(step.states) < network.energy(state)
        state = step.states
    assert (state * network.fields(state) >= 0).all()


def test_the_widest_fields_do_not_overflow():
    network = BinaryNetwork.of(np.full((300, 300), 127), bits=8)
    probe = np.ones((1, 300), np.int8)
    assert binary.recall(network, probe).flips[0] == 0


def test_unknown_units_are_filled_from_the_known_ones():
    network = store(Patterns(random_states(np.random.default_rng(0), 3, 100)), "hebb")
    cues = network.patterns * (np.arange(100) % 2).astype(np.int8)
    assert np.array_equal(binary.fill_in(network, cues), network.patterns)


def test_learning_is_hebbs_rule_until_it_saturates():
    patterns = random_states(np.random.default_rng(0), 7, 12)
    blank = BinaryNetwork.of(3 * np.eye(12), bits=4)
    hebb = patterns.T.astype(int) @ patterns - 4 * np.eye(12)
    assert np.array_equal(binary.learn(blank, patterns).weights, hebb)

    one, other = np.int8([[1, 1], [1, -1]])
    learned = binary.learn(BinaryNetwork.of(np.zeros((2, 2)), bits=2), [one, one, one, other])
    assert learned.weights[0, 1] == 0


@pytest.mark.parametrize("options", [{"update": "random"}, {"limit": 0}, {"limit": 2**16}])
def test_a_bad_schedule_is_refused(options):
    with pytest.raises(InputError):
        Schedule(**options)
