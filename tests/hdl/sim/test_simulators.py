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
