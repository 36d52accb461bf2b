import itertools

import numpy as np
import pytest

from hopfab.golden import dense
from hopfab.golden.analysis.damage import cut, fail_soft, upset
from hopfab.golden.analysis.noise import noise_curve
from hopfab.golden.analysis.separation import radii
from hopfab.golden.network import BinaryNetwork, DenseNetwork
from hopfab.golden.patterns import Patterns, random_states
from tests.reference import random_network


def test_cuts_spare_the_diagonal_and_upsets_are_single_bits():
    weights, rng = random_network(12, bits=16).weights, np.random.default_rng(0)
    severed = cut(weights, 100, rng)
    assert np.count_nonzero(severed != weights) == np.count_nonzero(severed == 0) == 100
    assert severed.diagonal().all()
    changed = upset(weights, 16, 300, rng).astype(np.int16) ^ weights
    assert np.unpackbits(changed.view(np.uint8)).sum() == 300
    assert upset(np.array([[7, 0, -7]]), 4, 12, rng).tolist() == [[-7, -1, 6]]


def test_a_wrong_unit_is_mended_unless_its_one_input_is_cut():
    # Pairs: each odd unit copies an even one, which its bias decides.
    weights, ones = np.kron(np.eye(10), [[0, 0], [1, 0]]), Patterns(np.ones((1, 20), np.int8))
    network = BinaryNetwork.of(weights, [1, 0] * 10, bits=2, patterns=ones)
    cuts, upsets = fail_soft(network, np.random.default_rng(0))
    assert (cuts.sites, upsets.sites, cuts.noise) == (10, 800, 1)
    assert cuts.rates == pytest.approx([1 - faults / 20 for faults in cuts.faults], abs=0.04)
    assert upsets.rates[0] == 1 > 0.1 > upsets.rates[-1]


def test_patterns_that_differ_in_a_unit_that_nothing_mends_are_confused():
    patterns = Patterns(np.array([[1, 1, 1, 1], [1, 1, 1, -1]], np.int8), ("A", "B"))
    network = BinaryNetwork.of(np.zeros((4, 4)), [1, 1, 1, 0], bits=2, patterns=patterns)
    curve = noise_curve(network, np.random.default_rng(0))
    assert curve.rates_of(1) == pytest.approx([1, 0.75, 0.5], abs=0.03)
    shares = {(one.pattern, one.taken_for): one.share.value for one in curve.confusions}
    assert shares == pytest.approx({("A", "B"): 0.125, ("B", "A"): 0.125}, abs=0.02)


def test_a_dense_radius_holds_for_every_probe():
    probes, seen = np.array(list(itertools.product([-1, 1], repeat=12)), np.int8), set()
    for count in range(1, 60):
        patterns = random_states(np.random.default_rng(count), count, 12)
        network = DenseNetwork.of(Patterns(patterns))
        ends = dense.recall(network, probes).states
        for pattern, radius in zip(patterns, radii(network), strict=True):
            assert (ends[(probes != pattern).sum(axis=1) <= radius] == pattern).all()
            seen.add(radius)
    assert seen >= {0, 1, 2, 12}
