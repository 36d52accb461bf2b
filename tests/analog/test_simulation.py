import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import hopfab
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.cli import main
from hopfab.golden.network import BinaryNetwork

UP, DOWN = [1, 1, 1, 1], [-1, -1, -1, -1]
NETWORK = hopfab.store(np.array([UP, DOWN]), rule="hebb")
# A source that no voltage satisfies while unit 0 is negative.
PARADOX = "Btrap trap 0 V = v(cap0) < 0 ? (v(trap) > 0.5 ? 0 : 1) : 0\n"


@pytest.fixture
def trapped(monkeypatch):
    sound = Subcircuit.of

    def with_paradox(*args):
        subcircuit = sound(*args)
        return replace(subcircuit, text=subcircuit.text.replace(".ends", f"{PARADOX}.ends"))

    monkeypatch.setattr(Subcircuit, "of", with_paradox)


def taus_run(network, probe, **changes):
    crossbar = replace(Crossbar.of(network), **changes)
    with simulate(crossbar, Subcircuit.of(crossbar), np.array([probe])) as (run,):
        return run.seconds[-1] / crossbar.scale.tau


def test_a_run_stops_soon_after_it_has_settled():
    assert 12 <= taus_run(NETWORK, [1, 1, 1, -1]) <= 14


@pytest.mark.parametrize("limit", [3, 16, 70])
def test_a_run_that_never_settles_ends_at_the_limit(limit):
    oscillator = BinaryNetwork.of([[1, 2], [-2, 1]], bits=4)
    assert taus_run(oscillator, [1, 1], limit_taus=limit) == pytest.approx(limit)


def test_a_run_does_not_depend_on_those_before_it(monkeypatch):
    monkeypatch.setattr("hopfab.analog.ngspice.pool.cores", lambda: 1)
    crossbar, probes = Crossbar.of(NETWORK), np.array([[1, 1, 1, -1], DOWN, [1, 1, 1, -1]])
    with simulate(crossbar, Subcircuit.of(crossbar), probes) as (first, _, again):
        assert again.seconds == pytest.approx(first.seconds)
        assert again.capacitor_volts == pytest.approx(first.capacitor_volts)


def test_a_probe_that_does_not_converge_fails_alone(trapped, tmp_path):
    NETWORK.save(tmp_path / "net.npz")
    np.savetxt(tmp_path / "probes.csv", [UP, DOWN, UP], fmt="%d", delimiter=",")
    command = ["recall", str(tmp_path / "net.npz"), str(tmp_path / "probes.csv"), "--on", "spice"]
    text, facts = (CliRunner().invoke(main, command + flags) for flags in ([], ["--json"]))
    assert text.exit_code == facts.exit_code == 1
    before, failed, after = json.loads(facts.stdout)["results"]
    assert before["state"] == after["state"] == UP
    assert (failed["status"], failed["state"], failed["match"]) == ("failed", None, None)
    assert "too small" in failed["reason"]
    assert failed["reason"] in text.stdout


def test_a_check_goes_on_past_probes_that_fail(trapped):
    (check,) = hopfab.verify(NETWORK, on="spice", probes=12).checks
    assert not check.passed
    assert len(check.problems) > 4
    assert check.probes + len(check.problems) == 12
