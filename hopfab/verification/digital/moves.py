"""Short runs of transfers that several scenes use."""

from collections.abc import Callable

import numpy as np

from hopfab.golden.fixed import Integers, largest
from hopfab.golden.schedule import Schedule
from hopfab.hdl.driver import Array, Driver, MatrixDriver
from hopfab.verification.digital.session import Session
from hopfab.verification.probes import random_probes

Rng = np.random.Generator

PACES = (0, 0), (6, 6), (0, 12), (12, 0)
"""How often the driver holds back, and how often it stalls an answer, in sixteenths."""


def rounds(effort: int, clocks: int, most: int) -> int:
    """How often to do what takes ``clocks``: at least once, and at ``most`` so many times."""
    return min(max(effort // clocks, 1), most)


def named(name: str) -> Callable[[int], str]:
    return lambda _: name


def probes(session: Session, rng: Rng, count: int = 1) -> Array:
    return random_probes(session.driver.network, count, rng)


def brief(session: Session) -> int:
    """Roughly the clocks of a random probe under a limit of 2."""
    result = session.driver.golden(probes(session, np.random.default_rng(0), 4), Schedule(limit=2))
    return int(session.driver.usual_clocks(result).max())


def recall_random(session: Session, rng: Rng, name: str, count: int = 1) -> None:
    session.recall(probes(session, rng, count), named(name))


def mixed(session: Session, rng: Rng, effort: int) -> None:
    """Random probes in both update orders, free and with units held."""
    count = max(1, effort // (12 * brief(session)))
    for update in "async", "sync":
        session.configure(Schedule(update=update, limit=int(rng.integers(2, 9))))
        for held in None, rng.random((count, session.plan.units)) < rng.random((count, 1)):
            session.recall(probes(session, rng, count), named("a random probe"), held)


def read_some(session: Session, rng: Rng, effort: int) -> None:
    session.read_back(rng.permutation(len(session.addresses))[: max(32, effort // 40)])


def matrix(session: Session) -> MatrixDriver:
    assert isinstance(session.driver, MatrixDriver)
    return session.driver


def random_bias(session: Session, rng: Rng) -> Integers:
    """Most are small, since a large one hides its unit's weights."""
    plan, most = session.plan, largest(session.plan.bias_bits)
    shifts = rng.integers(min(2 * plan.bias_bits, 63), size=plan.units)
    return rng.integers(-most, most + 1, size=plan.units) >> shifts


def saturated(session: Session, weights: Integers, bias: Integers) -> Driver:
    """What the core holds once these have been written."""
    bound, most = largest(session.plan.bits), largest(session.plan.bias_bits)
    return matrix(session).reweighted(weights.clip(-bound, bound), bias.clip(-most, most))
