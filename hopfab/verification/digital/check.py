"""Runs the scenes, and the testbench that ships."""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hopfab.backends.rtl import SIMULATORS, Design
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.progress import progress
from hopfab.hdl.driver import Driver
from hopfab.hdl.registers import SHAPE
from hopfab.hdl.sim.script import Log, Script
from hopfab.hdl.sim.simulators import Builtin, Simulator, compile_for_icarus
from hopfab.toolchain import program
from hopfab.verification.digital import evidence, scenes
from hopfab.verification.digital.session import Difference, Session
from hopfab.verification.probes import draw
from hopfab.verification.verdict import Check, Mismatch
from hopfab.workers import HERE, Spread
from hopfab.workers.parcels import Parcel

_CLOCKS_A_PROBE = 25  # how much each scene with other networks grows with the number of probes
_MOST_EFFORT_UNIT_CLOCKS = 2**25
_MOST_TEST_ROWS = 10_000

_Run = tuple[Simulator, Session, Log]


def check_core(
    design: Design,
    *,
    probes: int | None = None,
    seed: int = 0,
    cycle_exact: bool = False,
    spread: Spread = HERE,
) -> Check:
    """Runs ``probes`` probes on the core as it powers up, and then loads others into its Verilog.

    By default that is every pattern, and as many other probes again, within 48 and 256; and a
    layered network's test rows. A core that fails these is not put through the rest.
    """
    driver, network, rng = design.driver, design.driver.network, np.random.default_rng(seed)
    usual = int(np.clip(2 * len(network.patterns), 48, 256))
    tests = network.test_classes.size if isinstance(network, LayeredNetwork) else 0
    count = probes or usual + min(tests, _MOST_TEST_ROWS)
    repertoire = scenes.repertoire_of(driver)
    if design.verilog and repertoire.learning and _says_it_learns(design, count):
        driver = replace(driver, plan=replace(driver.plan, learn=True))
    sessions = list(scenes.on_power_up(driver, draw(network, count, rng), rng))
    sessions.append(scenes.aimed(driver, _exercised(sessions), rng))
    effort = min(_CLOCKS_A_PROBE * (probes or usual), _MOST_EFFORT_UNIT_CLOCKS // driver.plan.bulk)
    further = scenes.reloaded(driver, rng, effort=effort)

    # Choosing for the longer job first lets the other share Verilator, if that is compiled anyway.
    second = design.simulator(sum(session.clocks for session in further), on_verilog=True)
    first = design.simulator(sum(session.clocks for session in sessions))
    second = first if first.name == "Verilator" else second

    runs: list[_Run] = []
    mismatches, mismatch, problems = 0, None, []
    for part in (first, sessions), (second, further):
        for simulator, session, log in _run(design, *part, spread):
            runs.append((simulator, session, log))
            wrong, difference = session.judge(log)
            mismatches += wrong
            if difference and not mismatch:
                mismatch = evidence.examine(design, simulator, session, difference)
            if log.fault:
                problems.append(f"In {simulator.name}, {log.fault}")
        if mismatches or problems:
            break

    if cycle_exact and not mismatches and not problems:
        own = Design(driver)
        mismatches, mismatch = _compare_timing(own, runs, spread)

    names = dict.fromkeys(simulator.name for simulator, *_ in runs)
    exercised = dict.fromkeys(repertoire.situations, 0) | _exercised(
        [session for _, session, _ in runs]
    )
    if not design.verilog:
        exercised["probes in the testbench"], failure = _run_testbench(design)
        mismatches, mismatch = mismatches + bool(failure), mismatch or failure
        names["its testbench"] = None
    subject = design.verilog[0].name if design.verilog else f"{design.name}.v ({driver.plan})"
    distance, losses = repertoire.inexactness(driver, rng) if repertoire.inexactness else (None, [])
    return Check(
        on="rtl",
        what=f"{subject} in {', '.join(names)}",
        probes=count,
        mismatches=mismatches,
        first=mismatch,
        problems=(*problems[:1], *losses),
        max_error=distance,
        exercised=exercised,
    )


def _exercised(sessions: list[Session]) -> Counter[str]:
    return sum((session.exercised for session in sessions), Counter())


def _run(
    design: Design, simulator: Simulator, sessions: list[Session], spread: Spread
) -> list[_Run]:
    scripts = [session.script for session in sessions]
    if spread is HERE or isinstance(simulator, Builtin):  # which is chosen only for small jobs
        logs = simulator.run_all(scripts)
    else:
        choice = next(choice for choice in SIMULATORS if choice in simulator.name.lower())
        play = partial(_play, design.driver, design.name, Parcel.of(design.sources), choice)
        logs = list(progress(spread(play, scripts), simulator.name, len(scripts)))
    return [(simulator, *pair) for pair in zip(sessions, logs, strict=True)]


def _play(
    driver: Driver, name: str, verilog: Parcel, choice: str, scripts: Sequence[Script]
) -> Iterator[Log]:
    """On a worker, which makes the same simulator anew."""
    with tempfile.TemporaryDirectory() as scratch:
        design = Design(driver, name=name, verilog=verilog.unpack(Path(scratch)), simulator=choice)
        yield from design.simulator(0).run_all(scripts)


def _says_it_learns(design: Design, probes: int) -> bool:
    """Asks a user's core, so that they need not say how it was built."""
    script = Script(patience=64)
    script.read([SHAPE.offset])
    answers = design.simulator(probes * design.plan.units).run(script).reads
    return answers.tolist() == [replace(design.plan, learn=True).shape]


def _compare_timing(own: Design, runs: list[_Run], spread: Spread) -> tuple[int, Mismatch | None]:
    """The runs in which anything came in another clock than from ``own``, and the first."""
    sessions = [session for _, session, _ in runs]
    reference = own.simulator(sum(session.clocks for session in sessions), on_verilog=True)
    found = []
    for (simulator, session, log), (*_, wanted) in zip(
        runs, _run(own, reference, sessions, spread), strict=True
    ):
        if (clock := log.first_difference(wanted)) is not None:
            where = f"at clock {clock} it departs from hopfab's own core, of {own.plan}"
            found.append((simulator, session, Difference("the timing", where, clock=clock)))
    return len(found), evidence.examine(own, *found[0]) if found else None


def _run_testbench(design: Design) -> tuple[int, Mismatch | None]:
    """The number of probes that the shipped testbench passed, or why it did not."""
    name = f"{design.name}_tb"
    sources = {f"{name}.v": design.testbench.encode()} | design.sources

    def write(folder: Path) -> None:
        for file, content in sources.items():
            (folder / file).write_bytes(content)

    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch))
        compiled = compile_for_icarus(Path(scratch), list(sources), name)
        done = subprocess.run([program("vvp"), "-n", compiled], capture_output=True, text=True)
    if not done.returncode and (passed := re.search(r"(?m)^PASS: (\d+) probes", done.stdout)):
        return int(passed[1]), None
    where = done.stdout.strip().partition("\n")[0] or f"it ended with status {done.returncode}"
    return 0, Mismatch(f"{name}.v", where, None, write)
