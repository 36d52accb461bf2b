"""What counts as a recall, and how many of them an analysis can afford."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.network import GradedNetwork, Network
from hopfab.golden.network.graded import MATCH
from hopfab.golden.outcome import Recall, Status


def recalled(result: Recall, wanted: NDArray[Any]) -> NDArray[np.bool_]:
    """For each probe, whether it settled on its row of ``wanted``."""
    near = np.abs(result.states - wanted).max(axis=1) <= MATCH
    return near & (result.codes == Status.SETTLED)


def affordable(network: Network, work: float, least: int, most: int) -> int:
    """How many recalls take about so many products, as a round number within those bounds."""
    # Each rest of graded units is proved stable, which takes a matrix's factors.
    rows = network.units**2 if isinstance(network, GradedNetwork) else network.units
    count = work / (network.units * max(rows, len(network.patterns) / 32))  # dense ones are packed
    return int(np.clip(float(f"{count:.1g}"), least, most))
