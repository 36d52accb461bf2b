"""Against a real scheduler and two workers on loopback, which run in another folder."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

import hopfab
from hopfab.golden.patterns import random_states

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and the workers' processes by name."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", "address"]
            command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(
                [*command, "--no-dashboard"], cwd=folder, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        while not ((file := folder / "address").exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        workers = {n: start("worker", "--no-nanny", "--nthreads", "1", "--name", n) for n in "ab"}
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


@pytest.fixture(scope="module")
def net():
    return hopfab.store(random_states(np.random.default_rng(0), 2, 8), "projection")


def test_a_sweep_outlives_a_worker_and_equals_the_local_one(cluster, icons, tmp_path, monkeypatch):
    client, workers = cluster
    monkeypatch.chdir(icons.parent)
    study = {
        "store": {"patterns": icons.name, "rule": "storkey"},
        "recall": {"seed": range(30), "samples": 2000},
    }
    with ThreadPoolExecutor() as thread:
        swept = thread.submit(hopfab.sweep, study, tmp_path, scheduler=client.scheduler.address)
        while sum(map(bool, client.processing().values())) < 2:
            assert not swept.done(), swept.result()
            time.sleep(0.01)
        workers["a"].kill()
    assert swept.result().passed
    assert swept.result().rows == hopfab.sweep(study, tmp_path / "local", workers=2).rows


def test_yield_is_the_same(cluster, net):
    options = {"tolerance": 0.5, "samples": 9, "wanted": 0.8, "spice": 0}
    here = hopfab.estimate_yield(net, **options)
    there = hopfab.estimate_yield(net, **options, scheduler=cluster[0].scheduler.address)
    assert vars(there) | {"lot": None} == vars(here) | {"lot": None}


def test_verification_is_the_same_and_can_fail(cluster, net, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other = hopfab.store(random_states(np.random.default_rng(1), 2, 8), "projection")
    hopfab.verilog(other, "wrong")
    hopfab.spice(other, "wrong")
    files = {"verilog": "wrong/hopfield.v", "subckt": "wrong/hopfield.lib"}
    here, there = (
        hopfab.verify(net, probes=6, evidence=".", scheduler=scheduler, **files)
        for scheduler in (None, cluster[0].scheduler.address)
    )
    assert all(check.mismatches for check in there.checks)
    assert list(map(str, there.checks)) == list(map(str, here.checks))
    assert there.checks[1].max_error == here.checks[1].max_error
    assert Path(there.evidence, "spice", "ngspice.csv").exists()
