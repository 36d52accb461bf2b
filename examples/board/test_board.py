import json
from pathlib import Path

import numpy as np
import pytest
import serial
from click.testing import CliRunner

import hopfab
from hopfab import cli
from hopfab.golden.patterns import UNKNOWN, random_states
from hopfab.hdl.registers import ID, MAGIC

from . import build, host
from .gateware import SerialMemory
from .host import Board
from .link import Link
from .protocol import BAUD, Command, request
from .simulation import SimulatedPort


def network(units, seed=0):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.integers(-7, 8, (units, units)), 1)
    return hopfab.import_weights(weights + weights.T, rng.integers(-7, 8, units))


def plugged_in(net, divisor=4, baud=BAUD):
    memory = SerialMemory(hopfab.BinaryCore(net, lanes=8), divisor=divisor)
    return SimulatedPort(memory, clock_hz=divisor * BAUD, baud=baud)


def outcome(recall):
    return recall.states.tolist(), recall.status, recall.flips.tolist(), recall.steps.tolist()


def run(command, line):
    return CliRunner().invoke(command, line, catch_exceptions=False)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network(6).save("first.npz")
    network(6, seed=1).save("second.npz")
    Path("probes.csv").write_text("1,0,0,1,1,0\n0,0,1,1,1,1\n1,?,?,0,?,1\n")


@pytest.mark.parametrize(("update", "partial"), [("async", False), ("sync", True)])
def test_probes_of_two_beats_end_as_in_the_golden_model(update, partial):
    net, probes = network(35), random_states(np.random.default_rng(0), 3, 35)
    if partial:
        probes[0, ::2] = UNKNOWN
    cues = np.where(probes == UNKNOWN, None, probes)
    got = Board(Link(plugged_in(net)), net).recall(cues, update)
    assert outcome(got) == outcome(hopfab.recall(net, cues, update=update))


@pytest.mark.parametrize("error", [-0.03, 0.03])
def test_at_the_real_divisor_the_host_may_be_three_percent_off(error):
    link = Link(plugged_in(network(2), divisor=12, baud=BAUD * (1 + error)))
    assert link.read([ID.offset] * 8) == [MAGIC] * 8


def test_a_host_may_be_killed_anywhere():
    net, probes = network(35), random_states(np.random.default_rng(1), 1, 35)
    port, beat = plugged_in(net), request(Command.BEAT, 0xDEADBEEF)
    for last_words in (
        beat[:3],  # in a word
        beat,  # in a probe
        beat * 2,  # in a recall
        request(Command.READ, ID.offset) * 3,  # in a reply, with others unread
    ):
        port.write(last_words)
        assert outcome(Board(Link(port), net).recall(probes)) == outcome(hopfab.recall(net, probes))


def test_a_refused_transfer_is_told():
    with pytest.raises(hopfab.ToolError, match="refused"):
        Link(plugged_in(network(2))).write([ID.offset], [0])


def test_a_board_that_is_silent_or_only_echoes_is_told():
    with pytest.raises(hopfab.ToolError, match="does not answer"):
        Link(plugged_in(network(2), divisor=4, baud=BAUD * 20)).read([ID.offset])
    with pytest.raises(hopfab.ToolError, match="garbled"):
        Link(serial.serial_for_url("loop://")).read([ID.offset])


def test_the_host_prints_what_hopfab_recall_does_before_and_after_a_load(files, monkeypatch):
    port = plugged_in(hopfab.load("first.npz"))
    monkeypatch.setattr(serial, "Serial", lambda *_, **__: port)

    def on_board(line):
        return run(host.main, f"{line} probes.csv --port simulation")

    first, second = (run(cli.main, f"recall {n}.npz probes.csv") for n in ("first", "second"))
    assert first.stdout != second.stdout
    assert on_board("first.npz").stdout == first.stdout

    refused = on_board("second.npz")
    assert refused.exit_code == 2
    assert "does not hold second.npz" in refused.stderr
    assert on_board("second.npz --load").stdout == second.stdout


def test_a_load_that_the_line_corrupts_is_told():
    port = plugged_in(network(2))
    board, write = Board(Link(port), network(2, seed=1)), port.write
    command = bytes([Command.WRITE])
    port.write = lambda octets: write(octets.replace(command, b"\x01" + command))
    with pytest.raises(hopfab.ToolError, match="did not read back"):
        board.load()


def test_a_network_of_another_shape_is_refused():
    with pytest.raises(hopfab.InputError, match=r"has 6 units.* needs 7 units"):
        Board(Link(plugged_in(network(6))), network(7))


def test_the_bitstream_builds(files):
    done = run(build.main, "first.npz -o out --json")
    assert done.exit_code == 0, done.output
    assert json.loads(done.stdout)["fmax_mhz"] > 12
    ice40_preamble = bytes.fromhex("7EAA997E")
    assert ice40_preamble in Path("out/top.bin").read_bytes()[:16]


def test_a_build_that_fails_leaves_no_bitstream(files, monkeypatch):
    Path("top.bin").write_bytes(b"older")
    monkeypatch.setenv("YOSYS", "false")
    done = run(build.main, "first.npz -o .")
    assert done.exit_code == 2
    assert "hopfab fit" in done.stderr
    assert not Path("top.bin").exists()
