"""libngspice in child processes, one for each core, which are replaced as they fail or age.

The library holds one circuit to a process, and a bad netlist can crash it, hang it or spoil it
for good. The children are plain scripts, so they never import the user's ``__main__``.
"""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import Pipe
from pathlib import Path
from typing import Self, TypeVar

from hopfab.golden.fixed import Reals
from hopfab.golden.threads import cores
from hopfab.toolchain import ToolError, library, program

Job = TypeVar("Job")
Result = TypeVar("Result")

# The workers fill the cores, so the threads that ngspice starts for BSIM models would only spin.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
_JOBS_A_WORKER = 400  # ngspice leaks about 100 bytes a vector for each run that is left paused


class SimulationError(ToolError):
    """ngspice crashed, hung, or gave up before the end of a run."""


def complaint(lines: Iterable[str]) -> str:
    """The first things that ngspice said, on one line and without its harmless notes."""
    said = [line.strip() for line in lines if line.strip() and not line.startswith("Note")]
    return " ".join(said[:3])[:300] or "it gave no reason"


def batch(deck: Path, seconds: float) -> subprocess.CompletedProcess[str]:
    """Runs plain ``ngspice -b`` in the deck's folder. It does not outlive this process."""
    tether = Path(__file__).with_name("tether.py")
    command = [sys.executable, "-P", str(tether), str(program("ngspice")), "-b", deck.name]
    theirs, ours = os.pipe()
    with (
        os.fdopen(theirs, "rb") as follower,
        subprocess.Popen(
            command,
            cwd=deck.parent,
            stdin=follower,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            env=os.environ | _ONE_THREAD,
        ) as process,
        os.fdopen(ours, "wb"),  # closed first, which ends the program if it still runs
    ):
        try:
            printed = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired as error:
            raise SimulationError(f"ngspice hung: no end in {seconds:.0f} s") from error
    return subprocess.CompletedProcess(command, process.returncode, *printed)


class Worker:
    """One child process, which loads ``netlist`` and finds included files from ``folder``."""

    def __init__(self, shared_library: str, netlist: str, folder: Path | None) -> None:
        script = Path(__file__).with_name("worker.py")
        self.jobs = 0
        self._library = shared_library
        self._unsent: str | None = netlist
        self._connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", script, shared_library, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=folder,
                env=os.environ | _ONE_THREAD,
            )

    def run(
        self,
        commands: Sequence[str],
        vectors: Sequence[str],
        seconds: float,
        until: float | None = None,
        since: int = 0,
    ) -> tuple[list[str], Reals | None]:
        """ngspice's complaints, and ``vectors`` as columns from row ``since``, if it has them all.

        After ``seconds`` of waiting it counts as hung. A transient pauses once its own time is past
        ``until``, which must be before its last step, and the command ``resume`` continues it.
        """
        try:
            if self._unsent:
                self._connection.send(self._unsent)
                self._unsent = None
            self._connection.send((list(commands), vectors, until, since))
            if not self._connection.poll(seconds):
                raise SimulationError(f"ngspice hung: it gave no answer in {seconds:.0f} s")
            return self._connection.recv()
        except (EOFError, OSError) as error:
            if (status := self.process.wait()) == os.EX_UNAVAILABLE:
                raise ToolError(
                    f"{self._library} cannot be loaded; set NGSPICE_LIBRARY_PATH to a libngspice"
                ) from error
            raise SimulationError(f"ngspice crashed (exit status {status})") from error

    def close(self) -> None:
        with self.process, self._connection:
            self.process.kill()


class Pool:
    """Workers that all hold one netlist. They start when needed, and end with the ``with``."""

    def __init__(self, netlist: str, folder: Path | None = None) -> None:
        self._setup = library("ngspice"), netlist, folder
        self._threads = ThreadPoolExecutor(cores())
        self._workers: dict[int, Worker] = {}  # by the thread that waits on each
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.close()

    def map(
        self, task: Callable[[Worker, Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result | SimulationError]:
        """Each job's result in order, or the error that ended it; the other jobs go on."""
        pending: deque[Future[Result | SimulationError]] = deque()
        for job in jobs:
            pending.append(self._threads.submit(self._attempt, task, job))
            if len(pending) > 8 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _attempt(self, task: Callable[[Worker, Job], Result], job: Job) -> Result | SimulationError:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                return SimulationError("the run was interrupted")
            if thread not in self._workers:
                self._workers[thread] = Worker(*self._setup)
            worker = self._workers[thread]
        result: Result | SimulationError
        try:
            result = task(worker, job)
        except SimulationError as error:
            result = error
        worker.jobs += 1
        if isinstance(result, SimulationError) or worker.jobs == _JOBS_A_WORKER:
            with self._lock:
                self._workers.pop(thread).close()
        return result
