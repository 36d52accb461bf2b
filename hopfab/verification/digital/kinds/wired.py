"""Scenes for the wired cores.

Their weights cannot be read back, and a threshold unit hides a small error in its sum unless that
is next to zero. So every unit that reads a probe is brought there, by several probes.
"""

from collections import Counter

import numpy as np

from hopfab.golden.fixed import Integers
from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import BinaryNetwork, LayeredNetwork
from hopfab.golden.schedule import Schedule
from hopfab.verification.digital import moves
from hopfab.verification.digital.kinds import binary
from hopfab.verification.digital.moves import PACES, Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session

_EDGES = 8  # probes for each unit
_APPROACHES = 16  # inputs that are changed on the way to one


def _near(rng: Rng, weights: Integers, wanted: Integers, low: int, high: int) -> Integers:
    """For each row of weights, random codes whose sum is as near to ``wanted`` as greed gets it."""
    codes = rng.integers(low, high, weights.shape, endpoint=True)
    rows, divisors = np.arange(len(weights)), np.where(weights, weights, np.inf)
    for _ in range(_APPROACHES):
        short = (wanted - (weights * codes).sum(axis=1))[:, None]
        changes = np.rint(short / divisors).clip(low - codes, high - codes).astype(np.int64)
        best = np.abs(short - weights * changes).argmin(axis=1)
        codes[rows, best] += changes[rows, best]
    return codes


def _edges(rng: Rng, weights: Integers, least: Integers, low: int, high: int) -> Integers:
    """Codes for which each unit's sum is ``least``, one less, its highest and its lowest."""
    edges = [_near(rng, weights, least - turn % 2, low, high) for turn in range(_EDGES)]
    return np.vstack([*edges, np.where(weights < 0, low, high), np.where(weights < 0, high, low)])


def memory_edges(session: Session, seen: Counter[str], rng: Rng) -> None:
    network = session.driver.network
    assert isinstance(network, BinaryNetwork)
    weights = network.weights.astype(np.int64)
    least = (weights.sum(axis=1) - network.bias + 1) // 2
    probes = (2 * _edges(rng, weights, least, 0, 1) - 1).astype(np.int8)
    session.configure(Schedule(limit=1))
    session.recall(probes, moves.named("a probe for a field near zero, or the largest"))
    binary.aim(session, seen + session.exercised, rng)


def layer_edges(session: Session, seen: Counter[str], rng: Rng) -> None:
    network = session.driver.network
    assert isinstance(network, LayeredNetwork)
    scaling, first = network.scaling, network.layers[0]
    weights = np.zeros((len(first), network.inputs), np.int64)
    weights[:, first.reads] = first.weights
    codes = _edges(rng, weights, -first.bias << scaling.shift, scaling.low, scaling.high)
    rows = scaling.decode(codes)
    session.pace(0, 0)
    session.recall(rows, moves.named("a probe for a sum near zero, or the largest"))
    sums = scaling.encode(rows) @ weights.T + (first.bias << scaling.shift)
    session.exercised["ties"] += int(np.sum((sums == 0).any(axis=1)))
    session.exercised["extreme fields"] += 2 * len(first)


def any_limit(session: Session, rng: Rng, effort: int) -> None:
    """Random probes, free and with units held, under limits small and large."""
    moves.mixed(session, rng, effort)
    session.configure(Schedule(limit=min(effort, MAX_STEPS)))
    moves.recall_random(session, rng, "a probe for a long run", 2)


def bursts(session: Session, rng: Rng, effort: int) -> None:
    """Probes without a pause, at each pace, so that the queue both fills and runs dry."""
    count = max(effort // (4 * moves.brief(session)), 32)
    for pace in (*PACES, (0, 15)):
        session.pace(*pace)
        moves.recall_random(session, rng, "a probe in a burst", count)


MEMORY = Repertoire(situations=binary.REPERTOIRE.situations, scenes=(any_limit,), aim=memory_edges)
LAYERS = Repertoire(
    situations=("ties", "extreme fields", "stalls"), scenes=(bursts,), aim=layer_edges
)
