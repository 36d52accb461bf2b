"""What a core is put through."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from hopfab.backends.rtl import shards
from hopfab.golden.schedule import Schedule
from hopfab.hdl.driver import Driver
from hopfab.verification.digital import moves, protocol
from hopfab.verification.digital.kinds import binary, dense, graded, layered, stochastic, wired
from hopfab.verification.digital.moves import PACES, Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session
from hopfab.verification.probes import ProbeSet

_REPERTOIRES = {
    ("binary", "array"): binary.REPERTOIRE,
    ("binary", "wired"): wired.MEMORY,
    ("dense", "array"): dense.REPERTOIRE,
    ("graded", "array"): graded.REPERTOIRE,
    ("layered", "array"): layered.REPERTOIRE,
    ("layered", "wired"): wired.LAYERS,
    ("stochastic", "array"): stochastic.REPERTOIRE,
}

# The shorter limit keeps a network that never settles from taking all the time.
_WAYS = Schedule(), *[Schedule(limit=32)] * 4, *[Schedule(update="sync", limit=32)] * 3


def repertoire_of(driver: Driver) -> Repertoire:
    return _REPERTOIRES[driver.network.kind, driver.style]


def on_power_up(driver: Driver, drawn: ProbeSet, rng: Rng) -> Iterator[Session]:
    """The drawn probes, on the network that the core holds of itself.

    The patterns, and half of the others, are swept freely. The rest run synchronously, or with
    units held.
    """
    sample = driver.golden(drawn.values[:: -(-len(drawn) // 16)], _WAYS[1])
    parts = shards(int(driver.usual_clocks(sample).mean() * len(drawn)), len(drawn))
    for rows in np.array_split(np.arange(len(drawn)), parts):
        session = Session(driver)
        ways = np.where(drawn.kinds[rows] == "stored", 0, rows % len(_WAYS))
        for way, schedule in enumerate(_WAYS):
            some = rows[ways == way]
            if not len(some):
                continue
            session.pace(*PACES[way % len(PACES)])
            session.configure(schedule)
            held = rng.random((len(some), driver.plan.units)) < 0.3 if way in (4, 5) else None
            session.recall(drawn.values[some], _describer(drawn, some), held)
        session.check_registers()
        yield session


def aimed(driver: Driver, seen: Counter[str], rng: Rng) -> Session:
    """Probes for each situation that has not been ``seen``, still on the power-up network."""
    session = Session(driver)
    session.pace(6, 6)
    if not seen["the limit"]:
        session.configure(Schedule(limit=1))
        moves.recall_random(session, rng, "a probe for the limit", 2)
    if aim := repertoire_of(driver).aim:
        aim(session, seen, rng)
    return session


def reloaded(driver: Driver, rng: Rng, *, effort: int) -> list[Session]:
    """What the power-up network cannot show. Each scene aims to take about ``effort`` clocks."""
    repertoire = repertoire_of(driver)
    scenes = [protocol.transfers, protocol.disturbances, *repertoire.scenes]
    if repertoire.learning and driver.plan.learn:
        scenes.append(repertoire.learning)
    sessions = [Session(driver) for _ in scenes]
    for scene, session in zip(scenes, sessions, strict=True):
        session.pace(2, 4)
        scene(session, rng, effort)
        session.check_registers()
    return sessions


def _describer(drawn: ProbeSet, rows: np.ndarray) -> Callable[[int], str]:
    return lambda index: drawn.describe(rows[index])
