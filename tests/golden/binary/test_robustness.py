import itertools

import numpy as np
import pytest

from hopfab.golden.binary import recall
from hopfab.golden.binary.robustness import radii, recall_rate
from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.schedule import Schedule

ONES = Patterns(np.ones((1, 5), np.int8))
MAJORITY = BinaryNetwork.of(np.ones((5, 5)), bits=2, patterns=ONES)


def rate(network, wrong, trials=2000):
    return recall_rate(network, wrong, trials=trials, rng=np.random.default_rng(0))


def test_a_majority_vote_mends_a_minority():
    assert [rate(MAJORITY, wrong) for wrong in range(6)] == [1, 1, 1, 0, 0, 0]


def test_one_unit_in_five_that_never_changes_spoils_a_fifth_of_the_probes():
    network = BinaryNetwork.of(np.zeros((5, 5)), [1, 1, 1, 1, 0], bits=2, patterns=ONES)
    assert rate(network, 1) == pytest.approx(0.8, abs=0.03)


def test_a_cycle_that_ends_on_the_pattern_is_no_recall():
    assert rate(BinaryNetwork.of(-np.eye(5), bits=2, patterns=ONES), 0) == 0


def test_the_radius_holds_for_every_probe_and_is_tight_for_one_synchronous_step():
    probes, seen = np.array(list(itertools.product([-1, 1], repeat=10)), np.int8), set()
    for rng in map(np.random.default_rng, range(150)):
        pattern = random_states(rng, 1, 10)
        weights = rng.integers(4) * pattern.T * pattern + rng.integers(-2, 3, (10, 10))
        np.fill_diagonal(weights, rng.integers(-4, 5, 10))
        bias = rng.integers(-3, 4, 10) + rng.choice([0, 0, 20, 99]) * pattern[0]
        network = BinaryNetwork.of(weights, bias, bits=4, patterns=Patterns(pattern))
        (radius,), wrong = radii(network), (probes != pattern).sum(axis=1)
        missed = (recall(network, probes, Schedule(update="sync", limit=1)).states != pattern).any(
            1
        )
        assert wrong[missed].min(initial=11) == (0 if radius is None else radius + 1)
        if radius is not None:
            assert (recall(network, probes[wrong <= radius]).states == pattern).all()
        seen.add(radius)
    assert seen >= {None, 0, 1, 2, 3, 10}


@pytest.mark.parametrize(
    ("network", "wrong", "trials", "message"),
    [
        (MAJORITY, 6, 1, "from 0 to 5 wrong units, not 6"),
        (MAJORITY, 1, 0, "at least 1 trial"),
        (BinaryNetwork.of(np.eye(5), bits=2), 1, 1, "no patterns"),
    ],
)
def test_bad_input(network, wrong, trials, message):
    with pytest.raises(InputError, match=message):
        rate(network, wrong, trials)
