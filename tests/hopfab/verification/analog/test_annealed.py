import re
from dataclasses import replace

import numpy as np
import pytest

from hopfab.analog import deck
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.scale import Scale
from hopfab.backends import spice
from hopfab.golden.ising.energy import Ising
from hopfab.golden.network import of_energy
from hopfab.verification.analog.annealed import AnnealReference
from hopfab.verification.analog.circuit import check_circuit

RNG = np.random.default_rng(0)
NETWORK = of_energy(
    Ising.of(RNG.integers(-2, 3, 8), *np.triu_indices(8, 1), RNG.choice([-2, -1, 1, 2], 28))
)
LIBRARY = spice.files(NETWORK)["hopfield.lib"]


def test_the_circuit_that_ships_passes_at_another_scale():
    check = check_circuit(NETWORK, probes=2, scale=Scale(supply=3.3, r_min=470, tau=7e-9))
    assert check.passed, check
    assert check.max_error < 0.01


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r"^(Rw3_5 \S+ \S+ )(\S+)", lambda m: f"{m[1]}{float(m[2]) * 2}", "capacitor of unit"),
        (r"\*v\(gain\)", "", "where its capacitor should give"),
        (r"v\(noise\)", "0", "capacitor of unit"),
    ],
    ids=["a wrong resistor", "no ramp", "no noise"],
)
def test_a_fault_is_a_mismatch(tmp_path, pattern, replacement, words):
    text, count = re.subn(pattern, replacement, LIBRARY, flags=re.MULTILINE)
    assert count
    (tmp_path / "edited.lib").write_text(text)
    check = check_circuit(NETWORK, probes=1, subckt=tmp_path / "edited.lib")
    assert not (check.passed or check.undecided)
    assert words in check.first.where


def test_a_deck_that_ends_elsewhere_fails(monkeypatch):
    monkeypatch.setattr(deck, "_DECK", deck._DECK.replace("final = volts", "final = -volts"))
    assert check_circuit(NETWORK, probes=1).first.name == "hopfield.cir"


def test_a_choice_that_a_small_error_tips_is_undecided_and_a_large_error_is_not():
    pair = Crossbar.of(of_energy(Ising.of([0, 0], [0], [1], [-1])))
    # Without noise, two units that start opposed and equal stay balanced for ever.
    quiet = replace(pair.anneal, amplitude=0.0)
    pair, probe = replace(pair, anneal=quiet, probe_volts=np.full(2, 0.5)), np.array([1, -1])
    seconds, start = np.linspace(0, 128e-6, 513), pair.precharge(probe)

    def kicked(volts):
        before = pair.golden(start, seconds).capacitor_volts[:122]
        after = pair.golden(start, seconds[122:], resume=(seconds[121], before[-1] + volts))
        both = np.vstack([before, after.capacitor_volts])
        outputs = pair.outputs(both / pair.potential_volts, seconds)
        run = replace(after, seconds=seconds, capacitor_volts=both, output_volts=outputs)
        return AnnealReference(pair, probe, seconds, RNG).compare(run)

    for sign in 1, -1:
        assert (kicked(sign * 1e-4).undecided, kicked(sign * 1e-4).difference) == (True, None)
    assert "capacitor of unit" in kicked(0.1).difference
