import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopfab
from hopfab.golden import dense
from hopfab.golden.network import DenseNetwork
from hopfab.golden.patterns import Patterns, corrupt, random_states
from hopfab.golden.schedule import Schedule
from hopfab.readers import read_patterns
from tests.reference import dense_fields, dense_recall, random_dense

networks = st.builds(
    random_dense, st.sampled_from([2, 7, 12, 64, 70]), st.integers(0, 80), seed=st.integers(0, 999)
)


@given(networks, st.sampled_from([1, 2, 256]), st.booleans())
def test_equals_the_obvious_loop(network, limit, hold):
    rng = np.random.default_rng(0)
    probes = random_states(rng, 4, network.units)
    held = rng.random(probes.shape) < 0.3 if hold else None
    got = dense.recall(network, probes, Schedule(limit=limit), held)
    for row, probe in enumerate(probes):
        wanted = dense_recall(network.patterns, probe, limit, held[row] if hold else None)
        assert (got.states[row].tolist(), got.status[row], got.flips[row], got.steps[row]) == wanted


@given(networks)
def test_unknown_units_start_from_a_vote_on_the_known(network):
    cues = np.random.default_rng(0).integers(-1, 2, size=(3, network.units), dtype=np.int8)
    for cue, start in zip(cues, dense.fill_in(network, cues), strict=True):
        fields = np.array(dense_fields(network.patterns.tolist(), cue.tolist()))
        assert start.tolist() == np.where(cue, cue, np.where(fields > 0, 1, -1)).tolist()


def test_a_zero_field_holds():
    network = DenseNetwork.of(Patterns(2 * np.eye(3, dtype=np.int8) - 1))
    result = hopfab.recall(network, [[-1, -1, -1]])  # on unit 0, 32 votes against 16 and 16
    assert (result.states.tolist(), result.status) == ([[-1, -1, -1]], ["settled"])


def test_a_pattern_stays_among_any_number_of_neighbours():
    network = DenseNetwork.of(Patterns(np.array([[1, 1, 1]] + [[1, 1, -1]] * 50)))
    assert hopfab.recall(network, [[1, 1, 1]]).matches == ["0"]


def test_recalls_thousands_of_patterns_from_noise_and_from_half_a_cue():
    rng = np.random.default_rng(0)
    network = DenseNetwork.of(Patterns(random_states(rng, 4096, 128)))
    assert (
        hopfab.recall(network, corrupt(rng, network.patterns, 13)).states == network.patterns
    ).all()
    assert hopfab.recall(network, [[None] * 64 + network.patterns[9, 64:].tolist()]).matches == [
        "9"
    ]


@pytest.mark.parametrize("wrong", [5, 10, 20, 30])
def test_the_letters_come_back_as_often_as_from_the_nearest_neighbour(data, wrong):
    network = DenseNetwork.of(read_patterns(data / "letters"))
    wanted = np.tile(network.patterns, (200, 1))
    probes = corrupt(np.random.default_rng(0), wanted, wrong)
    nearest = network.patterns[np.argmax(probes @ network.patterns.T.astype(float), axis=1)]
    ours, best = (
        (got == wanted).all(axis=1).mean()
        for got in (hopfab.recall(network, probes).states, nearest)
    )
    assert ours >= best - 0.005


def test_is_saved_without_weights(tmp_path):
    network = random_dense(9, 4)
    network.save(tmp_path / "net.npz")
    assert set(np.load(tmp_path / "net.npz")) == {"format", "meta", "patterns"}
    assert hopfab.load(tmp_path / "net.npz").to_bytes() == network.to_bytes()


@pytest.mark.parametrize(
    ("values", "told"), [([1, -1], "must be rows"), ([[1, 0]], "must be ±1"), ([[1]], "from 2 to")]
)
def test_bad_patterns_are_refused(values, told):
    with pytest.raises(hopfab.InputError, match=told):
        DenseNetwork.of(Patterns(np.array(values)))
