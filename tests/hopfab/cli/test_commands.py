import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from hopfab.cli import main

ROWS = "name,a,b,c,d,e,f,g,h\nleft,1,1,1,1,0,0,0,0\nodd,1,0,1,0,1,0,1,0\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)


def hopfab(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def facts(*words, status=0):
    return json.loads(hopfab(*words, "--json", status=status).stdout)


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in Path(folder).rglob("*.*")}


def test_build_from_patterns_and_from_its_network_give_the_same_files():
    built = facts("build", "rows.csv", "-o", "one", "--probes", 8)
    assert built["passed"]
    assert [(c["on"], c["probes"], c["mismatches"]) for c in built["checks"]] == [
        ("rtl", 8, 0),
        ("spice", 8, 0),
    ]
    assert 0 < built["checks"][1]["max_error"] < 0.01
    assert contents("one").keys() >= {
        "network.npz",
        "report.html",
        "verilog/hopfield.v",
        "verilog/hopfield_tb.v",
        "spice/hopfield.lib",
        "spice/hopfield.cir",
    }
    hopfab("build", "one/network.npz", "-o", "two", "--probes", 8)
    assert contents("one") == contents("two")
    hopfab("verilog", "one/network.npz", "-o", "v")
    hopfab("spice", "one/network.npz", "-o", "s")
    assert (contents("v"), contents("s")) == (contents("one/verilog"), contents("one/spice"))


def test_the_letters_build(data):
    built = facts("build", data / "letters", "-o", "out")
    assert (built["passed"], built["held"]) == (True, 26)


def test_recall_tells_state_status_match_and_cycles():
    hopfab("store", "rows.csv", "-o", "net.npz")
    Path("probes.txt").write_text("11110001\n1010????\n")
    results = facts("recall", "net.npz", "probes.txt", "--on", "rtl")["results"]
    assert [(r["match"], r["status"]) for r in results] == [("left", "settled"), ("odd", "settled")]
    assert results[0]["state"] == [1, 1, 1, 1, -1, -1, -1, -1]
    assert results[0]["cycles"] > results[0]["flips"] == 1
    assert "11110000" in hopfab("recall", "net.npz", "probes.txt").stdout


def test_recall_draws_pictures(icons):
    hopfab("store", icons, "-o", "net.npz", "--rule", "projection", "--bits", 8)
    printed = hopfab("recall", "net.npz", min(icons.iterdir())).stdout
    assert len(printed.splitlines()) == 12
    assert "#" in printed


def test_a_named_rule_says_which_patterns_it_loses(icons):
    result = hopfab("store", icons, "-o", "net.npz", "--rule", "hebb", "--json")
    lost = json.loads(result.stdout)["lost"]
    assert lost
    assert all(name in result.stderr for name in lost)


def test_import_and_a_cycle():
    Path("t.csv").write_text("0,-1\n-1,0\n")
    Path("p.csv").write_text("1,1\n")
    hopfab("import", "t.csv", "-o", "net.npz")
    assert (
        facts("recall", "net.npz", "p.csv", "--update", "sync")["results"][0]["status"] == "cycle"
    )


def test_a_failed_check_exits_with_1_and_tells_junit():
    hopfab("store", "rows.csv", "-o", "net.npz")
    hopfab("store", "rows.csv", "-o", "hebb.npz", "--rule", "hebb")
    hopfab("verilog", "hebb.npz", "-o", ".")
    checked = facts("verify", "net.npz", "--verilog", "hopfield.v", "--junit", "j.xml", status=1)
    assert not checked["passed"]
    assert Path(checked["evidence"], "rtl", "waves.vcd").exists()
    assert ElementTree.parse("j.xml").find(".//testcase/failure") is not None

    hopfab("verify", "hebb.npz", "--verilog", "hopfield.v", "--junit", "j.xml")
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "0")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("store bad.csv -o net.npz", "bad.csv, line 2"),
        ("store missing.csv -o net.npz", "missing.csv: no such file"),
        ("store rows.csv -o rows.csv", "not a hopfab network"),
        ("store rows.csv -o net.npz --bits 1", "from 2 to 16 bits"),
        ("store rows.csv -o net.npz --rule oja", "one of trained"),
        ("build bad.csv -o .", "bad.csv, line 2"),
        ("build net.npz -o . --bits 3", "saved network"),
        ("build net.npz -o . --tau 0", "--tau is from"),
        ("build net.npz -o rows.csv", "rows.csv is a file"),
        ("recall net.npz short.csv", "has 8 units"),
        ("recall rows.csv rows.csv", "not a saved network"),
        ("verify net.npz --probes 0", "from 1 to"),
        ("verify net.npz --seed -1", "seed"),
        ("import rows.csv -o net.npz", "square"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(words, message):
    hopfab("store", "rows.csv", "-o", "net.npz", "--rule", "hebb")
    Path("bad.csv").write_text("1,0,1\n1,2,0\n")
    Path("short.csv").write_text("1,0,1\n")
    before = contents(".")
    result = hopfab(*words.split(), "-q", status=2)
    (line,) = result.stderr.splitlines()
    assert message in line
    assert not result.stdout
    assert contents(".") == before


def test_help_imports_nothing_heavy():
    code = "import sys, hopfab.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "amaranth", "scipy", "PySpice"} & set(modules)


@pytest.mark.parametrize(("neuron", "part"), [("opamp", "Xinvert"), ("cmos", "Mout_driver_p")])
def test_a_real_neuron_reaches_the_files_the_report_and_recall(neuron, part):
    assert facts("build", "rows.csv", "-o", "out", "--probes", 4, "--neuron", neuron)["passed"]
    for file in "spice/hopfield.lib", "spice/hopfield_parts.csv", "report.html":
        assert part in Path("out", file).read_text()
    report = Path("out/report.html").read_text()
    assert all(words in report for words in ("Settling time", "Left out", "a check allows 5%"))
    recalled = facts("recall", "out/network.npz", "rows.csv", "--on", "spice", "--neuron", neuron)
    assert all(result["match"] for result in recalled["results"])
