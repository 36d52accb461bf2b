import subprocess

import numpy as np
import pytest

import hopfab
from hopfab.backends.rtl import Design, driver
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from hopfab.hdl.sim.script import Script
from hopfab.toolchain import program
from tests.reference import outcome, random_network

pytestmark = pytest.mark.usefixtures("short_testbench")


def layered(inputs, *layers, low=0, high=15, outputs=None, seed=0):
    """Each layer is its size, its unit and the unit from which on it reads."""
    rng, made, units = np.random.default_rng(seed), [], inputs
    for size, unit, first in layers:
        weights, bias = rng.integers(-7, 8, (size, units - first)), rng.integers(-9, 10, size)
        made.append(Layer.of(weights, bias, unit, first=first, shift=int(rng.integers(3))))
        units += size
    scaling = Scaling.of(np.zeros(inputs), np.ones(inputs), low, high, shift=1)
    return LayeredNetwork.of(made, scaling, outputs=outputs)


PLAIN = layered(20, (5, "threshold", 0), (3, "linear", 20))
NETWORKS = {
    "plain": PLAIN,
    "one beat": layered(3, (2, "threshold", 0), (1, "threshold", 0), high=1),
    "more out than in": layered(2, (9, "linear", 0), low=-100, high=300),
    "mixed outputs": layered(
        5, (2, "linear", 0), (2, "threshold", 3), (2, "linear", 1), low=-4, high=3, outputs=5
    ),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_layers_equal_the_golden_model_with_no_gap_in_the_longer_stream(name):
    network, scaling = NETWORKS[name], NETWORKS[name].scaling
    rows = np.random.default_rng(1).integers(scaling.low, scaling.high + 1, (40, network.inputs))
    design = Design(driver(network))
    plan, script = design.plan, Script(patience=1000)
    script.send(design.driver.packets(rows))
    log = design.simulator(0).run(script)

    result = design.driver.results(log.beats.reshape(40, -1))
    assert result.states.tolist() == hopfab.recall(network, rows).states.tolist()
    ends = log.beat_clocks[plan.beats :: plan.beats + 1]
    assert set(np.diff(ends)) == {max(plan.probe_beats, plan.beats + 1)}
    assert ends[0] - log.starts[0] + 1 == plan.clocks


@pytest.mark.parametrize(
    ("units", "bits", "limit"), [(2, 2, 1), (9, 2, 20), (33, 4, 3), (6, 16, 9)]
)
def test_a_memory_equals_synchronous_recall_at_a_step_a_clock(units, bits, limit):
    network, rng = random_network(units, bits, symmetric=units == 9), np.random.default_rng(0)
    probes, held = rng.choice([-1, 1], (24, units)), rng.random((24, units)) < 0.2
    for options in {"limit": limit}, {"limit": limit, "held": held}:
        golden = hopfab.recall(network, probes, update="sync", **options)
        result = hopfab.recall(network, probes, on="rtl", core="wired", **options)
        assert outcome(result) == outcome(golden)
        assert len(set(result.cycles - golden.steps)) == 1


def with_a_wrong_weight(network):
    weights = (network.layers[0] if network.kind == "layered" else network).weights.copy()
    weights[2, 3] += 1 if weights[2, 3] < 1 else -1
    if network.kind == "layered":
        return network.changed(layer0_weights=weights)
    return network.reweighted(weights, network.bias)


@pytest.mark.parametrize("network", [PLAIN, random_network(8, 3, symmetric=True)], ids=str)
def test_the_verifier_passes_a_core_and_finds_a_weight_that_is_off_by_one(network, tmp_path):
    verdict = hopfab.verify(network, "rtl", core="wired", probes=16)
    assert verdict.passed
    assert all(verdict.checks[0].exercised[each] for each in ("ties", "stalls", "resets"))

    # With the right digest, so that only the sums can give it away.
    right, wrong = (driver(each, core="wired") for each in (network, with_a_wrong_weight(network)))
    object.__setattr__(wrong, "plan", right.plan)
    (tmp_path / "wrong.v").write_text(Design(wrong).files()["hopfield.v"])
    verdict = hopfab.verify(
        network, verilog=tmp_path / "wrong.v", core="wired", probes=16, evidence=tmp_path
    )
    assert not verdict.passed
    assert "golden model" in verdict.checks[0].first.where


@pytest.mark.parametrize("network", [NETWORKS["mixed outputs"], random_network(5)], ids=str)
def test_the_files_have_nothing_to_load_and_pass_lint(network, tmp_path):
    files = hopfab.verilog(network, tmp_path, core="wired")
    assert {file.suffix for file in files} == {".v", ".h", ".core"} and len(files) == 4
    subprocess.run(["cc", "-Wall", "-Werror", "-fsyntax-only", tmp_path / "hopfield.h"], check=True)
    lint = program("verilator"), "--lint-only", "-Wall", tmp_path / "hopfield.v"
    subprocess.run(lint, check=True)


def test_layers_are_wired_unless_they_need_an_array():
    logistic = layered(3, (2, "logistic", 0))
    cores = driver(PLAIN), driver(PLAIN, lanes=2), driver(logistic), driver(random_network(4))
    assert [core.style for core in cores] == ["wired", "array", "array", "array"]


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (layered(3, (2, "tanh", 0)), {}, "is for threshold and linear units"),
        (random_network(400), {}, "up to 131,072 weights, not 160,000"),
        (random_network(4), {"lanes": 2}, "--lanes is not for"),
        (random_network(4), {"learn": True}, "--learn is for"),
        (random_network(4), {"load": True}, "--load needs --core array"),
        (random_network(4), {"core": "quick"}, "is array or wired, not 'quick'"),
    ],
)
def test_what_cannot_be_wired_is_refused(network, options, message):
    probes = np.ones((1, getattr(network, "inputs", network.units)))
    with pytest.raises(hopfab.InputError, match=message):
        hopfab.recall(network, probes, on="rtl", **{"core": "wired"} | options)
