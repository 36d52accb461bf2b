import numpy as np
import pytest

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.scale import Scale
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns, random_states


def test_the_parts_in_the_file_have_the_values_asked_for():
    network = BinaryNetwork.of([[2, 0, -7], [1, -3, 4], [0, 0, 0]], [-5, 1, 0], bits=4)
    text = Subcircuit.of(Crossbar.of(network, Scale(supply=2.5, r_min=4700, tau=2e-8))).text
    cards = [line.split() for line in text.splitlines()]
    ohms = {(card[1], card[2]): float(card[3]) for card in cards if card[0][0] == "R"}

    assert min(ohms.values()) == pytest.approx(4700)
    for _, pin, _, farads in (card for card in cards if card[0][0] == "C"):
        load = sum(1 / value for (_, node), value in ohms.items() if node == pin)
        assert float(farads) / load == pytest.approx(2e-8)
    one = ohms["out0", "cap1"]
    assert {pins: one / value for pins, value in ohms.items() if pins[0] != "0"} == pytest.approx(
        {
            ("out0", "cap0"): 2,
            ("inv2", "cap0"): 7,
            ("vss", "cap0"): 5,
            ("out0", "cap1"): 1,
            ("inv1", "cap1"): 3,
            ("out2", "cap1"): 4,
            ("vdd", "cap1"): 1,
        }
    )


@pytest.mark.parametrize("bits", [2, 4, 16])
@pytest.mark.parametrize("margin", [0, 1])
def test_the_gain_holds_a_pattern_by_the_least_margin(bits, margin):
    rng, most = np.random.default_rng(bits), 2 ** (bits - 1) - 1
    weights, (pattern,) = rng.integers(-most, most + 1, (12, 12)), random_states(rng, 1, 12)
    bias = margin * pattern - weights @ pattern
    crossbar = Crossbar.of(
        BinaryNetwork.of(weights, bias, bits=bits, patterns=Patterns(pattern[None]))
    )
    run = crossbar.golden(crossbar.precharge(pattern), np.linspace(0, 64e-6, 100))
    assert (run.output_volts * pattern).min() >= 0.99
