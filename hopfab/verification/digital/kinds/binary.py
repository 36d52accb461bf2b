"""Scenes for a binary core's arithmetic, on networks that are loaded over the bus or learned."""

from collections import Counter

import numpy as np

from hopfab.golden.binary import learn
from hopfab.golden.fixed import largest
from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States, corrupt, random_states
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import WORD
from hopfab.hdl.binary.driver import BinaryDriver
from hopfab.verification.corners import extreme, tie
from hopfab.verification.digital import moves
from hopfab.verification.digital.moves import PACES, Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session

_MOST_COLUMNS = 32  # of a network that is loaded; the others keep their weights
_LONGEST_RUN = 2**34  # in clocks times weights, which takes Verilator some seconds
_WORD_CLOCKS = 10  # to write, read or learn one word


def aim(session: Session, seen: Counter[str], rng: Rng) -> None:
    if not (seen["ties"] and seen["extreme fields"]):
        corners(session, rng)
    if not seen["cycles"]:
        session.configure(Schedule(update="sync", limit=16))
        moves.recall_random(session, rng, "a probe for a cycle", 4)


def corners(session: Session, rng: Rng) -> None:
    """One synchronous step, in which every unit is judged on the probe's own fields."""
    network = session.driver.network
    assert isinstance(network, BinaryNetwork)
    widest = int(np.argmax(network.reach))
    ties = [tie(network, unit, rng) for unit in rng.permutation(network.units)[:4]]
    session.configure(Schedule(update="sync", limit=1))
    probes = np.array([extreme(network, widest, 1), extreme(network, widest, -1), *ties])
    session.recall(probes, moves.named("a corner case"))


def full_scale(session: Session, rng: Rng, effort: int) -> None:
    """Values that must be saturated, and the largest fields that can be loaded."""
    plan = _driver(session).plan
    for _ in range(moves.rounds(effort, 20_000, 16)):
        _saturation(session, rng)

    rows = np.arange(plan.units)[: max(2, effort // 5 // plan.units)]
    weights, bias = _driver(session).weights.astype(np.int64), _driver(session).bias.copy()
    signs = random_states(rng, 1, plan.units)[0]
    top = largest(plan.slot)
    weights[rows] = np.where(np.outer((-1) ** rows, signs) > 0, top, -top - 1)
    bias[rows] = (-1) ** (rows // 2) * rng.integers(largest(plan.bias_bits), 2**31, size=len(rows))
    session.load(moves.saturated(session, weights, bias), _driver(session).image(weights, bias))
    moves.read_some(session, rng, effort)
    for update in "sync", "async":
        session.configure(Schedule(update=update, limit=2))
        session.recall(np.array([signs, -signs]), moves.named("a probe for the largest fields"))


def long_runs(session: Session, rng: Rng, effort: int) -> None:
    """Units that never rest, so that the counts of steps and flips grow large."""
    plan, driver = _driver(session).plan, _driver(session)
    affordable = effort // (_WORD_CLOCKS * plan.units)
    restless = min(plan.units, max(_MOST_COLUMNS, affordable))
    weights, bias = driver.weights.copy(), driver.bias.copy()
    weights[:restless], bias[:restless] = 0, 0
    np.fill_diagonal(weights[:restless], -1)
    weights[:2, :2] = [[0, 1], [-1, 0]]  # a cycle of two when swept, and of four when synchronous
    session.load(driver.reweighted(weights, bias))

    probes = random_states(rng, 1, plan.units)
    held = np.arange(plan.units)[None] >= restless
    session.recall(probes, moves.named("a probe for a cycle"), held)

    # These clocks cost no transfers, so a large check can afford enough for the counts' top bits.
    clocks = max(effort, min(effort * (effort // 16_000), _LONGEST_RUN // plan.units**2))
    longest = max(5, moves.rounds(clocks, (restless + 8) * plan.tick, MAX_STEPS))
    for halvings in range(max(1, longest.bit_length() - 6)):
        session.configure(Schedule(update="sync", limit=longest >> halvings))
        session.recall(probes, moves.named("a probe for a long run"), held)
        session.check_registers()


def scrambled(session: Session, rng: Rng, effort: int) -> None:
    """Random weights, asymmetric and with any diagonal, loaded while a recall is under way."""
    plan = _driver(session).plan
    rounds = moves.rounds(effort, 200 * plan.units * plan.column_words, 64)
    for round_ in range(rounds):
        weights, bound = (
            _driver(session).weights.copy(),
            largest(plan.bits) if round_ % 4 < 3 else 1,
        )
        columns = rng.permutation(plan.units)[:_MOST_COLUMNS]
        weights[:, columns] = rng.integers(-bound, bound + 1, size=(plan.units, len(columns)))
        bias = moves.random_bias(session, rng)

        session.configure(Schedule(limit=3))
        moves.recall_random(session, rng, "a probe before a load")
        session.load(_driver(session).reweighted(weights, bias))
        if round_ % 2:
            session.reset()
        moves.read_some(session, rng, effort // rounds)
        corners(session, rng)
        moves.mixed(session, rng, effort // rounds)
        session.pace(*PACES[round_ % len(PACES)])


def learning(session: Session, rng: Rng, effort: int) -> None:
    """Patterns to learn, and if there is time to load the network again, a reset among them."""
    plan = _driver(session).plan
    clocks = _WORD_CLOCKS * plan.units * plan.column_words
    for _ in range(min(effort // (8 * clocks), 8)):
        _reset_in_learning(session, rng, int(rng.integers(clocks)))
    # Patterns that are much alike drive weights into saturation.
    alike = np.repeat(random_states(rng, 1, plan.units), moves.rounds(effort, clocks, 24), axis=0)
    _learn(session, corrupt(rng, alike, plan.units // 8))
    moves.read_some(session, rng, effort)
    moves.mixed(session, rng, effort // 4)


def _reset_in_learning(session: Session, rng: Rng, clocks: int) -> None:
    """It leaves a pattern partly learned, and the next must be learned whole."""
    image, patterns = session.driver.image(), random_states(rng, 2, session.plan.units)
    with session.interrupted(clocks) as script:
        script.send(session.driver.packets(patterns[:1]), learn=True, answered=False)
    session.read(session.addresses, None)
    session.write(session.addresses, image)
    _learn(session, patterns[1:])
    session.read_back(np.arange(len(image)))


def _saturation(session: Session, rng: Rng) -> None:
    """Biases at their bounds or out of them by one bit alone, and a column of any weights."""
    plan = _driver(session).plan
    most, top = largest(plan.bias_bits), largest(plan.slot)
    within = rng.integers(-most, most + 1, size=WORD).astype(np.int32)
    edges = np.outer([-1, 1], [most - 1, most, most + 1]).ravel()
    values = np.append(within ^ np.int32(1) << np.arange(WORD, dtype=np.int32), edges)
    spare_bits = WORD * plan.column_words - plan.slot * plan.units  # at the end of a column
    for some in np.array_split(values, -(-len(values) // plan.units)):
        units, column = rng.permutation(plan.units)[: len(some)], int(rng.integers(plan.units))
        weights, bias = _driver(session).weights.astype(np.int64), _driver(session).bias.copy()
        weights[:, column] = rng.integers(-top - 1, top + 1, size=plan.units)
        bias[units] = some
        written = _driver(session).image(weights, bias)
        words = plan.entries + column * plan.column_words + np.arange(plan.column_words)
        written[words[-1]] |= int(rng.integers(2**spare_bits)) << WORD - spare_bits
        session.load(moves.saturated(session, weights, bias), written)
        session.read_back(np.append(units, words))


def _learn(session: Session, patterns: States) -> None:
    driver = _driver(session)
    session.script.send(driver.packets(patterns), learn=True, answered=False)
    learned = learn(driver.network, patterns)
    session.driver = driver.reweighted(learned.weights, learned.bias)
    session.clocks += len(patterns) * _WORD_CLOCKS * driver.plan.units * driver.plan.column_words
    session.exercised["patterns learned"] += len(patterns)


def _driver(session: Session) -> BinaryDriver:
    assert isinstance(session.driver, BinaryDriver)
    return session.driver


REPERTOIRE = Repertoire(
    situations=("ties", "extreme fields", "cycles", "the limit", "stalls"),
    scenes=(full_scale, long_runs, scrambled),
    learning=learning,
    aim=aim,
)
