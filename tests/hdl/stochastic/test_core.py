import re

import numpy as np
import pytest

import hopfab
from hopfab.backends.rtl import Design, driver
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import random_states
from hopfab.golden.schedule import Schedule
from tests.reference import random_problem

pytestmark = pytest.mark.usefixtures("short_testbench")

NETWORK = random_problem(0, 6)


@pytest.mark.parametrize(
    ("units", "bits", "best", "limit"), [(2, 2, True, 1), (33, 3, True, 19), (11, 16, False, 33)]
)
def test_the_core_runs_as_the_golden_model(units, bits, best, limit):
    core = driver(random_problem(1, units, bits, best=best, symmetric=False))
    rng, schedule = np.random.default_rng(0), Schedule(limit=limit, seed=7)
    probes, held = random_states(rng, 2, units), rng.random((2, units)) < [[0], [0.3]]
    result = Design(core, simulator="amaranth").recall(probes, schedule, held)
    golden = core.golden(probes, schedule, held)
    assert core.result_beats(result).tolist() == core.result_beats(golden).tolist()
    # A clock for each flip and each sweep's end, and the first fields.
    assert result.cycles == pytest.approx(core.usual_clocks(golden), abs=25, rel=0.1)


@pytest.fixture(scope="module")
def verilog():
    return Design(driver(NETWORK)).files()["hopfield.v"]


def test_the_core_passes_verification():
    verdict = hopfab.verify(NETWORK, "rtl", probes=2, simulator="icarus")
    assert verdict.passed, str(verdict)
    assert verdict.checks[0].exercised["runs to the best state"]


@pytest.mark.parametrize(
    ("register", "value"),
    [
        ("mantissa_0", "({}) & ~1"),  # moves the noise by less than a hundredth
        ("beats_last", "1"),  # wrong only if two turns in a row beat the record
        ("deepest", "0"),
    ],
)
def test_a_fault_in_the_noise_or_the_record_is_found(verilog, register, value, tmp_path):
    faulty, count = re.subn(
        rf"\b{register} <= ([^;]+);", lambda old: f"{register} <= {value.format(old[1])};", verilog
    )
    assert count
    (tmp_path / "core.v").write_text(faulty)
    verdict = hopfab.verify(NETWORK, verilog=tmp_path / "core.v", probes=2, evidence=tmp_path)
    assert not verdict.passed
    assert "in the golden model" in str(verdict)


def test_a_core_that_is_too_large_is_told_of_a_part_and_not_of_lanes():
    with pytest.raises(InputError, match=r"would fit with --device ecp5-\d+f$"):
        hopfab.fit(random_problem(0, 100, 2), "up5k")
