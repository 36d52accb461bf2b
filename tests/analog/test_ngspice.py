import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from hopfab.analog.ngspice import pool as ngspice
from hopfab.analog.ngspice.pool import Pool, SimulationError, batch
from hopfab.toolchain import ToolError

DIVIDER = "* divider\nV1 top 0 2\nR1 top mid 1k\nR2 mid 0 1k\n.end"
DECAY = "* decay\nC1 top 0 1 ic=1\nR1 top mid 0.5\nR2 mid 0 0.5\n.save v(top)\n.end"
ENDLESS = ["echo yes > started", "tran 1 1000 999 1n uic"]
HOSTS = {
    "library": f"""
with ngspice.Pool({DECAY!r}) as pool:
    list(pool.map(lambda worker, _: worker.run({ENDLESS}, [], 600), range(4)))
""",
    "program": "ngspice.batch(Path('endless.cir').resolve(), 600)",
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Processes are listed from /proc")


@pytest.fixture
def endless(tmp_path):
    deck = tmp_path / "endless.cir"
    deck.write_text(DECAY.replace(".end", "\n".join([".control", *ENDLESS, ".endc", ".end"])))
    return deck


def working_in(folder):
    """The living processes that have ``folder`` as their working directory."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink() == folder:
                found.append(int(link.parent.name))
    return found


def comes_true(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def divide(worker, fate):
    if fate:
        os.kill(worker.process.pid, fate)
    _, columns = worker.run(["op"], ["mid"], 0.2 if fate == signal.SIGSTOP else 60)
    return columns.item()


@pytest.mark.parametrize(("fate", "says"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "hung")])
def test_a_failed_worker_is_reported_and_replaced(fate, says):
    with Pool(DIVIDER) as pool:
        first, failed, *rest = pool.map(divide, [None, fate, None, None, None])
    assert isinstance(failed, SimulationError)
    assert says in str(failed)
    assert [first, *rest] == pytest.approx([1, 1, 1, 1])


def test_an_old_worker_is_replaced(monkeypatch):
    monkeypatch.setattr(ngspice, "_JOBS_A_WORKER", 2)
    monkeypatch.setattr(ngspice, "cores", lambda: 1)
    with Pool(DIVIDER) as pool:
        first, second, third = pool.map(lambda worker, _: worker.process, range(3))
        assert first is second is not third
        assert first.returncode is not None


def test_an_interrupt_leaves_no_process():
    with pytest.raises(KeyboardInterrupt), Pool(DIVIDER) as pool:
        processes = list(pool.map(lambda worker, _: worker.process, range(4)))
        raise KeyboardInterrupt
    assert all(process.returncode is not None for process in processes)


def test_a_worker_ends_when_its_parent_is_gone():
    with Pool(DIVIDER) as pool:
        (process,) = pool.map(lambda worker, _: worker.process, [None])
        process.stdin.close()
        assert process.wait(60) == 0


@on_linux
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("send", "fate"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "kill"],
)
def test_a_busy_ngspice_does_not_outlive_its_host(endless, host, send, fate):
    folder = endless.parent
    script = f"""
import signal
from pathlib import Path
from hopfab.analog.ngspice import pool as ngspice
signal.signal(signal.SIGINT, signal.default_int_handler)
{HOSTS[host]}"""
    process = subprocess.Popen([sys.executable, "-c", script], cwd=folder, start_new_session=True)
    try:
        assert comes_true((folder / "started").exists)
        assert len(working_in(folder)) > 1
        send(process.pid, fate)
        assert process.wait(60) == -fate
        assert comes_true(lambda: not working_in(folder))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@on_linux
def test_a_deck_that_hangs_is_ended(endless):
    with pytest.raises(SimulationError, match="hung"):
        batch(endless, 0.2)
    assert not working_in(endless.parent)


def test_a_paused_run_goes_on_as_if_it_had_not_paused():
    def session(worker, _):
        start = ["tran 0.1 4 uic"]
        requests = [(start, 1), (["resume"], 2), (["resume"], None), (start, 1), (start, None)]
        replies = [worker.run(commands, ["time", "top"], 60, until) for commands, until in requests]
        return replies, worker.run(start, ["mid"], 60)[1]

    with Pool(DECAY) as pool:
        ((replies, unsaved),) = pool.map(session, [None])
    complaints, runs = zip(*replies, strict=True)
    assert not any(complaints)
    assert [run[-1, 0] for run in runs] == pytest.approx([1.05, 2.05, 4, 1.05, 4], abs=0.05)
    assert runs[2] == pytest.approx(runs[4])
    assert unsaved is None


def test_a_library_that_does_not_load_is_no_fault_of_a_probe(tmp_path, monkeypatch):
    monkeypatch.setenv("NGSPICE_LIBRARY_PATH", str(tmp_path / "gone.so"))
    with pytest.raises(ToolError, match=r"gone\.so cannot be loaded"), Pool(DIVIDER) as pool:
        list(pool.map(divide, [None]))
