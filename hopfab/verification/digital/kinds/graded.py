"""Scenes for a graded core's arithmetic, and how far that lies from the real equations."""

import numpy as np

from hopfab.golden.errors import listing
from hopfab.golden.fixed import Reals, largest
from hopfab.golden.graded.sizing import deviation
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import random_states
from hopfab.golden.schedule import Schedule
from hopfab.hdl.graded.driver import GradedDriver
from hopfab.verification.digital import moves
from hopfab.verification.digital.moves import PACES, Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session
from hopfab.verification.probes import draw

_MOST_CHANGED = 32  # rows or columns of a network that is loaded
_MOST_COMPARED = 128  # probes, besides the patterns


def load_extremes(session: Session, rng: Rng, effort: int) -> tuple[Reals, int]:
    """Gives the last units the largest weights, by way of values that must be saturated.

    Returns the signs of the outputs that make their sums largest, and the first of those units.
    """
    plan, driver = session.plan, moves.matrix(session)
    rows = np.arange(plan.units)[-min(max(2, effort // 10 // plan.units), _MOST_CHANGED) :]
    weights, bias = driver.weights.copy(), driver.bias.copy()
    signs = random_states(rng, 1, plan.units)[0].astype(np.float64)
    weights[rows] = np.outer((-1) ** rows, signs) * rng.integers(largest(plan.bits), 2**31)
    bias[rows] = (-1) ** (rows // 2) * rng.integers(largest(plan.bias_bits), 2**31, size=len(rows))
    session.load(moves.saturated(session, weights, bias), driver.image(weights, bias))
    moves.read_some(session, rng, effort)
    session.configure(Schedule(limit=1))
    return signs, int(rows[0])


def full_scale(session: Session, rng: Rng, effort: int) -> None:
    """The largest sums that can be loaded."""
    signs, first = load_extremes(session, rng, effort)
    # With every other unit held, the sums stay at their largest for the whole run.
    held = np.tile(np.arange(session.plan.units) < first, (2, 1))
    session.recall(np.array([signs, -signs]), moves.named("a probe for the largest fields"), held)
    session.exercised["extreme fields"] += 2


def scrambled(session: Session, rng: Rng, effort: int) -> None:
    """Random weights, loaded while a recall is under way."""
    plan = session.plan
    rounds = moves.rounds(effort, 10 * plan.units * _MOST_CHANGED + 8 * moves.brief(session), 16)
    for round_ in range(rounds):
        weights, bound = moves.matrix(session).weights.copy(), largest(plan.bits) >> round_ % 4
        columns = rng.permutation(plan.units)[:_MOST_CHANGED]
        weights[:, columns] = rng.integers(-bound, bound + 1, size=(plan.units, len(columns)))
        session.configure(Schedule(limit=1))
        moves.recall_random(session, rng, "a probe before a load")
        session.load(moves.matrix(session).reweighted(weights, moves.random_bias(session, rng)))
        moves.read_some(session, rng, effort // rounds)
        moves.mixed(session, rng, effort // rounds)
        session.pace(*PACES[round_ % len(PACES)])


def against_real(driver: GradedDriver, rng: Rng) -> tuple[float, list[str]]:
    """The most that an output rests away from the real equations', and any patterns lost so.

    That is on the patterns and noisy copies of them, or on random probes if there are none.
    """
    network = driver.network
    drawn = draw(network, 2 * len(network.patterns) + _MOST_COMPARED, rng, random_share=0)
    rows = np.flatnonzero(drawn.sources >= 0 if len(network.patterns) else drawn.kinds == "random")
    result = driver.golden(drawn.values[rows])
    settled = result.codes == Status.SETTLED

    stored = zip(network.names, settled, result.matches, strict=False)
    lost = [
        name for name, rests, match in stored if not (rests and match) and name not in network.lost
    ]
    problem = (
        f"Fixed point loses patterns that the network holds: {listing(lost)}; lower --accuracy"
    )
    return deviation(network, result.states[settled]), [problem] * bool(lost)


REPERTOIRE = Repertoire(
    situations=("extreme fields", "the limit", "stalls"),
    scenes=(full_scale, scrambled),
    inexactness=against_real,
)
