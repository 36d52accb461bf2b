"""Short runs of transfers that several scenes use."""

from collections.abc import Callable

import numpy as np

from hopfab.golden.binary import Schedule
from hopfab.golden.patterns import random_states
from hopfab.hdl.binary.plan import Plan
from hopfab.verification.digital.session import Session
from hopfab.verification.probes import extreme, tie

Rng = np.random.Generator

PACES = (0, 0), (6, 6), (0, 12), (12, 0)
"""How often the driver holds back, and how often it stalls an answer, in sixteenths."""


def rounds(effort: int, clocks: int, most: int) -> int:
    """How often to do what takes ``clocks``: at least once, and at ``most`` so many times."""
    return min(max(effort // clocks, 1), most)


def tick(plan: Plan) -> int:
    """The clocks in which the core adds one column."""
    return 1 if plan.tables else plan.passes


def named(name: str) -> Callable[[int], str]:
    return lambda _: name


def recall_random(session: Session, rng: Rng, name: str, count: int = 1) -> None:
    session.recall(random_states(rng, count, session.plan.units), named(name))


def corners(session: Session, rng: Rng) -> None:
    """One synchronous step, in which every unit is judged on the probe's own fields."""
    network = session.network
    widest = int(np.argmax(network.reach))
    ties = [tie(network, unit, rng) for unit in rng.permutation(network.units)[:4]]
    session.configure(Schedule(update="sync", limit=1))
    probes = np.array([extreme(network, widest, 1), extreme(network, widest, -1), *ties])
    session.recall(probes, named("a corner case"))


def mixed(session: Session, rng: Rng, effort: int) -> None:
    """Random probes in both update orders, free and with units held."""
    units = session.plan.units
    count = max(1, effort // (40 * units * tick(session.plan)))
    for update in "async", "sync":
        session.configure(Schedule(update=update, limit=int(rng.integers(2, 9))))
        for held in None, rng.random((count, units)) < rng.random((count, 1)):
            session.recall(random_states(rng, count, units), named("a random probe"), held)


def read_some(session: Session, rng: Rng, effort: int) -> None:
    words = session.plan.units * (session.plan.column_words + 1)
    session.read_back(rng.permutation(words)[: max(32, effort // 40)])
