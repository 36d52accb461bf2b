import re

import numpy as np
import pytest

from hopfab.backends.rtl import SIMULATORS, Design, driver
from hopfab.hdl.sim.script import Log, Script
from hopfab.verification.digital import scenes
from tests.reference import random_network


def test_all_three_report_the_same_clocks():
    core = driver(random_network(5))
    script = scenes.reloaded(core, np.random.default_rng(0), effort=100)[0].script
    logs = [Design(core, simulator=name).simulator(0).run(script) for name in SIMULATORS]
    assert logs[0].fault is None
    assert len(logs[0].beats) and len(logs[0].reads) and len(logs[0].writes)
    assert all(np.array_equal(log.events, logs[0].events) for log in logs)


@pytest.mark.parametrize("simulator", ["amaranth", "icarus"])
def test_waiting_for_a_result_that_never_comes_ends(simulator):
    script = Script(patience=100)
    script.send(np.zeros((1, 1), np.uint32), last=False)  # half of a probe
    log = Design(driver(random_network(40)), simulator=simulator).simulator(0).run(script)
    assert "stopped answering" in log.fault


def test_a_log_that_stops_early_is_a_fault():
    assert "ended before" in Log.of(np.zeros((0, 4), np.uint32)).fault


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
def test_a_waveform_keeps_to_its_clocks(tmp_path, simulator):
    script = Script(patience=10_000)
    script.fence(5_000)
    running = Design(driver(random_network(5)), simulator=simulator).simulator(0)
    running.run(script, tmp_path / "waves.vcd", range(1_000, 1_100))
    times = [int(time) for time in re.findall(r"(?m)^#(\d+)", (tmp_path / "waves.vcd").read_text())]
    assert (round(min(times), -2), round(max(times), -2)) == (10_000, 11_000)
