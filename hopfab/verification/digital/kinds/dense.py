"""Scenes for a dense core's votes, on patterns that are added and removed while it runs."""

import numpy as np

from hopfab.golden.fixed import Integers
from hopfab.golden.patterns import States, corrupt, random_states
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import WORD
from hopfab.hdl.dense.driver import DenseDriver
from hopfab.hdl.registers import DROPPED
from hopfab.verification.digital import moves
from hopfab.verification.digital.moves import PACES, Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session

# How much farther than the nearest each pattern is. The first three often tie, or the first two
# and the next four, so that the smallest votes decide.
_BALLOTS = (0, 0, 0, 2), (0, 0, 0, 1, 2, 2, 2, 2), (0, 0, 0, 3), (0, 0, 1, 1, 1, 1), (0, 0, 0, 1)
_MOST_CHANGED = 24  # slots in a round
_WORD_CLOCKS = 10  # to write one word
_LOOK_CLOCKS = 5  # to see whether a slot is free


def turnover(session: Session, rng: Rng, effort: int) -> None:
    """Patterns come and go. Each must be recalled when it has come, and not when it has gone."""
    plan = session.plan
    for round_ in range(1 + moves.rounds(effort, 24 * moves.brief(session), 64)):
        moves.recall_random(session, rng, "a probe before a change")
        gone = _remove(session, rng, int(rng.integers(1, 5)))
        session.recall(gone, moves.named("a pattern that was removed"))
        new = random_states(rng, min(_free(session), 3), plan.units)
        _add(session, new)
        if round_ % 2:
            session.reset()
        session.recall(corrupt(rng, new, plan.units // 8), moves.named("a pattern that was added"))
        session.pace(*PACES[round_ % len(PACES)])
    moves.read_some(session, rng, effort)
    moves.mixed(session, rng, effort // 4)


def close_votes(session: Session, rng: Rng, effort: int) -> None:
    """Patterns so alike that many vote, in slots far apart, on probes among them."""
    plan = session.plan
    for _ in range(1 + moves.rounds(effort, 32 * moves.brief(session), 128)):
        centre = random_states(rng, 1, plan.units)
        varied = rng.permutation(plan.units)[: rng.integers(6, 12)]
        _remove(session, rng, _MOST_CHANGED)
        count = min(_free(session), _MOST_CHANGED)
        states = np.repeat(centre, count + 8, axis=0)
        states[:, varied] = random_states(rng, len(states), len(varied))
        _add(session, states[:count])
        probes = corrupt(rng, states[count:], 1)
        for limit, held in (1, None), (8, rng.random(probes.shape) < 0.1):
            session.configure(Schedule(limit=limit))
            session.recall(probes, moves.named("a probe among close patterns"), held)
        session.check_registers()
        session.exercised["close votes"] += 2 * len(probes)


def casting_votes(session: Session, rng: Rng, effort: int) -> None:
    """Ballots that turn on each size of vote, with the voters in any slots."""
    plan = _driver(session).plan
    session.configure(Schedule(limit=1))
    _remove(session, rng, _MOST_CHANGED)
    contested = min(plan.units, max(plan.units // 2, 16))
    turns = len(_BALLOTS) * (2 + moves.rounds(effort, 40 * moves.brief(session), 64))
    for turn in range(turns):
        behind = np.array(_BALLOTS[turn % len(_BALLOTS)][: plan.slots])
        slots = np.sort(rng.choice(plan.slots, len(behind), replace=False))
        # By turns the weakest voter is the last, the first, or anywhere.
        slots = (slots, slots[::-1], rng.permutation(slots))[turn // len(_BALLOTS) % 3]
        probe = random_states(rng, 1, plan.units)
        voters, units = (
            np.repeat(probe, len(behind), axis=0),
            rng.permutation(plan.units)[:contested],
        )
        voters[:, units] = corrupt(rng, voters[:, units], contested // 2 - 1 + behind)

        vacated = _vacated(_driver(session), slots)
        _change(session, vacated.adding(voters, slots))
        session.recall(probe, moves.named("a probe for a casting vote"))
        _change(session, _vacated(_driver(session), slots))
        session.exercised["close votes"] += 1


def full_scale(session: Session, rng: Rng, effort: int) -> None:
    """The same pattern in every slot, or as many as there is time for; and then in none."""
    driver, plan = _driver(session), _driver(session).plan
    count = min(plan.slots, max(4 * effort // (_WORD_CLOCKS * (plan.beats + 1)), 32))
    pattern = random_states(rng, 1, plan.units)
    same = driver.removing(*driver.network.names[-count:])
    same = same.adding(np.repeat(pattern, count, axis=0))
    written = same.image()  # with the bits set that the core must ignore
    written[: plan.slots][same.used != driver.used] |= 2**WORD - 2
    written[-1] |= 2**WORD - 2 ** (plan.units - WORD * (plan.beats - 1))
    session.load(same, written)
    session.read_back(np.array([plan.slots - 1, len(written) - 1]))
    probes = np.vstack([corrupt(rng, pattern, 1), -pattern])
    session.recall(probes, moves.named("a probe for the largest fields"))
    session.exercised["extreme fields"] += len(probes) * (count == plan.slots)

    _remove(session, rng, 4 * count)
    session.recall(probes, moves.named("a probe after most or all were removed"))


def learning(session: Session, rng: Rng, effort: int) -> None:
    """Patterns on the stream fill the gaps, and those too many are dropped and counted."""
    plan = _driver(session).plan
    _fill(session)
    for _ in range(moves.rounds(effort, 8 * _LOOK_CLOCKS * plan.slots, 8)):
        _remove(session, rng, 3)
        patterns = random_states(rng, _free(session) + int(rng.integers(1, 3)), plan.units)
        driver, dropped = _driver(session), len(patterns) - _free(session)
        session.script.send(driver.packets(patterns), learn=True, answered=False)
        session.driver = driver.adding(patterns[: _free(session)])
        session.clocks += len(patterns) * _LOOK_CLOCKS * plan.slots
        session.count(DROPPED, dropped)
        session.exercised["patterns learned"] += len(patterns) - dropped
        session.exercised["patterns dropped"] += dropped
        session.recall(corrupt(rng, patterns[-4:], 1), moves.named("a pattern sent to be learned"))
        session.check_registers()
        moves.read_some(session, rng, effort)


def _fill(session: Session) -> None:
    """Puts every free slot to use. What is in them stays, so that each takes one write."""
    driver = _driver(session)
    if not driver.used.all():
        _add(session, driver.states(driver.words[~driver.used]))


def _add(session: Session, patterns: States) -> None:
    _change(session, _driver(session).adding(patterns))
    session.exercised["patterns added"] += len(patterns)


def _remove(session: Session, rng: Rng, most: int) -> States:
    """Frees up to ``most`` slots, and gives their patterns."""
    driver = _driver(session)
    gone = driver.network.only(rng.permutation(len(driver.network.patterns))[:most])
    _change(session, driver.removing(*gone.names))
    session.exercised["patterns removed"] += len(gone.patterns)
    return gone.patterns


def _vacated(driver: DenseDriver, slots: Integers) -> DenseDriver:
    rows = np.flatnonzero(np.isin(np.flatnonzero(driver.used), slots))
    return driver.removing(*driver.network.only(rows).names)


def _change(session: Session, driver: DenseDriver) -> None:
    session.write(*_driver(session).writes_to(driver))
    session.driver = driver


def _free(session: Session) -> int:
    return int(np.sum(~_driver(session).used))


def _driver(session: Session) -> DenseDriver:
    assert isinstance(session.driver, DenseDriver)
    return session.driver


REPERTOIRE = Repertoire(
    situations=("close votes", "extreme fields", "the limit", "stalls"),
    scenes=(turnover, close_votes, casting_votes, full_scale),
    learning=learning,
)
