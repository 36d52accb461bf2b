"""The Verilog that ships, driven in Icarus by bus models that are not ours."""

import os
import shutil
from functools import cache
from xml.etree import ElementTree

import pytest
from cocotb_tools.runner import get_runner

import hopfab
from hopfab.toolchain import program
from tests.reference import random_network

UNITS = 35  # two beats, and a last word of weights that is not full
CORES = {"default": {}, "lanes": {"lanes": 16, "learn": True}}
FAULTS = {
    "probes": ("(m_axis_tready)", "(1'b1)"),
    "packets": ("= s_axis_tlast;", "= 1'b0;"),
    "registers": ("(s_axil_wstrb)", "(4'hf)"),
    "reset_in_mid_recall": (".rst(rst)", ".rst(rst && $time < 4)"),
    "write_in_mid_recall": ("(s_axil_wdata)", "(32'd0 - s_axil_wdata)"),
    "load_an_image": ("(s_axil_awaddr)", "(s_axil_awaddr & ~4)"),
    "learning": ("= s_axis_tuser;", "= s_axis_tuser & 1;"),
}
"""For each step of the session, an edit to the Verilog that it must notice."""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A folder with two networks, and each one's files for this core."""

    @cache
    def write(core):
        folder = tmp_path_factory.mktemp(core)
        for seed, name in enumerate(["first", "second"]):
            network = random_network(UNITS, seed=seed, symmetric=True)
            network.save(folder / f"{name}.npz")
            hopfab.verilog(network, folder / name, **CORES[core])
        return folder

    return write


@pytest.fixture
def session(written, tmp_path, monkeypatch):
    """Runs the session, or one step of it on a core with its fault. Tells which steps passed."""
    monkeypatch.setenv("PATH", str(program("iverilog").parent), prepend=os.pathsep)
    monkeypatch.setenv("COCOTB_REWRITE_ASSERTION_FILES", "session.py host.py")  # not all of Numba

    def run(core, faulty_step=None):
        shutil.copytree(written(core), tmp_path, dirs_exist_ok=True)
        verilog = tmp_path / "first" / "hopfield.v"
        if faulty_step:
            verilog.write_text(verilog.read_text().replace(*FAULTS[faulty_step]))

        runner = get_runner("icarus")
        runner.build(sources=[verilog], hdl_toplevel="hopfield", build_dir=tmp_path)
        # With this set, the runner would judge the results itself, and exit.
        monkeypatch.delenv("PYTEST_CURRENT_TEST")
        results = runner.test(
            "tests.hdl.axi_witness.session",
            "hopfield",
            test_filter=faulty_step,
            seed=0,
            extra_env={"LEARNS": "1"} if CORES[core].get("learn") else {},
        )
        steps = ElementTree.parse(results).iter("testcase")
        return {step.get("name"): step.find("failure") is None for step in steps}

    return run


@pytest.mark.parametrize("core", CORES)
def test_the_core_does_what_the_manual_says(session, core):
    assert session(core) == dict.fromkeys(FAULTS, True)


@pytest.mark.parametrize("step", FAULTS)
def test_each_step_notices_a_wrong_core(session, step):
    assert session("lanes", step) == {step: False}
