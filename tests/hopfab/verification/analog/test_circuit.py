import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from hopfab.analog import deck, tuning
from hopfab.analog.kinds import binary
from hopfab.analog.scale import Scale
from hopfab.backends import spice
from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import store
from hopfab.toolchain import program
from hopfab.verification.analog import sampling
from hopfab.verification.analog.circuit import check_circuit

PATTERNS = Patterns(random_states(np.random.default_rng(0), 3, 16), ("a", "b", "c"))
NETWORK = store(PATTERNS, "projection")
PAIR = store(Patterns(np.ones((1, 2), np.int8)), "hebb")
LIBRARY = spice.files(NETWORK)["hopfield.lib"]


def check(network=NETWORK, **options):
    return check_circuit(network, **{"probes": 12} | options)


@pytest.fixture
def edited(tmp_path):
    """Checks the subcircuit after one substitution."""

    def run(pattern, replacement):
        path = tmp_path / "My edit.lib"
        text, count = re.subn(pattern, replacement, LIBRARY, flags=re.MULTILINE)
        assert count
        path.write_text(text)
        return check(subckt=path)

    return run


@pytest.mark.parametrize(
    "network",
    [
        PAIR,
        store(PATTERNS, "hebb"),
        store(PATTERNS, "projection", bits=2),
        store(PATTERNS, "projection", bits=16),
        BinaryNetwork.of([[3, -7, 2], [0, -2, 5], [0, 1, 4]], [1, -6, 2], bits=4),
        BinaryNetwork.of(np.zeros((3, 3)), bits=2),
    ],
    ids=repr,
)
def test_the_circuit_follows_its_model(network):
    result = check(network)
    assert result.passed, (result.first, result.problems)
    assert result.probes == 12
    assert 0 < result.max_error <= 0.01


def test_an_oscillator_is_followed_to_the_limit():
    assert check(BinaryNetwork.of([[1, 2], [-2, 1]], bits=3), probes=1).passed


def test_a_chaotic_network_decides_nothing(monkeypatch):
    monkeypatch.setattr(binary, "_LIMIT_TAUS", 6)  # its neighbours have parted by then
    weights = np.random.default_rng(0).integers(-7, 8, (12, 12))
    result = check(BinaryNetwork.of(weights - weights.T + np.triu(weights) // 2, bits=6), probes=1)
    assert (result.mismatches, result.undecided) == (0, 1)
    assert "Every probe is undecided" in result.problems[0]


def test_a_default_sample_that_decides_nothing_grows(monkeypatch):
    network, drawn = BinaryNetwork.of([[0, 1], [1, 0]], bits=2), sampling.first_sample
    monkeypatch.setattr(tuning, "_STAGGER", 0.001)
    monkeypatch.setattr(
        sampling,
        "first_sample",
        lambda network, _, *rest: replace(drawn(network, 1, *rest), values=np.int8([[1, -1]])),
    )
    assert "Every probe is undecided" in check(network, probes=1).problems[0]
    result = check(network, probes=None)
    assert result.passed
    assert result.probes > result.undecided > 0


def test_by_default_every_pattern_and_kind_of_probe_is_run():
    result = check(probes=None)
    assert result.passed
    assert result.exercised["stored"] == 3
    assert {"noisy", "random", "corner"} <= result.exercised.keys()


def test_a_harmless_edit_passes_with_its_own_name_and_includes(edited, tmp_path):
    (tmp_path / "parts.inc").write_text("Rspare vdd vss 1k\n")
    assert edited(r"^(\.subckt|\.ends) hopfield", r"\1 mine").passed
    assert edited(r"^\.ends", ".include parts.inc\n.ends").passed


def test_a_file_is_checked_at_the_scale_that_it_states_unless_one_is_given(tmp_path):
    path = tmp_path / "scaled.lib"
    path.write_text(spice.files(PAIR, scale=Scale(3.3, 500, 1e-9))["hopfield.lib"])
    assert check(PAIR, subckt=path).passed
    assert check(PAIR, subckt=path, scale=Scale(3.3, 500, 2e-9)).mismatches


def test_a_wrong_capacitor_is_named_and_can_be_replayed(edited, tmp_path):
    result = edited(r"^(C5 cap5 0) (\S+)", lambda card: f"{card[1]} {1.2 * float(card[2])}")
    assert not result.passed
    assert result.max_error > 0.01
    assert re.match(r"probe \d+ \(.*\): at \S+ s the capacitor of unit 5 ", str(result.first))

    folder = tmp_path / "evidence"
    folder.mkdir()
    result.first.leave(folder)
    assert np.array_equal(np.loadtxt(folder / "probe.csv", delimiter=","), result.first.probe)
    ngspice, golden = (
        np.genfromtxt(folder / file, delimiter=",", names=True)
        for file in ("ngspice.csv", "golden.csv")
    )
    assert ngspice["cap5"] != pytest.approx(golden["cap5"], rel=0.01)
    subprocess.run([program("ngspice"), "-b", folder / "hopfield.cir"], check=True)


def test_a_wrong_output_is_found_though_the_capacitors_are_right(tmp_path):
    network, path = BinaryNetwork.of([[1, 0], [1, 0]], bits=2), tmp_path / "weak.lib"
    path.write_text(spice.files(network)["hopfield.lib"].replace("out1 0 v=1*", "out1 0 v=0.9*"))
    assert "the output of unit 1" in check(network, subckt=path).first.where


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"^C3 ", "Cother "),
        (r"^C3 .*", ".include missing.inc"),
        (r"tanh", "nonsense"),
        (r"^\.ends.*", ""),
    ],
)
def test_a_subcircuit_that_cannot_run_fails(edited, pattern, replacement):
    result = edited(pattern, replacement)
    assert not result.passed
    assert "ngspice" in result.problems[0]


def test_a_lost_pattern_fails_though_the_model_loses_it_too(monkeypatch):
    def too_soft(network):
        model = tuning.continuous_model(network)
        return replace(model, gain=model.gain / 100)

    monkeypatch.setattr(binary, "continuous_model", too_soft)
    result = check()
    assert not result.mismatches
    assert "loses patterns that the network holds: a, b, c" in result.problems[0]


def test_probes_on_a_basins_edge_are_undecided(monkeypatch):
    monkeypatch.setattr(tuning, "_STAGGER", 0.001)
    result = check(PAIR)
    assert result.undecided > 0
    assert "over 5%" in result.problems[0]


def test_a_share_of_undecided_probes_is_not_judged_on_a_small_default_sample():
    states = np.random.default_rng(1600).choice([-1, 1], (6, 16)).astype(np.int8)
    network = store(Patterns(states), "hebb")
    assert "2 of 23 noisy probes" in check(network, probes=106, seed=1).problems[0]
    result = check(network, probes=None, seed=1)
    assert result.passed
    assert result.probes == 106 + 400


def test_a_share_that_is_truly_too_large_fails_on_the_second_sample_too(monkeypatch):
    monkeypatch.setattr(tuning, "_STAGGER", 0.001)
    monkeypatch.setattr(sampling, "affordable", lambda *_: 25)
    result = check(PAIR, probes=None)
    assert re.match(r"\d+ of 1\d\d noisy probes", result.problems[0])


def test_a_pattern_on_its_basins_edge_fails(monkeypatch):
    monkeypatch.setattr(binary, "probe_levels", lambda model: np.full(2, 1e-3))
    assert "Patterns lie within the tolerance" in check(PAIR).problems[0]


def test_a_deck_that_does_not_run_fails(monkeypatch):
    monkeypatch.setattr(deck, "_DECK", deck._DECK.replace("\nrun\n", "\nstop after 5\nrun\n"))
    assert "hopfield.cir: ngspice stopped early" in check().problems[0]


def test_a_deck_with_another_result_fails(monkeypatch):
    monkeypatch.setattr(deck, "_DECK", deck._DECK.replace("volts = $pin", "volts = -1 * $pin"))
    assert check().first.name == "hopfield.cir"


def test_bad_input_is_refused(edited, tmp_path):
    with pytest.raises(InputError, match=r"edit\.lib, the line `\* Scale:`.*'soon'"):
        edited("--tau 1e-06", "--tau soon")
    with pytest.raises(InputError, match="ngspice's own"):
        check(name="GND")
    (tmp_path / "empty.lib").touch()
    with pytest.raises(InputError, match="No such file"):
        check(subckt=tmp_path / "missing.lib")
    with pytest.raises(InputError, match=r"no `\.subckt hopfield`"):
        check(subckt=tmp_path / "empty.lib")
