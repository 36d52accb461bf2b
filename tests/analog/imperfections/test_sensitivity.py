import numpy as np
import pytest
from scipy.optimize import fsolve

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.sensitivity import sensitivity, spread
from hopfab.analog.scale import Scale
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.network import BinaryNetwork, GradedNetwork
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.michel import synthesise

VECTORS = Patterns(np.array([[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]]), ("a", "b"))


def test_the_spread_is_that_of_netlists_with_random_resistors():
    crossbar = Crossbar.of(synthesise(VECTORS, alpha=10), Scale(supply=2.5))
    cards = [card.split() for card in Subcircuit.of(crossbar).text.splitlines() if card[0] == "R"]
    ohms, rng = np.array([float(card[3]) for card in cards]), np.random.default_rng(0)

    def outputs(volts):
        return 2 / np.pi * np.arctan(np.pi / 2 * crossbar.gain * volts / 2.5)

    def microamperes(volts, ohms):
        nodes, sums = {"0": 0, "vdd": 2.5, "vss": -2.5}, np.zeros(3)
        for unit, output in enumerate(2.5 * outputs(volts)):
            nodes |= {f"out{unit}": output, f"inv{unit}": -output}
        for (_, source, pin, _), value in zip(cards, ohms, strict=True):
            sums[int(pin[3:])] += 1e6 * (nodes[source] - volts[int(pin[3:])]) / value
        return sums

    start = crossbar.precharge(VECTORS.values[0])
    samples = ohms * rng.uniform(0.999, 1.001, (600, len(ohms)))
    rests = [outputs(fsolve(microamperes, start, args=(sample,))) for sample in samples]
    assert spread(crossbar, VECTORS.values[0], 1e-3) == pytest.approx(np.std(rests, 0), rel=0.08)


def test_shallow_wells_are_fragile_and_deep_ones_are_not():
    assert sensitivity(synthesise(VECTORS, alpha=10)).fragile
    deep = Patterns(np.full((1, 2), 0.9575))  # tanh(2 v) = v
    network = GradedNetwork.of([[0, 2], [2, 0]], unit="tanh", gain=1, patterns=deep)
    assert not sensitivity(network).fragile


def test_only_graded_patterns_that_are_held_have_one():
    assert sensitivity(GradedNetwork.of(np.zeros((3, 3)), patterns=VECTORS)) is None
    ones = Patterns(np.ones((1, 2), np.int8))
    assert sensitivity(BinaryNetwork.of([[0, 1], [1, 0]], bits=2, patterns=ones)) is None
