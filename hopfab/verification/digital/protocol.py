"""Scenes for the ports: framing, registers, refusals, crowds and resets."""

import numpy as np

from hopfab.golden.fixed import Integers
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import WORD, Response
from hopfab.hdl.plan import Region
from hopfab.hdl.registers import ID, LIMIT, MAGIC, RECALLS, REGISTERS, UNSETTLED, Access
from hopfab.verification.digital import moves
from hopfab.verification.digital.moves import Rng
from hopfab.verification.digital.session import Session

_READ_ONLY = [register for register in REGISTERS if register.access is Access.STATUS]
_ACCESS_CLOCKS = 12  # from the offer of a transfer on the bus until after its answer


def transfers(session: Session, rng: Rng, effort: int) -> None:
    """Each kind of transfer, by itself."""
    moves.read_some(session, rng, effort)
    for _ in range(moves.rounds(effort, 20_000, 32)):
        _any_pace(session, rng)
        _framing(session, rng)
        if LIMIT in session.plan.registers:
            _settings(session, rng)
    if RECALLS in session.plan.registers:
        for length in np.resize(np.arange(WORD, -1, -1), moves.rounds(effort, 2_000, 4 * WORD)):
            _carry(session, rng, int(length))
    _refusals(session, rng, effort)


def disturbances(session: Session, rng: Rng, effort: int) -> None:
    """Transfers that meet each other, or a reset."""
    recall, rebuild = 2 * moves.brief(session), session.plan.rebuild_clocks
    for _ in range(moves.rounds(effort, 8 * recall, 128)):
        _any_pace(session, rng)
        _crowd(session, rng)
        _reset_in_recall(session, rng, int(rng.integers(recall // 2)))
    for _ in range(moves.rounds(effort, 8 * (recall + rebuild), 128)):
        _any_pace(session, rng)
        _reset_in_access(session, rng)


def _any_pace(session: Session, rng: Rng) -> None:
    """Half of the rates are 0, since only then do transfers follow as closely as they can."""
    session.pace(*rng.integers(-12, 12, size=2).clip(0).tolist())


def _framing(session: Session, rng: Rng) -> None:
    """``tlast`` too early, and not at all."""
    plan = session.plan
    probes = moves.probes(session, rng, 2)
    session.configure(Schedule(limit=2))
    packet = session.driver.packets(probes, probes > 0)[0]
    for beats in {1, plan.probe_beats, _some_beats(rng, len(packet))} - {len(packet)}:
        hold, learn = beats >= plan.probe_beats, bool(rng.integers(2))
        session.cut_short(packet[:beats], hold=hold, learn=learn)
    session.recall(probes, moves.named("a probe without tlast"), last=False)
    session.read([ID.offset], MAGIC)


def _some_beats(rng: Rng, beats: int) -> int:
    """Fewer than these, unless there is only one."""
    return int(rng.integers(1, max(beats, 2)))


def _settings(session: Session, rng: Rng) -> None:
    """Every bit of every register, both ways."""
    writable = [register for register in session.plan.registers if register not in _READ_ONLY]
    words = rng.integers(2**WORD, size=len(writable))
    for inverse in 0, 2**WORD - 1:
        for register, word in zip(writable, words ^ inverse, strict=True):
            session.set(register, int(word))
        session.check_registers()
    session.set(LIMIT, 0)
    moves.recall_random(session, rng, "a probe after the registers were set")
    session.check_registers()


def _carry(session: Session, rng: Rng, length: int) -> None:
    """Takes the counters over a run of ``length`` ones."""
    session.configure(Schedule(limit=1))
    for counter in RECALLS, UNSETTLED:
        above = int(rng.integers(2**WORD)) << length + 1
        session.set(counter, (above | 2**length - 1) % 2**WORD)
    moves.recall_random(session, rng, "a probe for the counters")
    session.check_registers()


def _refusals(session: Session, rng: Rng, effort: int) -> None:
    """Transfers that must be answered with SLVERR, and change nothing."""
    mapped = np.append(session.addresses, [register.offset for register in session.plan.registers])
    holes = _holes(session, mapped, rng.choice(mapped, 1 + effort // 9_000))
    refused = np.append(holes, [register.offset for register in _READ_ONLY])
    session.write(refused, rng.integers(2**WORD, size=len(refused)), Response.SLVERR)
    session.script.overlap()
    session.read(holes, 0, Response.SLVERR)
    session.script.overlap()

    strobes = np.arange(0b1111)
    words = rng.integers(2 ** (WORD - 4), size=len(strobes)) << 4 | strobes
    session.write(rng.choice(mapped, len(words)), words, Response.SLVERR, whole=False)
    moves.read_some(session, rng, effort)
    moves.recall_random(session, rng, "a probe after refused writes")


def _holes(session: Session, mapped: Integers, samples: Integers) -> Integers:
    """Addresses with no meaning: one bit from a region's first or a sample, or just past an end."""
    plan, addresses = session.plan, session.addresses
    origins = np.append([plan.base(region) for region in Region], samples)
    near = np.bitwise_xor.outer(origins, 4 << np.arange(plan.address.size))
    past = [plan.registers[-1].offset + 4]
    if plan.loadable:
        past += [addresses[plan.entries - 1] + 4, *(addresses[-1] + [4, plan.row_stride])]
    return np.setdiff1d(np.append(near, past) % 2**plan.address_width, mapped)


def _crowd(session: Session, rng: Rng) -> None:
    """Probes, reads and writes at once. None changes what another gives, so any order is right."""
    session.configure(Schedule(limit=2))
    session.script.fence()
    for turn in rng.permutation(8) % 4:
        session.script.overlap()
        if turn == 0:
            moves.recall_random(session, rng, "a probe among other transfers")
        elif turn == 1 and session.plan.loadable:
            session.read_back(rng.integers(len(session.addresses), size=1))
        elif turn < 3 or LIMIT not in session.plan.registers:
            session.read(
                [rng.choice([register.offset for register in session.plan.registers])], None
            )
        else:
            session.set(LIMIT, 2)
    session.check_registers()


def _reset_in_recall(session: Session, rng: Rng, clocks: int) -> None:
    """A reset in the middle of a probe's beats, and one ``clocks`` after its last."""
    probe, mask = moves.probes(session, rng, 2)
    packet = session.driver.packets(probe[None], mask[None] > 0)
    with session.interrupted(int(rng.integers(4))) as script:
        part = packet[:, : _some_beats(rng, packet.size)]
        script.send(part, hold=True, last=False, answered=False)
    _after_reset(session, rng)
    with session.interrupted(clocks) as script:
        script.send(packet, hold=True, answered=False)
    _after_reset(session, rng)


def _reset_in_access(session: Session, rng: Rng) -> None:
    """A reset during a read, a write and what follows a write."""
    if not session.plan.loadable:
        with session.interrupted(int(rng.integers(_ACCESS_CLOCKS))) as script:
            script.read([ID.offset])
        _after_reset(session, rng)
        return
    word = rng.integers(len(session.addresses), size=1)
    address, value = session.addresses[word], session.driver.image()[word]
    with session.interrupted(int(rng.integers(_ACCESS_CLOCKS))) as script:
        script.read(address)
    with session.interrupted(int(rng.integers(_ACCESS_CLOCKS))) as script:
        script.write(address, ~value)
    session.read(address, None)  # that write may have been made, or not
    session.write(address, value)
    session.script.fence(int(rng.integers(4 * session.plan.units)))
    session.reset()
    session.read_back(word)
    _after_reset(session, rng)


def _after_reset(session: Session, rng: Rng) -> None:
    """The registers must be as new, and the network as it was."""
    session.check_registers()
    session.configure(Schedule(limit=2))
    moves.recall_random(session, rng, "a probe after a reset")
