import numpy as np
import pytest
from amaranth.sim import Simulator
from hypothesis import given, settings
from hypothesis import strategies as st

import hopfab
from hopfab.golden.patterns import corrupt, random_states
from hopfab.hdl.binary.plan import BinaryPlan
from tests.reference import networks, outcome, random_network

pytestmark = pytest.mark.usefixtures("short_testbench")


@settings(max_examples=30)
@given(
    networks(36),
    st.sampled_from([None, None, 1, 16, 100]),
    st.sampled_from(["async", "sync"]),
    st.booleans(),
)
def test_equals_golden(network, lanes, update, hold):
    rng = np.random.default_rng(0)
    probes = random_states(rng, 2, network.units)
    options = {"update": update, "limit": 3, "held": hold and rng.random(probes.shape) < 0.3}
    rtl = hopfab.recall(network, probes, "rtl", lanes=lanes, simulator="amaranth", **options)
    assert outcome(rtl) == outcome(hopfab.recall(network, probes, **options))


@pytest.mark.parametrize(
    ("units", "bits", "lanes", "learn"),
    [
        (2, 2, None, True),
        (3, 16, None, False),
        (9, 3, None, True),
        (33, 5, None, False),
        (2, 4, 1, True),
        (7, 9, 2, True),
        (20, 2, 8, False),
        (11, 12, 2, False),
        (32, 4, 32, True),
    ],
)
def test_passes_every_scene(units, bits, lanes, learn):
    network = random_network(units, bits, seed=units)
    if units > 16:
        # Large random networks wander up to the limit, which takes Icarus long, and `long_runs`
        # does that. With symmetric signs it settles, and the sizes still show a transposition.
        weights = network.weights
        mirrored = np.where(np.tri(units, dtype=bool), abs(weights) * np.sign(weights.T), weights)
        np.fill_diagonal(mirrored, abs(weights.diagonal()))
        network = network.reweighted(mirrored, network.bias)
    assert hopfab.verify(network, "rtl", probes=16, lanes=lanes, learn=learn, simulator="icarus")


def test_passes_a_long_regression_in_verilator():
    verdict = hopfab.verify(random_network(70, symmetric=True), "rtl", probes=20_000, learn=True)
    (check,) = verdict.checks
    assert verdict
    assert "Verilator" in check.what
    assert all(check.exercised.values())


def test_time_goes_on_flips_at_one_a_clock():
    rng = np.random.default_rng(0)
    network = hopfab.store(random_states(rng, 1, 64), "hebb")
    wrong = np.array([1, 5, 20])
    result = hopfab.recall(network, corrupt(rng, network.patterns[[0, 0, 0]], wrong), "rtl")
    assert result.flips.tolist() == wrong.tolist()
    assert len(set(result.cycles - wrong)) == 1
    assert result.cycles[0] < 32


def test_an_amaranth_design_can_drive_it():
    core = hopfab.BinaryCore(hopfab.store([[1, 0, 1, 1, 0, 0, 1, 0]], "hebb"))
    beats = []

    async def bench(context):
        context.set(core.probes.payload, {"data": 0b0100_1100, "last": 1})
        context.set(core.probes.valid, 1)
        await context.tick().until(core.probes.ready)
        context.set(core.probes.valid, 0)
        context.set(core.results.ready, 1)
        for _ in range(2):
            (beat,) = await context.tick().sample(core.results.payload).until(core.results.valid)
            beats.append((beat.data, beat.last))

    simulator = Simulator(core)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
    assert beats == [(0b0100_1101, 0), (1, 1)]


def test_the_plan_depends_on_the_shape_alone():
    assert BinaryPlan.of(random_network(40, seed=1, bias=0)) == BinaryPlan.of(
        random_network(40, bias=281)
    )


@pytest.mark.parametrize(("asked", "built"), [(1, 8), (8, 8), (9, 16), (26, 32), (500, 104)])
def test_lanes_are_rounded_up(asked, built):
    assert BinaryPlan.of(random_network(100), lanes=asked).lanes == built


def test_no_lanes_are_refused():
    with pytest.raises(hopfab.InputError, match="from 1 up, not 0"):
        BinaryPlan.of(random_network(4), lanes=0)
