import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from hopfab import BinaryNetwork, DenseNetwork, GradedNetwork, analyze, store
from hopfab.backends.rtl import Design, driver
from hopfab.cli import main
from hopfab.golden.patterns import random_states
from hopfab.report import portrait
from hopfab.verification.digital import damaged

PAIR = GradedNetwork.of([[0, 1], [1, 0]])
MEMORY = store([[1] * 8, [1] * 4 + [-1] * 4, [1, 1, -1, -1] * 2], rule="hebb")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(network, *words, status=0):
    network.save("net.npz")
    result = CliRunner().invoke(
        main, ["analyze", "net.npz", "--no-rtl", *words], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def test_json_lists_the_equilibria():
    facts = json.loads(run(PAIR, "--json"))
    assert facts["complete"]
    low, high, saddle = facts["equilibria"]
    assert [point["stable"] for point in (low, high, saddle)] == [True, True, False]
    np.testing.assert_allclose(high["state"], [0.57287] * 2, atol=1e-5)
    np.testing.assert_allclose(saddle["eigenvalues"], [1 / 1.4 - 1, 1 / 1.4 + 1])


def test_asymmetric_weights_give_plain_numbers_and_say_what_decides():
    network = GradedNetwork.of([[2, -3], [3, 2]], gain=1)
    (point,) = json.loads(run(network, "--json"))["equilibria"]
    assert (point["kind"], point["energy"]) == ("source", None)
    numbers = point["growth"], *point["eigenvalues"], *point["eigenvalues_imaginary"]
    np.testing.assert_allclose(numbers, [1, -1, -1, -3, 3])
    assert "stability follows the growth rate" in run(network)


def test_the_text_tells_of_completeness_and_of_the_picture_that_it_did_not_write():
    text = run(PAIR)
    assert "3 equilibria, 2 stable\nThe search is complete" in text
    assert "add -o portrait.png" in text
    assert list(Path().iterdir()) == [Path("net.npz")]
    assert "incomplete" in run(PAIR, "--budget", "0")


def test_the_letters_are_among_the_stable_states(data):
    network = store(data / "letters", rule="michel")
    facts = json.loads(run(network, "--json", "--budget", "20"))
    assert not facts["complete"]
    assert {point["match"] for point in facts["equilibria"] if point["stable"]} >= {*network.names}


def test_a_png_replaces_only_its_own_unedited_kind():
    run(PAIR, "-o", "a.png")
    run(GradedNetwork.of([[2, -2], [2, 2]]), "-o", "a.png")
    with Image.open("a.png") as picture:
        picture.rotate(90).save("a.png")
    before = Path("a.png").read_bytes()
    assert "was not written by hopfab" in run(PAIR, "-o", "a.png", status=2)
    assert Path("a.png").read_bytes() == before


def test_an_svg_of_three_units_is_the_same_each_time():
    Path("v.csv").write_text("name,a,b,c\n$\\up$,-0.6,0.5,-0.4\n<down>,0.4,0.8,-0.7\n")
    network = store("v.csv", rule="michel")
    run(network, "-o", "a.svg")
    first = Path("a.svg").read_bytes()
    run(network, "-o", "a.svg")
    assert Path("a.svg").read_bytes() == first
    assert ElementTree.fromstring(first).tag.endswith("svg")


def test_lines_in_a_portrait_take_their_basins_colour_and_the_edge_parts_them():
    lines = [
        line
        for line in portrait.figure(analyze(PAIR, rtl=False)).axes[0].lines
        if len(line.get_xdata()) > 1
    ]
    edges = np.vstack([line.get_xydata() for line in lines if line.is_dashed()])
    np.testing.assert_allclose(edges.sum(axis=1), 0, atol=1e-4)
    sides = {
        (line.get_color(), line.get_xydata().sum() > 0) for line in lines if not line.is_dashed()
    }
    assert len(sides) == len(dict(sides)) == 2


def test_a_binary_network_is_counted_classed_and_drawn():
    facts = json.loads(run(MEMORY, "--json", "-o", "a.svg"))
    assert (facts["fixed_points"], facts["exact"], facts["complete"]) == (14, True, True)
    assert facts["classes"] == {"pattern": 3, "inverse": 3, "mixture": 8, "other": 0}
    assert sum(point["basin"] for point in facts["points"]) == pytest.approx(1)
    assert facts["spurious"] == pytest.approx(1 - facts["endings"]["pattern"])
    assert [(one["margin"], one["recall"][0]) for one in facts["memories"]] == [(5, 1)] * 3
    assert facts["checks"] == []
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


def test_a_sample_says_that_it_is_one():
    network = store(random_states(np.random.default_rng(0), 3, 64), rule="hebb")
    text = run(network, "--budget", "0", "--probes", "100")
    for words in ("at least", "a sample, not a count", "not confirmed on RTL"):
        assert words in text


def test_a_synchronous_pair_has_a_cycle_of_two():
    network = BinaryNetwork.of([[0, -1], [-1, 0]], bits=2)
    network.save("pair.npz")
    assert not analyze("pair.npz", rtl=False).cycles
    (cycle,) = json.loads(run(network, "--update", "sync", "--json"))["cycles"]
    assert cycle == {"period": 2, "state": [-1, -1], "basin": pytest.approx(0.5, abs=0.02)}


def test_a_dense_memory_has_no_energy_and_no_damage():
    facts = json.loads(run(DenseNetwork.of(MEMORY.stored), "--json"))
    assert facts["exact"]
    assert facts["classes"]["pattern"] == 3
    assert (facts["points"][0]["energy"], facts["fail_soft"]) == (None, {})


@pytest.mark.parametrize("network", [MEMORY, PAIR])
def test_damage_is_confirmed_on_a_core_that_really_holds_it(network, monkeypatch):
    (check,) = json.loads(run(network, "--rtl", "--json"))["checks"]
    assert (check["on"], check["mismatches"]) == ("rtl", 0)
    assert check["probes"] > 0

    monkeypatch.setattr(damaged, "Design", lambda _: Design(driver(network)))  # a sound core
    assert "FAIL  rtl" in run(network, "--rtl", status=1)


def test_a_graded_network_that_no_core_can_hold_still_has_its_equilibria():
    network = GradedNetwork.of([[0, 1], [1, 0]], gain=1e6)
    found = analyze(network, seed=1, budget=1000)
    assert (len(found.stable), found.damage, found.passed) == (2, (), True)
    assert "steps for each time constant" in found.unmeasured


@pytest.mark.parametrize(
    ("network", "words", "message"),
    [
        (MEMORY, ["--probes", "0"], "from 1 to 1,000,000, not 0"),
        (MEMORY, ["--limit", "0"], "The limit is from 1"),
        (PAIR, ["--update", "sync"], "is for threshold units"),
        (PAIR, ["-o", "a.jpg"], "a .png or an .svg"),
        (PAIR, ["--budget", "-1"], "0 or more"),
    ],
)
def test_what_cannot_be_done_is_refused(network, words, message):
    assert message in run(network, *words, status=2)
