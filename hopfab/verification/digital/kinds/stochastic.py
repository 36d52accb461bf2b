"""Scenes for a stochastic core: its noise, its schedule and its record of the best state."""

import numpy as np

from hopfab.golden.fixed import largest
from hopfab.golden.network.stochastic import FRACTION_BITS, STAGES
from hopfab.golden.patterns import random_states
from hopfab.golden.schedule import SEEDS, Schedule
from hopfab.hdl.axi import WORD
from hopfab.hdl.stochastic.driver import StochasticDriver
from hopfab.verification.digital import moves
from hopfab.verification.digital.kinds import binary
from hopfab.verification.digital.moves import PACES, Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session

_MOST_CHANGED = 16  # units whose weights are loaded


def schedules(session: Session, rng: Rng, effort: int) -> None:
    """A temperature of any size in each stage, some to be saturated, and runs that end there."""
    plan = _driver(session).plan
    most = 2**plan.temperature_bits - 1
    for round_ in range(moves.rounds(effort, STAGES * moves.brief(session), 16)):
        words = rng.integers(2**WORD, size=STAGES) >> rng.integers(WORD, size=STAGES)
        loaded = _driver(session).rescheduled(words.clip(0, most), best=False)
        written = _driver(session).rescheduled(words, best=False).image()
        session.load(loaded, written)
        session.read_back(plan.units + np.arange(STAGES + 1))
        session.pace(*PACES[round_ % len(PACES)])
        for limit in rng.integers(1, STAGES), rng.integers(STAGES, 3 * STAGES):
            _run(session, rng, int(limit), "a probe for the schedule", "runs to the last state")


def records(session: Session, rng: Rng, effort: int) -> None:
    """Short, warm runs on weights of any kind, in which the record changes hands up to the end."""
    plan, driver = _driver(session).plan, _driver(session)
    weights, bound = driver.weights.copy(), largest(plan.bits)
    columns = rng.permutation(plan.units)[:_MOST_CHANGED]
    weights[:, columns] = rng.integers(-bound, bound + 1, size=(plan.units, len(columns)))
    warm = min(bound << FRACTION_BITS, 2**plan.temperature_bits - 1)
    loaded = driver.reweighted(weights, moves.random_bias(session, rng))
    session.load(loaded.rescheduled(np.full(STAGES, warm), best=True))
    for _ in range(max(4, moves.rounds(effort, 4 * moves.brief(session), 64))):
        limit = int(rng.integers(1, 4))
        _run(session, rng, limit, "a probe for the record", "runs to the best state")


def _run(session: Session, rng: Rng, limit: int, name: str, situation: str) -> None:
    """Two probes, one with units held, so that the second needs the core's next seed."""
    units = session.plan.units
    session.configure(Schedule(limit=limit, seed=int(rng.integers(SEEDS))))
    held = rng.random((2, units)) < [[0], [0.3]]
    session.recall(random_states(rng, 2, units), moves.named(name), held)
    session.exercised[situation] += 2


def _driver(session: Session) -> StochasticDriver:
    assert isinstance(session.driver, StochasticDriver)
    return session.driver


REPERTOIRE = Repertoire(
    situations=("runs to the last state", "runs to the best state", "stalls"),
    scenes=(binary.full_scale, schedules, records),
)
