"""Each way in which a core can be wrong fails the check."""

import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest

import hopfab
from hopfab.backends.rtl import Design, driver
from hopfab.golden.patterns import random_states
from hopfab.verification.digital.check import check_core
from tests.reference import random_network

NETWORK = hopfab.store(random_states(np.random.default_rng(0), 2, 12), "hebb")


@pytest.fixture(scope="module")
def verilog():
    return Design(driver(NETWORK)).files()["hopfield.v"]


@pytest.fixture
def check(tmp_path):
    def run(text, **options):
        (tmp_path / "my core.v").write_text(text)
        return hopfab.verify(NETWORK, verilog=tmp_path / "my core.v", evidence=tmp_path, **options)

    return run


def driven(verilog, port, value):
    """The core, with an output of its top module changed. ``{}`` is what drove it."""
    header, body, rest = re.split(r"(?m)(?<=^\);$)|(?=^endmodule)", verilog, maxsplit=2)
    width = re.search(rf"wire +(\S*) {port}", header)[1]
    tamper = f"wire {width} own; assign {port} = {value.format('own')};"
    return header + tamper + re.sub(rf"(?<!\.)\b{port}\b", "own", body) + rest


def test_the_file_as_written_passes_under_any_name(check, verilog):
    verdict = check(verilog.replace("module hopfield (", "module renamed ("), probes=20)
    assert verdict
    assert [(check.on, check.probes) for check in verdict.checks] == [("rtl", 20)]
    assert verdict.evidence is None


def test_a_core_that_learns_is_found_to(check):
    verdict = check(Design(driver(NETWORK, learn=True, lanes=8)).files()["hopfield.v"], probes=8)
    assert verdict
    assert verdict.checks[0].exercised["patterns learned"]


@pytest.mark.parametrize(
    ("port", "value", "told"),
    [
        ("m_axis_tdata", "{} ^ (m_axis_tlast ? 0 : 8)", "unit 3 is"),
        ("m_axis_tdata", "{} | (m_axis_tlast ? 0 : 1 << 20)", "spare bits of beat 0"),
        ("m_axis_tdata", "{} ^ m_axis_tlast", "count of flips is 1, and in the golden model 0"),
        ("m_axis_tdata", "{} | m_axis_tlast << 31", "status is limit, and in the golden model"),
        ("m_axis_tdata", "m_axis_tready ? {} : 0", "changed or withdrew"),
        ("m_axis_tdata", "m_axis_tlast ? 32'bx : {}", "X or Z"),
        ("m_axis_tlast", "0", "tlast is wrong"),
        ("m_axis_tvalid", "0", "stopped answering"),
        ("s_axil_rdata", "{} & ~(1 << 31)", "the read of 0x"),
        ("s_axil_bresp", "0", "the response to a write"),
    ],
)
def test_a_fault_is_named(check, verilog, port, value, told):
    verdict = check(driven(verilog, port, value), probes=8)
    assert not verdict.passed
    assert told in str(verdict)


def test_right_answers_at_other_times_fail_only_when_cycle_exact(check, verilog):
    slower = Design(driver(NETWORK, lanes=8)).files()["hopfield.v"]
    assert check(verilog, probes=8, cycle_exact=True)
    assert check(slower, probes=8)
    assert re.search(r"the timing: at clock \d+", str(check(slower, probes=8, cycle_exact=True)))


def test_a_ready_that_no_transfer_meets_counts_only_when_cycle_exact(check, verilog):
    eager = driven(verilog, "s_axil_arready", "{} | ~s_axil_arvalid")
    assert check(eager, probes=8)
    assert "the timing" in str(check(eager, probes=8, cycle_exact=True))


def test_a_simulation_that_ends_itself_does_not_pass(check, verilog):
    verdict = check(verilog.replace("endmodule", "initial #200 $finish;\nendmodule", 1), probes=8)
    assert "ended before its script" in str(verdict)
    assert not verdict


def test_a_wrong_weight_leaves_a_probe_that_replays(check):
    weights = NETWORK.weights.copy()
    weights[5, 2] = -7 if weights[5, 2] >= 0 else 7
    verdict = check(Design(driver(NETWORK.reweighted(weights, NETWORK.bias))).files()["hopfield.v"])
    assert re.search(r"probe \d+ \(.*\): after step \d", str(verdict))

    left = verdict.evidence / "rtl"
    assert "$var" in (left / "waves.vcd").read_text()
    _, *command = shlex.split((left / "README").read_text().splitlines()[-1])

    def replay(*words):
        printed = subprocess.check_output(
            [sys.executable, "-m", "hopfab", *words, "--json"], cwd=left
        )
        (result,) = json.loads(printed)["results"]
        return result["state"], result["flips"]

    golden = command[: command.index("--verilog")]
    golden[golden.index("rtl")] = "golden"
    for file in "probe.csv", "shrunk.csv":
        command[2] = golden[2] = file
        assert replay(*command) != replay(*golden)
    probe, shrunk = (np.loadtxt(left / file, delimiter=",") for file in ("probe.csv", "shrunk.csv"))
    distances = [(state != NETWORK.patterns).sum(axis=1).min() for state in (probe, shrunk)]
    assert distances[1] <= min(distances[0], 3)


def test_the_shipped_testbench_is_part_of_the_check():
    design = Design(driver(NETWORK))
    design.testbench = design.testbench.replace("SETTLED, 0);", "SETTLED, 1);", 1)
    result = check_core(design, probes=2)
    assert not result.passed
    assert "MISMATCH: probe 0" in str(result.first)


def test_what_the_draw_misses_is_aimed_at():
    (result,) = hopfab.verify(random_network(6, symmetric=True), "rtl", probes=1).checks
    wanted = "ties", "extreme fields", "cycles", "the limit", "stalls"
    assert all(result.exercised[situation] for situation in wanted)


def test_a_file_that_does_not_compile_is_no_verdict(check, verilog):
    with pytest.raises(hopfab.ToolError, match="my_core"):
        check(verilog[: len(verilog) // 2])
    with pytest.raises(hopfab.InputError, match="no module"):
        check("module other(input a); endmodule")


@pytest.mark.parametrize("probes", [0, -1, 1.5])
def test_no_probes_is_no_check(probes):
    with pytest.raises(hopfab.InputError, match="probes"):
        hopfab.verify(NETWORK, probes=probes)
