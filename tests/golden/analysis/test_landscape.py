import itertools
from collections import Counter

import numpy as np
import pytest

from hopfab.golden.analysis.classes import classify
from hopfab.golden.analysis.landscape import survey
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.schedule import Schedule
from tests.reference import random_network, textbook_recall


def test_five_orthogonal_patterns_have_all_their_odd_mixtures():
    patterns = np.array(list(itertools.product([1, -1], repeat=5))[:16], np.int8).T
    weights = patterns.T @ patterns - 5 * np.eye(16)
    network = BinaryNetwork.of(weights, bits=4, patterns=Patterns(patterns))
    found = survey(network, np.random.default_rng(0), probes=100)
    assert found.classes == {"pattern": 5, "inverse": 5, "mixture": 112, "other": 0}
    assert Counter(len(point.origin.terms) for point in found.points) == {1: 10, 3: 80, 5: 32}
    for point in found.points:
        total = sum(factor * patterns[int(name)] for name, factor in point.origin.terms.items())
        assert np.array_equal(np.sign(total), point.state)
        assert point.energy == -point.state @ weights @ point.state / 2


def test_classes_name_their_patterns():
    a, b, c, d, _ = patterns = random_states(np.random.default_rng(0), 5, 400)
    near = np.append(-b[:2], b[2:])
    states = np.sign([c, -d, a - b + d, a + b - 2 * c + d, near])
    origins = classify(Patterns(patterns, tuple("ABCDE")), states)
    assert [(origin.kind, str(origin)) for origin in origins] == [
        ("pattern", "C"),
        ("inverse", "-D"),
        ("mixture", "A - B + D"),
        ("mixture", "A + B - 2×C + D"),
        ("other", "2 units from B"),
    ]


@pytest.mark.parametrize("update", ["async", "sync"])
@pytest.mark.parametrize("seed", range(4))
def test_orbits_and_basins_are_those_of_following_every_state(update, seed):
    network, states = (
        random_network(7, seed=seed, bias=1),
        list(itertools.product([-1, 1], repeat=7)),
    )
    after = {
        state: tuple(textbook_recall(network.weights, network.bias, state, update, 1)[0])
        for state in states
    }
    wanted = Counter()
    for state in states:
        path = []
        while state not in path:
            path.append(state)
            state = after[state]
        orbit = path[path.index(state) :]
        wanted[len(orbit), min(orbit)] += 1 / 128

    found = survey(
        network, np.random.default_rng(0), Schedule(update=update, limit=3), probes=10_000
    )
    got = {(cycle.period, tuple(cycle.state)): cycle.basin.value for cycle in found.cycles}
    got |= {(1, tuple(point.state)): point.basin.value for point in found.points}
    assert got == pytest.approx(dict(wanted), abs=0.02)


def test_a_twisted_ring_has_twice_its_length_as_period_or_is_left_unfinished():
    weights = np.roll(np.eye(64), 1, axis=0)
    weights[0] *= -1
    network, rng = BinaryNetwork.of(weights, bits=2), np.random.default_rng(0)
    found = survey(network, rng, Schedule(update="sync"), probes=5)
    assert (found.fixed_points, found.exact) == (0, True)
    assert {cycle.period for cycle in found.cycles} == {128}
    hurried = survey(network, rng, Schedule(update="sync", limit=2), probes=5)
    assert hurried.endings["unfinished"].count == 5
