import subprocess

import numpy as np
import pytest

import hopfab
from hopfab.golden.patterns import Patterns, random_states
from hopfab.hdl.dense import search, tally
from hopfab.toolchain import program
from tests.reference import outcome, random_dense, random_network

pytestmark = pytest.mark.usefixtures("short_testbench")

NETWORK = random_dense(12, 14)


@pytest.mark.parametrize(
    ("units", "count", "lanes"), [(2, 1, None), (5, 0, None), (15, 23, 1), (33, 9, 4), (32, 4, 9)]
)
def test_equals_golden(units, count, lanes):
    network, rng = random_dense(units, count), np.random.default_rng(0)
    probes = random_states(rng, 4, units)
    held = rng.random(probes.shape) < [[0], [0], [0.2], [0.6]]
    rtl = hopfab.recall(network, probes, "rtl", held=held, lanes=lanes, simulator="amaranth")
    assert outcome(rtl) == outcome(hopfab.recall(network, probes, held=held))


@pytest.mark.parametrize(
    ("units", "count", "options"),
    [
        (2, 1, {"learn": True}),
        (7, 5, {"slots": 11, "lanes": 4, "learn": True}),
        (65, 3, {"lanes": 1}),
    ],
)
def test_passes_every_scene(units, count, options):
    verdict = hopfab.verify(random_dense(units, count), probes=8, simulator="icarus", **options)
    (check,) = verdict.checks
    assert verdict
    assert check.exercised["patterns added"] and check.exercised["patterns removed"]
    assert bool(check.exercised.get("patterns dropped")) == ("learn" in options)


@pytest.mark.parametrize(
    ("module", "name", "fault"),
    [
        (tally, "LEADER_VOTE", 16),
        (tally, "VOTES", (16, 4)),
        (tally, "VOTES", (16, 5, 1)),
        (search, "VOTES", (16, 4)),
        (search, "_lesser", lambda first, _: first),
    ],
)
def test_a_faulty_core_fails(tmp_path, monkeypatch, module, name, fault):
    network = hopfab.DenseNetwork.of(Patterns(random_states(np.random.default_rng(0), 14, 24)))
    with monkeypatch.context() as patch:
        patch.setattr(module, name, fault)
        hopfab.verilog(network, tmp_path, lanes=2)
    verdict = hopfab.verify(network, verilog=tmp_path / "hopfield.v", evidence=tmp_path)
    assert not verdict.passed
    assert "in the golden model" in str(verdict)


def test_a_core_that_drops_patterns_silently_fails(tmp_path):
    network, options = random_dense(4, 2), {"slots": 40, "lanes": 1, "learn": True}
    hopfab.verilog(network, tmp_path, **options)
    assert "#define HOPFIELD_DROPPED 0x20u" in (tmp_path / "hopfield.h").read_text()
    core = tmp_path / "hopfield.v"
    core.write_text(core.read_text().replace("dropped = 1'h1", "dropped = 1'h0"))
    verdict = hopfab.verify(network, verilog=core, probes=8, evidence=tmp_path, **options)
    assert not verdict.passed
    assert "the read of 0x20" in str(verdict)


def test_the_verilog_passes_lint(tmp_path):
    hopfab.verilog(random_dense(40, 5), tmp_path, learn=True)
    subprocess.run(
        [program("verilator"), "--lint-only", "-Wall", tmp_path / "hopfield.v"], check=True
    )


def test_the_widest_core_can_be_simulated():
    network = hopfab.DenseNetwork.of(Patterns(random_states(np.random.default_rng(0), 64, 256)))
    result = hopfab.recall(network, network.patterns[-1:], "rtl", lanes=64, simulator="amaranth")
    assert result.matches == [network.names[-1]]


def test_more_lanes_take_fewer_clocks():
    network = hopfab.DenseNetwork.of(Patterns(random_states(np.random.default_rng(0), 64, 32)))
    probe = network.patterns[-1:] * np.where(np.arange(32), 1, -1)
    one, four = (hopfab.recall(network, probe, "rtl", lanes=lanes).cycles[0] for lanes in (1, 4))
    assert one - four == (64 + 1) - (16 + 4 + 2)  # rows, lanes, and levels of comparison


@pytest.mark.parametrize(
    ("network", "options", "told"),
    [
        (NETWORK, {"slots": 13}, "--slots is from 14 to"),
        (NETWORK, {"slots": 10**9}, "--slots is from 14 to"),
        (NETWORK, {"accuracy": 0.1}, "is for graded networks"),
        (random_network(4), {"slots": 8}, "is for dense networks"),
    ],
)
def test_bad_options_are_refused(network, options, told):
    with pytest.raises(hopfab.InputError, match=told):
        hopfab.driver(network, **options)


@pytest.mark.parametrize(
    "job",
    [
        lambda folder: hopfab.spice(NETWORK, folder),
        lambda folder: hopfab.verilog(NETWORK, folder, mixed=True),
        lambda folder: hopfab.build(NETWORK, folder, neuron="opamp"),
        lambda _: hopfab.estimate_yield(NETWORK),
        lambda _: hopfab.recall(NETWORK, [[None] + [1] * 11], "spice"),
        lambda _: hopfab.recall(NETWORK, NETWORK.patterns, "mixed"),
        lambda _: hopfab.verify(NETWORK, ["rtl", "spice"]),
        lambda _: hopfab.verify(NETWORK, "mixed"),
    ],
)
def test_there_is_no_circuit(tmp_path, job):
    with pytest.raises(hopfab.InputError, match="has no crossbar circuit"):
        job(tmp_path)
    assert not any(tmp_path.iterdir())
