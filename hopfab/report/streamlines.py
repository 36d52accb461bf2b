"""Chooses the trajectories of a phase portrait. Each is a row of outputs at even distances."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals
from hopfab.golden.graded.equilibria import Equilibria
from hopfab.golden.network.graded import MATCH

_TIMES = np.union1d(np.geomspace(1e-7, 2, 1200), np.linspace(2, 120, 6000))
_BACKWARD_TIMES = _TIMES[_TIMES < 30]  # since u grows as eᵗ that way
_PITCH = 0.004
_LONGEST = 30  # a few laps, for one that never ends
_CLOSEST = 0.022  # a line ends when it comes this near to another


@dataclass(frozen=True)
class Streamline:
    """A trajectory, and which of the stable equilibria it ends in, if any."""

    outputs: Reals
    basin: int | None


def outflows(found: Equilibria) -> list[Streamline]:
    """The two ways down from each saddle, along its fastest-growing mode."""
    return [_streamline(found, start) for start in _beside_saddles(found, mode=-1)]


def basin_edges(found: Equilibria) -> list[Reals]:
    """In a plane, the two ways into each saddle, followed back in time."""
    backward = replace(found.network.model, capacitance=-1.0)
    return [_followed(backward, start, _BACKWARD_TIMES) for start in _beside_saddles(found, mode=0)]


def spread(found: Equilibria, drawn: list[Reals], spacing: float) -> list[Streamline]:
    """Lines that start ``spacing`` from all others, and so fill the room that ``drawn`` leaves."""
    model, units = found.network.model, found.network.units
    marks = np.linspace(-0.92, 0.92, round(6 / spacing))
    seeds = np.stack(np.meshgrid(*[marks] * units), axis=-1).reshape(-1, units)
    # The highest first, since theirs are the longest lines.
    seeds = seeds[np.argsort(-model.energy(model.potentials(seeds)), kind="stable")]
    taken = np.vstack([np.empty((0, units)), *drawn])
    lines = []
    while len(seeds := seeds[(others := KDTree(taken)).query(seeds)[0] > spacing]):
        line = _streamline(found, model.potentials(seeds[0]))
        clear = np.logical_and.accumulate(others.query(line.outputs)[0] > _CLOSEST)
        lines.append(replace(line, outputs=line.outputs[clear]))
        taken = np.vstack([taken, line.outputs[clear]])
    return lines


def _beside_saddles(found: Equilibria, mode: int) -> Iterator[Reals]:
    """Potentials on either side of each saddle, along one of its modes in order of growth."""
    model = found.network.model
    for point in found.equilibria:
        if point.kind == "saddle":
            growths, modes = np.linalg.eig(model.jacobian(point.potentials))
            nudge = modes[:, growths.argsort()[mode]].real * 1e-3 / model.gain
            yield from (point.potentials + nudge, point.potentials - nudge)


def _streamline(found: Equilibria, start: Reals) -> Streamline:
    outputs = _followed(found.network.model, start, _TIMES)
    ends = [np.abs(outputs[-1] - point.state).max() < MATCH for point in found.stable]
    return Streamline(outputs, ends.index(True) if any(ends) else None)


def _followed(model: ContinuousModel, start: Reals, times: Reals) -> Reals:
    outputs = model.outputs(np.vstack([start, model.trajectory(start, times, accuracy=1e-7)]))
    travelled = np.linalg.norm(np.diff(outputs, axis=0, prepend=outputs[:1]), axis=1).cumsum()
    marks = np.arange(0, min(travelled[-1], _LONGEST) + _PITCH, _PITCH)
    return np.column_stack([np.interp(marks, travelled, values) for values in outputs.T])
