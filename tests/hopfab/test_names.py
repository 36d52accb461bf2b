"""Users' text stays text in every file of every kind of network, as the real tools read it."""

import re
import subprocess
from dataclasses import replace
from functools import partial

import pytest

import hopfab
from hopfab.analog.scale import Scale
from hopfab.report.page import render
from hopfab.toolchain import program
from hopfab.verification.verdict import Verdict
from tests.networks import NETWORKS

HOSTILE = (
    'synopsys translate_off </script> =SUM(A1) $x^$ "*/ module 猫\0'
    "\n.control\necho ESCAPED > escaped\n.endc\r$finish; `define ??/\\"
)


def renamed(sort):
    network = NETWORKS[sort]()
    field = "labels" if network.kind == "layered" else "names"
    texts = tuple(f"{HOSTILE}{place}\\" for place in range(len(getattr(network, field))))
    return replace(network, rule=HOSTILE, **{field: texts})


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "sort", ["binary", "graded", "dense", "annealing", "logistic", "threshold"]
)
def test_in_verilog_and_c(tmp_path, sort):
    network = renamed(sort)
    for file in hopfab.verilog(network, tmp_path, name="char"):
        assert not re.search(r"(?m)^\.control|//\W*synopsys", file.read_text())
    run(program("iverilog"), "-o", "tb", "char.v", "char_tb.v", cwd=tmp_path)
    assert run(program("vvp"), "-n", "tb", cwd=tmp_path).startswith(b"PASS")

    labels = getattr(network, "labels", ())
    printed = labels[0].encode() if labels else b""
    body = f"const char *all[] = CHAR_LABELS; fwrite(*all, 1, {len(printed)}, stdout);"
    source = f'#include <stdio.h>\n#include "char.h"\nint main(void) {{ {body * bool(labels)} }}\n'
    (tmp_path / "main.c").write_text(source)
    run("cc", "-std=c99", "-Wall", "-Werror", "main.c", cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path) == printed


@pytest.mark.parametrize("sort", ["binary", "graded", "annealing", "logistic", "threshold"])
def test_in_spice(tmp_path, sort):
    outputs = []
    for folder, network in ("plain", NETWORKS[sort]()), ("hostile", renamed(sort)):
        hopfab.spice(network, tmp_path / folder, name="control")
        printed = run(program("ngspice"), "-b", "control.cir", cwd=tmp_path / folder)
        outputs.append(re.findall(rb"(?m)^(?:out\d+|score \d+) = .*", printed))
    assert outputs[0] == outputs[1] != []
    assert not list(tmp_path.rglob("escaped"))
    assert "SUM" not in (tmp_path / "hostile/control_parts.csv").read_text()


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("sort", ["binary", "graded", "dense", "annealing", "logistic"])
def test_in_a_report_that_needs_nothing_else(sort):
    network = renamed(sort)
    page = render(
        network, Verdict(()), name="net", scale=Scale(), rtl=partial(hopfab.recall, network)
    )
    assert not re.search(r"(?i)</?script|https?:|@import|url\((?!#)|<[^>]* on\w+=", page)
    assert not re.search(r'(?i) src="(?!data:)|<link (?![^>]*href="data:)', page)
    assert "&lt;/script&gt;" in page or sort == "annealing"
