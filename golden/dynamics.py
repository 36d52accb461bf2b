"""Golden recall of any network. Each kind's model is imported when it is first needed."""

from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.network import GradedNetwork, LayeredNetwork, Network
from hopfab.golden.network.base import Array
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule


def recall(
    network: Network,
    probes: Array,
    schedule: Schedule = Schedule(),
    held: NDArray[np.bool_] | None = None,
) -> Recall:
    """Runs each row of ``probes`` to its end. Units marked in ``held`` keep their values."""
    if isinstance(network, LayeredNetwork):
        from hopfab.golden.layered import dynamics

        return dynamics.recall(network, probes)
    timing = schedule.limit if isinstance(network, GradedNetwork) else schedule
    result: Recall = _model(network).recall(network, probes, timing, held)
    return result


def fill_in(network: Network, cues: Array) -> Array:
    """Where a recall starts from cues with unknown entries."""
    starts: Array = _model(network).fill_in(network, cues)
    return starts


def _model(network: Network) -> ModuleType:
    return import_module(f"hopfab.golden.{network.kind}.dynamics")
