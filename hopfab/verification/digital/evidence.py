"""Takes a failing probe apart: the simplest probe that still fails, and its first wrong step."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hopfab.backends.rtl import Design
from hopfab.golden.network.base import TwoStateNetwork
from hopfab.golden.schedule import Schedule
from hopfab.hdl.driver import Array
from hopfab.hdl.sim.simulators import Simulator
from hopfab.verification.digital.session import Batch, Difference, Session
from hopfab.verification.verdict import Mismatch

_MOST_RUNS = 24
_MOST_CANDIDATES = 16  # in one run
_MOST_STEPS = 16
_CLOCKS_BEFORE, _CLOCKS_AFTER = 20_000, 2_000  # of a waveform; a whole run can take gigabytes

_README = """\
{name}: {where}

waves.vcd  {waves}, up to the difference, in {simulator}
"""
_README_OF_PROBE = """\
probe.csv  the probe
shrunk.csv the nearest to {target} that was found to fail too: {distance} unit(s) away
network.npz what the core held{note}

To replay it, run this here, and again with `--on golden`:

    {command}
"""


def examine(
    design: Design, simulator: Simulator, session: Session, difference: Difference
) -> Mismatch:
    """What to tell the user of a wrong answer, and what to leave for them."""
    name, batch = difference.name, difference.batch
    trial = partial(_first_failing, design, simulator)
    alone = trial([batch]) if batch and _can_be_saved(design, batch) else None
    if batch is None or alone is None:
        # It takes what went before to bring this about, or to load the weights.
        text = _README.format(
            name=name, where=difference.where, waves="the run", simulator=simulator.name
        )
        leave = partial(_leave, simulator, session, difference.clock, text, batch)
        return Mismatch(name, difference.where, batch.probes[0] if batch else None, leave)

    steps = range(1, min(batch.schedule.limit, _MOST_STEPS) + 1)
    stopped = [replace(batch, schedule=replace(batch.schedule, limit=step)) for step in steps]
    where = difference.where
    if batch.driver.network.kind != "layered" and (early := trial(stopped)):
        unit = "step" if isinstance(batch.driver.network, TwoStateNetwork) else "time constant"
        where = f"after {unit} {early[0].schedule.limit}, {early[1].where}"

    target, about = _target(batch)
    shrunk = _shrink(design, simulator, batch, target)
    reloaded = batch.driver.network is not design.driver.network
    text = _README.format(name=name, where=where, waves="the probe", simulator=simulator.name)
    text += _README_OF_PROBE.format(
        target=about,
        distance=np.count_nonzero(shrunk != target),
        note=", having been loaded over its bus" * reloaded,
        command=shlex.join(_replay(design, batch)),
    )
    leave = partial(
        _leave, simulator, _session(design, [batch]), alone[1].clock, text, batch, shrunk=shrunk
    )
    return Mismatch(name, where, batch.probes[0], leave)


def _can_be_saved(design: Design, batch: Batch) -> bool:
    """Other weights in a graded core are of no network that would give the same core."""
    return isinstance(batch.driver.network, TwoStateNetwork) or batch.driver is design.driver


def _session(design: Design, batches: Sequence[Batch]) -> Session:
    """The batches, which share a network, with nothing before them but its loading."""
    session = Session(design.driver)
    session.load(batches[0].driver)
    for index, batch in enumerate(batches):
        session.configure(batch.schedule)
        session.recall(batch.probes, partial(lambda index, _: str(index), index), batch.held)
    return session


def _first_failing(
    design: Design, simulator: Simulator, batches: Sequence[Batch]
) -> tuple[Batch, Difference] | None:
    session = _session(design, batches)
    _, difference = session.judge(simulator.run(session.script))
    return (batches[int(difference.name)], difference) if difference and difference.batch else None


def _target(batch: Batch) -> tuple[Array, str]:
    """The simplest state near the probe: a stored pattern, or else one value for every unit."""
    network = batch.driver.network
    if not len(network.patterns):
        rest = -1 if isinstance(network, TwoStateNetwork) else 0
        return np.full_like(batch.probes[0], rest), f"all {rest}"
    nearest = int(np.argmin(np.abs(network.patterns - batch.probes).sum(axis=1)))
    return network.patterns[nearest], f"pattern {network.names[nearest]!r}"


def _shrink(design: Design, simulator: Simulator, batch: Batch, target: Array) -> Array:
    """Delta debugging: moves ever smaller shares of the probe to ``target``, while it fails."""
    shares = 1
    for _ in range(_MOST_RUNS):
        away = np.flatnonzero(batch.probes[0] != target)
        if not len(away):
            break
        candidates = []
        for units in np.array_split(away, min(shares, len(away))):
            probes = batch.probes.copy()
            probes[0, units] = target[units]
            candidates.append(replace(batch, probes=probes))
        if failing := _first_failing(design, simulator, candidates):
            batch, shares = failing[0], max(shares - 1, 2)
        elif shares >= min(len(away), _MOST_CANDIDATES):
            break
        else:
            shares *= 2
    return batch.probes[0]


def _replay(design: Design, batch: Batch) -> list[str]:
    words = ["hopfab", "recall", "network.npz", "probe.csv", "--on", "rtl"]
    if batch.schedule != Schedule():
        words += ["--update", "sync"] * (batch.schedule.update == "sync")
        words += ["--limit", str(batch.schedule.limit)]
    if batch.schedule.seed:
        words += ["--seed", str(batch.schedule.seed)]
    if batch.held is not None:
        words += ["--held", "held.csv"]
    words += design.driver.flags
    for path in design.verilog:
        words += ["--verilog", str(path.resolve())]
    return words + ["--load"] * bool(
        design.verilog and batch.driver.network is not design.driver.network
    )


def _leave(
    simulator: Simulator,
    session: Session,
    clock: int,
    readme: str,
    batch: Batch | None,
    folder: Path,
    shrunk: Array | None = None,
) -> None:
    (folder / "README").write_text(readme, encoding="utf-8")
    around = range(max(clock - _CLOCKS_BEFORE, 0), clock + _CLOCKS_AFTER)
    simulator.run(session.script, folder / "waves.vcd", around)
    if batch:
        batch.driver.network.save(folder / "network.npz")
        for name, rows in {"probe": batch.probes, "held": batch.held, "shrunk": shrunk}.items():
            if rows is not None:
                np.savetxt(folder / f"{name}.csv", np.atleast_2d(rows), fmt="%.17g", delimiter=",")
