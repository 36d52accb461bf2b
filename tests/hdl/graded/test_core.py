import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopfab
from hopfab.backends.rtl import Design
from hopfab.golden.continuous.model import ATAN, TANH
from hopfab.golden.graded.sizing import Block, size
from hopfab.golden.patterns import random_states
from hopfab.golden.schedule import Schedule
from hopfab.hdl.graded.driver import GradedDriver
from hopfab.verification.digital.check import check_core
from tests.reference import VECTORS, random_array

pytestmark = pytest.mark.usefixtures("short_testbench")


def driver_of(array, lanes=None):
    return GradedDriver.of(hopfab.GradedNetwork.of(np.eye(array.units)), array, lanes=lanes)


def clocks_a_step(driver):
    """From two runs that the limit ends."""
    probe = np.random.default_rng(0).uniform(-1, 1, (1, driver.plan.units))
    short, long = (Design(driver).recall(probe, Schedule(limit=limit)) for limit in (1, 2))
    assert long.steps == 2 * short.steps
    return (long.cycles[0] - short.cycles[0]) / short.steps[0]


@settings(max_examples=12)
@given(st.integers(0, 2**16), st.sampled_from([None, 1, 2, 3, 5]), st.booleans())
def test_equals_its_twin_to_the_bit(seed, lanes, hold):
    driver, rng = driver_of(random_array(seed), lanes), np.random.default_rng(seed)
    probes = rng.uniform(-1, 1, (2, driver.plan.units))
    job = probes, Schedule(limit=2), rng.random(probes.shape) < 0.3 if hold else None
    rtl = Design(driver, simulator="amaranth").recall(*job)
    assert np.array_equal(driver.result_beats(rtl), driver.result_beats(driver.golden(*job)))


def test_real_vectors_come_back():
    result = hopfab.recall(hopfab.store(VECTORS, "michel", alpha=10), VECTORS + 0.1, "rtl")
    assert np.abs(result.states - VECTORS).max() < 5e-3
    assert (result.status, result.matches) == (["settled"] * 2, ["0", "1"])


def test_an_oscillator_never_settles():
    network = hopfab.import_weights([[2, 2], [-2, 2]], unit="tanh", gain=1)
    assert hopfab.recall(network, [0.5, 0.1], "rtl", limit=30).status == ["limit"]


def test_a_dense_step_takes_twelve_clocks_more_than_it_has_units():
    network = hopfab.store(random_states(np.random.default_rng(0), 3, 24), "michel")
    assert clocks_a_step(hopfab.driver(network)) == 24 + 12


def test_blocks_of_zeros_take_neither_clocks_nor_memory():
    dense = np.random.default_rng(0).normal(size=(48, 48)) / 8
    apart = dense * np.kron(np.eye(3), np.ones((16, 16)))
    whole, blocks = (
        driver_of(size(w, np.zeros(48), [Block(48, TANH, 1)]), 16) for w in (dense, apart)
    )
    assert (whole.plan.rows, blocks.plan.rows) == (3 * 48, 48)
    assert clocks_a_step(blocks) <= 48 + 12 < 3 * 48 <= clocks_a_step(whole)


@pytest.mark.parametrize(("units", "lanes"), [(2, None), (7, 3), (34, None)])
def test_passes_every_scene(units, lanes):
    network = hopfab.store(random_states(np.random.default_rng(units), 2, units), "michel")
    (check,) = hopfab.verify(network, "rtl", probes=8, lanes=lanes, simulator="icarus").checks
    assert check.passed, check
    assert 0 < check.max_error < 5e-3


def test_a_core_with_another_weight_fails(tmp_path):
    network = hopfab.store(VECTORS, "michel", alpha=10)
    weights = network.weights.copy()
    weights[1, 2] += 0.002
    core, *_ = hopfab.verilog(
        hopfab.GradedNetwork.of(weights, network.bias, patterns=network.stored), tmp_path
    )
    verdict = hopfab.verify(network, verilog=core, probes=4, evidence=tmp_path)
    assert "and in the golden model" in str(verdict)
    assert not verdict
    assert (verdict.evidence / "rtl" / "probe.csv").exists()


def test_an_array_too_coarse_for_a_vector_fails_the_check():
    network = hopfab.store(VECTORS, "michel", alpha=10)
    coarse = size(network.weights, network.bias, [Block(3, ATAN, 1.4)], accuracy=0.3)
    check = check_core(Design(GradedDriver.of(network, coarse), simulator="icarus"), probes=2)
    assert (check.mismatches, check.passed) == (0, False)
    assert "Fixed point loses patterns" in str(check)
    assert check.max_error > 0.02


@pytest.mark.parametrize(("rule", "option"), [("michel", "learn"), ("hebb", "accuracy")])
def test_an_option_of_the_other_core_is_refused(rule, option):
    with pytest.raises(hopfab.InputError, match=f"--{option} is for"):
        hopfab.driver(hopfab.store([[1, -1, 1]], rule), **{option: 0.01})


def test_an_image_does_not_fit_a_core_with_another_g():
    weights = [[0, 0.1], [0.1, 0]]
    one, other = (
        hopfab.driver(hopfab.import_weights(weights, unit="tanh", gain=g)) for g in (1.1, 1.11)
    )
    assert one.plan.formats == other.plan.formats
    assert one.plan.layout != other.plan.layout
