import re

import numpy as np
import pytest

import hopfab
from hopfab.analog import frontend
from hopfab.golden.patterns import random_states

NETWORK = hopfab.store(random_states(np.random.default_rng(0), 2, 10), "projection")


def test_the_system_that_ships_passes():
    (check,) = hopfab.verify(NETWORK, on="mixed", probes=12).checks
    assert (check.on, check.passed, check.probes) == ("mixed", True, 12)
    assert 0 < check.max_error < 0.01


def test_an_edited_resistor_fails_and_leaves_a_plot(tmp_path):
    library = hopfab.spice(NETWORK, tmp_path)[0]
    library.write_text(re.sub(r"(?m)^(Rleak3 \S+ \S+) \S+", r"\1 1k", library.read_text()))
    verdict = hopfab.verify(NETWORK, on="mixed", probes=2, subckt=library, evidence=tmp_path)
    assert not verdict.passed
    assert "unit 3" in verdict.checks[0].first.where
    assert (verdict.evidence / "mixed" / "signals.png").exists()


@pytest.mark.parametrize(
    ("constant", "value", "symptom"),
    [("_THRESHOLD", 1.5, "the result has unit"), ("_ON", 0.05, "the capacitor of unit")],
    ids=["blind comparators", "weak switches"],
)
def test_a_fault_outside_the_array_fails(monkeypatch, tmp_path, constant, value, symptom):
    monkeypatch.setattr(frontend, constant, value)
    verdict = hopfab.verify(NETWORK, on="mixed", probes=4, evidence=tmp_path)
    assert not verdict.passed
    assert symptom in verdict.checks[0].first.where
