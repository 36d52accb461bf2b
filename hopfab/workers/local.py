"""Worker processes on this machine. Loky's never import the user's ``__main__``."""

import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from loky import ProcessPoolExecutor
from tqdm import tqdm

from hopfab.workers import Workers

T = TypeVar("T")

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_WATCH_SECONDS = 0.2


@contextmanager
def started(count: int) -> Iterator[Workers]:
    """Up to ``count`` processes, which start when they have a job and end with the ``with``."""
    with tempfile.TemporaryDirectory(prefix="hopfab-", ignore_cleanup_errors=True) as scratch:
        processes = _Processes(count, scratch)
        try:
            yield Workers(processes, count)
        finally:
            processes.kill()


class _Processes(ThreadPoolExecutor):
    """Each thread waits on a pool of one process, as a death fails all the jobs of its pool."""

    def __init__(self, count: int, scratch: str) -> None:
        super().__init__(count)
        self._scratch = scratch
        self._pools: dict[int, ProcessPoolExecutor] = {}  # by thread
        self._hiring = threading.Lock()
        self._killed = False

    def submit(self, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(self._call, job, *args, **kwargs)

    def kill(self) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        with self._hiring:
            self._killed = True
            for pool in self._pools.values():
                pool.shutdown(kill_workers=True)
        self.shutdown()

    def _call(self, job: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        thread = threading.get_ident()
        with self._hiring:
            if self._killed:
                raise BrokenExecutor
            if thread not in self._pools:
                self._pools[thread] = ProcessPoolExecutor(
                    1,
                    initializer=_tether,
                    initargs=(os.getpid(), self._scratch),
                    env=_ONE_THREAD | {"TMPDIR": self._scratch},
                )
            future = self._pools[thread].submit(job, *args, **kwargs)
        try:
            return future.result()
        except BrokenExecutor:
            with self._hiring:
                self._pools.pop(thread).shutdown()
            raise


def _tether(parent: int, scratch: str) -> None:
    """Leaves Ctrl-C to the parent. If that is killed, so are this process and its simulators."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)

    os.setsid()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the one progress bar is the parent's
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a kill would leak
    threading.Thread(target=watch, daemon=True).start()
