import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from hopfab.cli import main


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("-0.6,0.5,-0.4\n")
    Path("b.csv").write_text("0.4,0.8,-0.7\n")
    Path("c.csv").write_text("0.3,-0.5,0.3\n")


def facts(line, status=0):
    result = CliRunner().invoke(main, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def test_memories_are_added_in_place_or_to_a_copy():
    facts("store a.csv --rule michel --gain 2 --alpha 10 -o net.npz")
    for output in "-o copy.npz", "":
        added = facts(f"store b.csv --onto net.npz {output}")
        assert (added["held"], added["gain"], added["alpha"]) == (2, 2, 10)
    assert Path("copy.npz").read_bytes() == Path("net.npz").read_bytes()


def test_a_refused_addition_changes_nothing_and_prints_one_that_works():
    facts("store a.csv b.csv --rule michel -o net.npz")
    before = Path("net.npz").read_bytes()
    error = facts("store c.csv --onto net.npz", status=2)["error"]
    assert "c: no symmetric weights" in error
    assert Path("net.npz").read_bytes() == before
    Path("pasted.csv").write_text(error.split("takes it:")[1])
    assert facts("store pasted.csv --onto net.npz")["held"] == 3


def test_store_needs_somewhere_to_write():
    assert "-o" in facts("store a.csv --rule michel", status=2)["error"]


def test_import_makes_graded_units():
    Path("weights.csv").write_text("0,0.5\n-0.5,0\n")
    made = facts("import weights.csv --unit tanh --gain 3 -o net.npz")
    assert (made["kind"], made["unit"], made["gain"]) == ("graded", "tanh", 3)
    assert "no --alpha" in facts("build net.npz --alpha 3 -o out", status=2)["error"]


@pytest.fixture
def rows():
    Path("rows.csv").write_text("1,1,1,1,0,0,0,0,1,1,0,0\n1,0,1,0,1,0,1,0,0,1,0,1\n")
    Path("more.csv").write_text("0,0,1,1,1,1,0,0,1,0,0,1\n")


def test_bits_auto_says_what_it_tried(rows):
    made = facts("store rows.csv --bits auto --recall 90% --noise 0.05 --connections 6 -o net.npz")
    assert made["tried"] == [{"bits": made["bits"], "wrong": 1, "recall": 1.0}]


def test_a_dense_memory_is_stored_and_added_to(rows):
    assert facts("store rows.csv --rule dense -o net.npz")["kind"] == "dense"
    assert facts("store more.csv --onto net.npz")["held"] == 3
    facts("store rows.csv more.csv --rule dense -o all.npz")
    assert (np.load("net.npz")["patterns"] == np.load("all.npz")["patterns"]).all()
    assert "no weights" in facts("store more.csv --onto net.npz --bits 4", status=2)["error"]


@pytest.mark.parametrize("command", ["store", "build"])
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--bits many", "neither a whole number nor auto"),
        ("--recall 0.9", "is for --bits auto"),
        ("--bits auto --recall 95", "--recall is a share"),
        ("--bits auto --noise nan", "--noise is a share"),
        ("--bits auto --rule michel", "--bits does not apply"),
        ("--bits 4 --rule dense", "--bits does not apply"),
        ("--connections 4 --rule dense", "--connections does not apply"),
        ("--connections 4 --rule hebb", "--connections does not apply"),
        ("--connections 0", "from 1 up, not 0"),
    ],
)
def test_flags_that_cannot_be_met_are_refused(rows, command, flags, message):
    assert message in facts(f"{command} rows.csv {flags} -o out", status=2)["error"]
    assert not Path("out").exists()
