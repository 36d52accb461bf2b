import re
import subprocess
import sys

import numpy as np
import pytest

import hopfab
from hopfab.golden.patterns import Patterns, random_states
from hopfab.hdl.registers import LAYOUT
from hopfab.toolchain import program
from tests.reference import random_network

NAMES = "*/ $finish; /*", "a\nendmodule", "</script>ü\\"
NETWORK = hopfab.store(Patterns(random_states(np.random.default_rng(0), 3, 37), NAMES), "storkey")


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def run_testbench(folder, standard="-g2005"):
    compiled = run(program("iverilog"), standard, "-o", "tb", "mem_tb.v", "mem.v", cwd=folder)
    assert (compiled.returncode, compiled.stderr) == (0, "")
    return run(program("vvp"), "-n", "tb", cwd=folder)


@pytest.fixture
def folder(tmp_path):
    hopfab.verilog(NETWORK, tmp_path, name="mem")
    return tmp_path


@pytest.mark.parametrize("standard", ["-g2005", "-g2012"])
def test_the_testbench_passes(folder, standard):
    done = run_testbench(folder, standard)
    assert done.returncode == 0
    assert re.match(r"PASS: [1-9]\d+ probes", done.stdout)


def test_the_testbench_fails_on_another_network(folder):
    hopfab.verilog(random_network(37), folder / "other", name="mem")
    (folder / "other" / "mem.v").replace(folder / "mem.v")
    done = run_testbench(folder)
    assert done.returncode
    assert re.search("MISMATCH: probe 0|no answer to probe 0", done.stdout)


def test_the_testbench_fails_on_a_core_that_never_answers(folder):
    core = folder / "mem.v"
    core.write_text(core.read_text().replace("(s_axis_tvalid)", "(1'b0)"))
    done = run_testbench(folder)
    assert done.returncode
    assert "no answer to probe 0" in done.stdout


@pytest.mark.parametrize(
    ("units", "bits", "options"),
    [
        (2, 2, {"learn": True}),
        (2, 16, {"lanes": 1}),
        (32, 4, {}),
        (37, 3, {"lanes": 8, "learn": True}),
        (65, 7, {"learn": True}),
    ],
)
def test_verilator_finds_no_lint(tmp_path, units, bits, options):
    hopfab.verilog(random_network(units, bits), tmp_path, **options)
    done = run(program("verilator"), "--lint-only", "-Wall", "hopfield.v", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("units", "lanes"), [(2, None), (11, 1), (11, 4)])
def test_a_graded_core_has_no_lint_and_passes_its_testbench(tmp_path, units, lanes):
    network = hopfab.store(random_states(np.random.default_rng(0), 2, units), "michel")
    hopfab.verilog(network, tmp_path, name="mem", lanes=lanes)
    done = run(program("verilator"), "--lint-only", "-Wall", "mem.v", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert run_testbench(tmp_path).stdout.startswith("PASS")
    assert (
        run("c++", "-fsyntax-only", "-Wall", "mem.h", "mem_image.h", cwd=tmp_path).returncode == 0
    )


def test_another_process_elsewhere_writes_the_same_bytes_and_no_path(folder):
    NETWORK.save(folder / "net.npz")
    command = "-m", "hopfab", "verilog", "net.npz", "-o", "again", "--name", "mem"
    assert run(sys.executable, *command, cwd=folder).returncode == 0
    written = sorted((folder / "again").iterdir())
    assert len(written) == 6
    for file in written:
        assert file.read_bytes() == (folder / file.name).read_bytes()
        assert not re.search(r"/\w+/\w+/|\.py\b", file.read_text())


@pytest.mark.parametrize(
    "name", ["module", "logic", "bool", "clk", "stdint", "a b", "../x", "1st", ""]
)
def test_a_name_that_would_not_compile_is_refused(tmp_path, name):
    with pytest.raises(hopfab.InputError, match="name"):
        hopfab.verilog(random_network(2), tmp_path, name=name)
    assert not list(tmp_path.iterdir())


LOADER = """
#include <stdio.h>
#include "mem.h"
#include "mem_image.h"
static uint32_t core[MEM_SPAN / 4];
int main(void) {
  if (mem_load(core, mem_image) != -1) return 1;
  core[MEM_LAYOUT / 4] = mem_image[0];
  if (mem_load(core, mem_image)) return 2;
  fwrite(core, 1, sizeof core, stdout);
}
"""


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_c_loader_and_the_hex_image_write_the_same_words(folder, language):
    (folder / "main.c").write_text(LOADER)
    built = run("c++", "-x", language, "-Wall", "-Wextra", "-Werror", "main.c", cwd=folder)
    assert built.stderr == ""
    space = np.frombuffer(subprocess.check_output([folder / "a.out"]), np.uint32)

    lines = re.findall(r"(?m)^(\w+)_(\w+)$", (folder / "mem_image.hex").read_text())
    writes = {int(address, 16): int(word, 16) for address, word in lines}
    core = hopfab.driver(NETWORK)
    assert writes == dict(zip(core.plan.image_addresses.tolist(), core.image(), strict=True))
    assert space[LAYOUT.offset // 4] == core.plan.layout
    assert all(space[address // 4] == word for address, word in writes.items())


def test_an_image_holds_columns_with_unit_0_lowest():
    network = hopfab.import_weights([[1, 2], [-1, 7]], [3, -2])
    core = hopfab.driver(network)
    assert core.image().tolist() == [3, 0xFFFFFFFE, 0xF1, 0x72]
    assert core.plan.image_addresses.tolist() == [0x100, 0x104, 0x200, 0x204]


def test_new_memories_need_no_new_core(folder):
    other = hopfab.store(random_states(np.random.default_rng(1), 2, 37), "hebb")
    options = {"verilog": folder / "mem.v", "on": "rtl"}
    assert hopfab.recall(other, other.patterns, **options).matches == [None, None]
    assert hopfab.recall(other, other.patterns, load=True, **options).matches == ["0", "1"]
