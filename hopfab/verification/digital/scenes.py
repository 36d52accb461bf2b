"""What a core is put through."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from hopfab.golden.binary import Schedule
from hopfab.golden.fixed import largest
from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import corrupt, random_states
from hopfab.hdl import registers
from hopfab.hdl.axi import WORD, Response
from hopfab.hdl.binary import driver
from hopfab.hdl.binary.image import Image, Region, column_stride
from hopfab.hdl.binary.plan import Plan
from hopfab.verification.digital.session import Session
from hopfab.verification.probes import ProbeSet, extreme, tie

Rng = np.random.Generator

# How often the driver holds back, and how often it stalls a result, in sixteenths.
_PACES = (0, 0), (6, 6), (0, 12), (12, 0)
# The shorter limit keeps a network that never settles from taking all the time.
_WAYS = Schedule(), *[Schedule(limit=32)] * 4, *[Schedule(update="sync", limit=32)] * 3
_MOST_COLUMNS = 32  # of a network that is loaded; the others keep their weights


def on_power_up(plan: Plan, drawn: ProbeSet, shard: int, rng: Rng) -> Iterator[Session]:
    """The drawn probes, on the network that the core holds of itself.

    The patterns, and half of the others, are swept freely. The rest run synchronously, or with
    units held.
    """
    for start in range(0, len(drawn), shard):
        session = Session(plan, drawn.network)
        rows = np.arange(start, min(start + shard, len(drawn)))
        ways = np.where(drawn.kinds[rows] == "stored", 0, rows % len(_WAYS))
        for way, schedule in enumerate(_WAYS):
            some = rows[ways == way]
            if not len(some):
                continue
            session.pace(*_PACES[way % len(_PACES)])
            session.configure(schedule)
            held = rng.random((len(some), plan.units)) < 0.3 if way in (4, 5) else None
            session.recall(drawn.values[some], _describer(drawn, some), held)
        session.check_registers()
        yield session


def aimed(plan: Plan, network: BinaryNetwork, seen: Counter[str], rng: Rng) -> Session:
    """Probes for each situation that has not been ``seen``, still on the power-up network."""
    session = Session(plan, network)
    session.pace(6, 6)
    if not (seen["ties"] and seen["extreme fields"]):
        _corners(session, rng)
    if not seen["the limit"]:
        session.configure(Schedule(limit=1))
        session.recall(random_states(rng, 2, plan.units), _named("a probe for the limit"))
    if not seen["cycles"]:
        session.configure(Schedule(update="sync", limit=16))
        session.recall(random_states(rng, 4, plan.units), _named("a probe for a cycle"))
    return session


def reloaded(plan: Plan, network: BinaryNetwork, rng: Rng, *, effort: int) -> list[Session]:
    """What the power-up network cannot show. Each scene aims to take about ``effort`` clocks."""
    scenes = [_protocol, _full_scale, _long_run, _scrambled, *[_learning] * plan.learn]
    sessions = [Session(plan, network) for _ in scenes]
    for scene, session in zip(scenes, sessions, strict=True):
        session.pace(2, 4)
        scene(session, rng, effort)
        session.check_registers()
    return sessions


def _protocol(session: Session, rng: Rng, effort: int) -> None:
    """Framing, resets, registers and refusals."""
    plan = session.plan
    _read_some(session, rng, effort)
    for _ in range(1 + effort // 50_000):
        session.pace(*rng.integers(12, size=2).tolist())
        probes = random_states(rng, 2, plan.units)
        session.configure(Schedule(limit=2))
        packet = driver.packets(probes, probes > 0)[0]
        for beats in {1, plan.beats, int(rng.integers(1, 2 * plan.beats))}:
            hold = beats >= plan.beats
            session.cut_short(packet[:beats], hold=hold, learn=bool(rng.integers(2)))
        session.recall(probes, _named("a probe without tlast"), last=False)
        session.read([registers.ID.offset], registers.MAGIC)

        for register in registers.REGISTERS:
            if register.access is not registers.Access.STATUS:
                # A run of ones from bit 0 up takes a counter through its carries.
                session.set(register, int(rng.integers(2**WORD) | 2 ** rng.integers(WORD + 1) - 1))
        session.check_registers()
        session.set(registers.LIMIT, int(rng.integers(3)))
        session.recall(probes[:1], _named("a probe after the registers were set"))
        session.check_registers()
        session.interrupt(probes[0], clocks=int(rng.integers(2 * plan.units + 16)))
        session.check_registers()

    image = Image.of(plan, session.network.weights, session.network.bias)
    mapped = np.append(image.addresses, [register.offset for register in registers.REGISTERS])
    samples = [
        0,
        Region.BIAS.base(plan),
        Region.WEIGHTS.base(plan),
        *rng.choice(mapped, 1 + effort // 9_000),
    ]
    edges = image.addresses[[plan.units - 1, -1]] + 4, image.addresses[-1:] + column_stride(plan)
    near = np.concatenate(
        [np.ravel(np.bitwise_xor.outer(samples, 4 << np.arange(plan.address.size))), *edges]
    )
    holes = np.setdiff1d(near % 2**plan.address_width, mapped)
    fixed = [r.offset for r in registers.REGISTERS if r.access is registers.Access.STATUS]
    refused = np.append(holes, fixed)
    session.write(refused, rng.integers(2**WORD, size=len(refused)), Response.SLVERR)
    session.script.overlap()
    session.read(holes, 0, Response.SLVERR)
    session.script.overlap()
    targets = rng.choice(mapped, 15)
    session.write(
        targets, rng.integers(2**28, size=15) << 4 | np.arange(15), Response.SLVERR, whole=False
    )
    _read_some(session, rng, effort)
    session.recall(random_states(rng, 1, plan.units), _named("a probe after refused writes"))


def _full_scale(session: Session, rng: Rng, effort: int) -> None:
    """The largest fields that can be loaded, by way of values that must be saturated."""
    plan, network = session.plan, session.network
    rows = np.arange(plan.units)[: max(2, effort // 5 // plan.units)]
    weights, bias = network.weights.astype(np.int64), network.bias.copy()
    signs = random_states(rng, 1, plan.units)[0].astype(np.int64)
    weights[rows] = np.outer((-1) ** rows, signs) * 2**plan.slot
    bias[rows] = (-1) ** (rows // 2) * rng.integers(largest(plan.bias_bits), 2**31, size=len(rows))
    written = Image.of(plan, weights.clip(-(2 ** (plan.slot - 1)), largest(plan.slot)), bias)
    bounds = largest(plan.bits), largest(plan.bias_bits)
    saturated = weights.clip(-bounds[0], bounds[0]), bias.clip(-bounds[1], bounds[1])
    session.load(network.reweighted(*saturated), written)
    _read_some(session, rng, effort)
    for update in "sync", "async":
        session.configure(Schedule(update=update, limit=2))
        session.recall(np.array([signs, -signs], np.int8), _named("a probe for the largest fields"))


def _long_run(session: Session, rng: Rng, effort: int) -> None:
    """Units that never rest, so that the counts of steps and flips grow large."""
    plan, network = session.plan, session.network
    restless = min(plan.units, _MOST_COLUMNS)
    weights, bias = network.weights.copy(), network.bias.copy()
    weights[:restless], bias[:restless] = 0, 0
    np.fill_diagonal(weights[:restless], -1)
    weights[:2, :2] = [[0, 1], [-1, 0]]  # a cycle of two when swept, and of four when synchronous
    session.load(network.reweighted(weights, bias))

    probes = random_states(rng, 1, plan.units)
    held = np.arange(plan.units)[None] >= restless
    session.recall(probes, _named("a probe for a cycle"), held)
    step = (restless + 8) * (1 if plan.tables else plan.passes)
    session.configure(Schedule(update="sync", limit=int(np.clip(effort // step, 5, MAX_STEPS))))
    session.recall(probes, _named("a probe for a long run"), held)


def _scrambled(session: Session, rng: Rng, effort: int) -> None:
    """Random weights, asymmetric and with any diagonal, loaded while a recall is under way."""
    plan = session.plan
    rounds = int(np.clip(effort // (200 * plan.units * plan.column_words), 1, 64))
    for round_ in range(rounds):
        weights, bound = session.network.weights.copy(), largest(plan.bits) if round_ % 4 < 3 else 1
        columns = rng.permutation(plan.units)[:_MOST_COLUMNS]
        weights[:, columns] = rng.integers(-bound, bound + 1, size=(plan.units, len(columns)))
        # Most biases are small, since a large one hides its unit's weights.
        most = largest(plan.bias_bits)
        bias = rng.integers(-most, most + 1, size=plan.units) >> rng.integers(
            0, 2 * plan.bias_bits, size=plan.units
        )
        session.configure(Schedule(limit=3))
        session.recall(random_states(rng, 1, plan.units), _named("a probe before a load"))
        session.load(session.network.reweighted(weights, bias.clip(-most, most)))
        if round_ % 2:
            session.reset()
        _read_some(session, rng, effort // rounds)
        _corners(session, rng)
        _mixed(session, rng, effort // rounds)
        session.pace(*_PACES[round_ % len(_PACES)])


def _learning(session: Session, rng: Rng, effort: int) -> None:
    plan = session.plan
    count = int(np.clip(effort // (10 * plan.units * plan.column_words), 1, 24))
    # Patterns that are much alike drive weights into saturation.
    alike = np.repeat(random_states(rng, 1, plan.units), count, axis=0)
    session.learn(corrupt(rng, alike, plan.units // 8))
    _read_some(session, rng, effort)
    _mixed(session, rng, effort // 4)


def _corners(session: Session, rng: Rng) -> None:
    """One synchronous step, in which every unit is judged on the probe's own fields."""
    network = session.network
    widest = int(np.argmax(network.reach))
    ties = [tie(network, unit, rng) for unit in rng.permutation(network.units)[:4]]
    session.configure(Schedule(update="sync", limit=1))
    probes = np.array([extreme(network, widest, 1), extreme(network, widest, -1), *ties])
    session.recall(probes, _named("a corner case"))


def _mixed(session: Session, rng: Rng, effort: int) -> None:
    """Random probes in both update orders, free and with units held."""
    plan = session.plan
    count = max(1, effort // (40 * plan.units * (1 if plan.tables else plan.passes)))
    for update in "async", "sync":
        session.configure(Schedule(update=update, limit=int(rng.integers(2, 9))))
        for held in None, rng.random((count, plan.units)) < rng.random((count, 1)):
            session.recall(random_states(rng, count, plan.units), _named("a random probe"), held)


def _read_some(session: Session, rng: Rng, effort: int) -> None:
    words = session.plan.units * (session.plan.column_words + 1)
    session.read_back(rng.permutation(words)[: max(32, effort // 40)])


def _describer(drawn: ProbeSet, rows: np.ndarray) -> Callable[[int], str]:
    return lambda index: drawn.describe(rows[index])


def _named(name: str) -> Callable[[int], str]:
    return lambda _: name
