"""Times every command and its Python call at three sizes, and prints a table in Markdown.

    python benchmarks/commands.py [COMMAND ...] [--long] [--seed SEED]

Inputs are drawn afresh for each pass, and are other for a command than for its call, so that
neither finds its simulator already compiled. Numba's loops are, as from a user's second run on.
"""

import argparse
import contextlib
import json
import logging
import math
import secrets
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

from common import heading, row, timed
from jobs import CASES, Case, Job

BRIEF = 0.2  # seconds: a call that takes less is run again, and the quickest run counts
MOST_REPEATS = 20

# On Linux a process's peak memory begins at its parent's, so a small one launches the command.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps([seconds, used.ru_utime + used.ru_stime, megabytes]))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def of_command(line: str) -> Cost:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "hopfab", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"`hopfab {line}` ended with {done.returncode}. {done.stderr[-300:]}")
    return Cost(*json.loads(done.stdout))


def of_call(call: Callable[[], object]) -> float:
    _, seconds = timed(call, clock=time.perf_counter)
    if repeats := min(int(BRIEF / seconds), MOST_REPEATS):
        seconds = min(seconds, timed(call, repeats, time.perf_counter)[1])
    return seconds


@contextlib.contextmanager
def prepared(case: Case, size: int, seed: int) -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield case.job(size, seed)


def figure(value: float) -> str:
    """To two digits, or whole."""
    return f"{value:,.{max(1 - math.floor(math.log10(value)), 0)}f}"


def measure(case: Case, size: int, seed: int) -> list[str]:
    with prepared(case, size, seed) as job:
        ours, peer = of_call(job.call), ""
        if job.peer:
            theirs = of_call(job.peer)
            peer = f"{case.peer}: {figure(1e3 * theirs)} ms, ×{figure(theirs / ours)}"
    with prepared(case, size, seed + 1) as job:
        cost = map(figure, of_command(job.line)) if job.line else [""] * len(Cost._fields)
    return [*cost, figure(1e3 * ours), peer]


def warm(case: Case, seed: int) -> None:
    """Imports and compiles what the case needs."""
    with prepared(case, case.sizes[0], seed) as job:
        job.call()
        if job.peer:
            job.peer()


def main() -> int:
    names = list(dict.fromkeys(case.command for case in CASES))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commands", nargs="*", help=f"of {', '.join(names)}; by default all")
    parser.add_argument("--long", action="store_true", help="also fit's larger sizes")
    parser.add_argument("--seed", type=int, default=secrets.randbits(16))
    asked = parser.parse_args()
    if unknown := set(asked.commands) - set(names):
        parser.error(f"no such command: {', '.join(sorted(unknown))}")
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", module="sklearn")  # that it stops where it is told to

    start, failed = time.perf_counter(), False
    heading("Job", "Size", "Command, s", "Processor, s", "Peak, MB", "Python, ms", "Peer")
    for case in CASES:
        if asked.commands and case.command not in asked.commands:
            continue
        try:
            if not case.long:
                warm(case, asked.seed + 2)
            for place, size in enumerate(case.sizes[: 1 if case.long and not asked.long else 3]):
                title, noun = (
                    ("", "")
                    if place
                    else (case.title, f" {case.counted}".removesuffix("s" * (size == 1)))
                )
                row(title, f"{size:,}{noun}", *measure(case, size, asked.seed))
        except Exception as error:  # the other cases are still worth their time
            print(f"{case.title} failed: {error!r}", file=sys.stderr)
            failed = True
    print(f"\nSeed {asked.seed}; the pass took {time.perf_counter() - start:.0f} s.")
    return failed


if __name__ == "__main__":
    sys.exit(main())
