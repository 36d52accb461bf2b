import os
import signal

import pytest

from hopfab.analog.ngspice import Pool, SimulationError

DIVIDER = "* divider\nV1 top 0 2\nR1 top mid 1k\nR2 mid 0 1k\n.end"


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
