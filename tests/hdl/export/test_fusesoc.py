import os
import subprocess
import sys

import pytest

import hopfab
from hopfab.toolchain import program
from tests.reference import random_network


@pytest.fixture
def folder(tmp_path):
    hopfab.verilog(random_network(9), tmp_path, name="mem")
    return tmp_path


def fusesoc(folder, target, tool):
    path = os.pathsep.join([str(program(tool).parent), os.environ["PATH"]])
    homes = {f"XDG_{kind}_HOME": str(folder / "home") for kind in ("CACHE", "CONFIG", "DATA")}
    arguments = "--cores-root", ".", "run", "--target", target, "hopfab:cores:mem"
    return subprocess.run(
        [sys.executable, "-m", "fusesoc.main", *arguments],
        cwd=folder,
        env=os.environ | homes | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_the_sim_target_passes(folder):
    done = fusesoc(folder, "sim", "iverilog")
    assert done.returncode == 0, done.stdout
    assert "PASS" in done.stdout


def test_the_sim_target_fails_on_a_core_that_never_answers(folder):
    core = folder / "mem.v"
    core.write_text(core.read_text().replace("(s_axis_tvalid)", "(1'b0)"))
    done = fusesoc(folder, "sim", "iverilog")
    assert done.returncode
    assert "no answer to probe 0" in done.stdout


def test_the_lint_target_passes_until_there_is_lint(folder):
    done = fusesoc(folder, "lint", "verilator")
    assert done.returncode == 0, done.stdout

    core = folder / "mem.v"
    core.write_text(core.read_text().replace("endmodule", "assign undeclared = 0;\nendmodule", 1))
    done = fusesoc(folder, "lint", "verilator")
    assert done.returncode
    assert "IMPLICIT" in done.stdout
