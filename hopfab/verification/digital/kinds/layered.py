"""Scenes for a layered network on the graded array, and how far that lies from real arithmetic."""

from collections import Counter

import numpy as np

from hopfab.golden.network import LayeredNetwork
from hopfab.golden.schedule import Schedule
from hopfab.hdl.graded.layered import LayeredDriver
from hopfab.verification.corners import extreme_rows
from hopfab.verification.digital import moves
from hopfab.verification.digital.kinds import graded
from hopfab.verification.digital.moves import Rng
from hopfab.verification.digital.repertoire import Repertoire
from hopfab.verification.digital.session import Session
from hopfab.verification.probes import random_probes

_RANDOM_ROWS = 128  # compared with real arithmetic, if there are no test rows


def full_scale(session: Session, rng: Rng, effort: int) -> None:
    """The largest weights that can be loaded, under the highest and lowest codes."""
    network = _network(session)
    signs, _ = graded.load_extremes(session, rng, effort)
    rows = extreme_rows(network, np.array([signs, -signs])[:, : network.inputs])
    session.recall(rows, moves.named("a probe for the largest fields"))
    session.exercised["extreme fields"] += 2


def sequences(session: Session, seen: Counter[str], rng: Rng) -> None:
    """A recurrent network's test rows, in their own sequences."""
    network = _network(session)
    if not network.recurrent or not network.test_rows.size:
        return
    session.configure(Schedule())
    for place, rows in enumerate(network.test_rows.reshape(-1, *network.test_rows.shape[-2:])):
        session.recall(rows, f"row {{}} of test sequence {place}".format)
        session.exercised["test sequences"] += 1


def against_real(driver: LayeredDriver, rng: Rng) -> tuple[float, list[str]]:
    """The most that an output differs from real arithmetic's. An exact network may not differ."""
    network = driver.network
    rows = (
        network.test_rows if network.test_rows.size else random_probes(network, _RANDOM_ROWS, rng)
    )
    real = network.run(network.scaling.encode(rows)).reshape(-1, network.units)
    distance = float(np.abs(driver.golden(rows).states - real[:, -network.outputs :]).max())
    problem = f"The array is up to {distance:g} from the network's exact arithmetic"
    return distance, [problem] * bool(network.exact and distance)


def _network(session: Session) -> LayeredNetwork:
    assert isinstance(session.driver.network, LayeredNetwork)
    return session.driver.network


REPERTOIRE = Repertoire(
    situations=("extreme fields", "the limit", "stalls"),
    scenes=(full_scale, graded.scrambled),
    aim=sequences,
    inexactness=against_real,
)
