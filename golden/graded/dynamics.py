"""Recall in a network of graded units: du/dt = T v - u + I from each probe, until it rests.

Slowness alone is not rest, since a slow mode creeps a long way and a saddle is left again. A probe
has settled when it is within `REST` of a stable equilibrium, and that equilibrium is its state.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.graded.stepping import Batch, Rows
from hopfab.golden.network import GradedNetwork
from hopfab.golden.network.base import check_each
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.schedule import Schedule

ACCURACY = 1e-4
"""The most error in one step, by `ContinuousModel.distance`."""
REST = 1e-3
"""How near a probe must come to its equilibrium, likewise."""

_BATCH_VALUES = 2**14  # so that a batch stays in the cache
_SAMPLES = 256  # of the second half of a run that may oscillate
_LEAST_SWING = 1e-3


def recall(
    network: GradedNetwork,
    probes: Reals,
    limit: int = 256,
    held: NDArray[np.bool_] | None = None,
    *,
    accuracy: float = ACCURACY,
) -> Recall:
    """Runs each row of outputs for at most ``limit`` time constants. ``held`` units stay put."""
    limit = Schedule(limit=limit).limit
    if probes.shape[1:] != (network.units,):
        raise InputError(f"A probe has {network.units} values, not the shape {probes.shape[1:]}")
    check_each(probes, np.abs(probes) < 1, "Probes must lie in (-1, 1)")

    model, rests = network.model, _Rests(network.model)
    holds = np.broadcast_to(False if held is None else held, probes.shape)
    states, codes = np.empty(probes.shape), np.empty(len(probes), np.uint8)
    size = max(_BATCH_VALUES // network.units, 8)
    for rows in (slice(row, row + size) for row in range(0, len(probes), size)):
        run = _Run(model, model.potentials(probes[rows]), holds[rows], rests, accuracy)
        states[rows], codes[rows] = run.finish(limit)
    return Recall(network, np.where(holds, probes, states), codes)


def fill_in(network: GradedNetwork, cues: Reals) -> Reals:
    """Where a recall starts: a NaN becomes that unit's mean over the stored patterns, or 0."""
    means = network.patterns.sum(axis=0) / max(len(network.patterns), 1)
    return np.where(np.isnan(cues), means, cues)


def oscillates(outputs: Reals) -> bool:
    """Whether a waveform swings to and fro, and is not dying away.

    ``outputs`` has a row for each moment, from a time when the start no longer shows. In both its
    earlier and its later half some unit must cross the middle of its range and come back, and the
    later swing must be nine tenths of the earlier, or more.
    """
    earlier, later = (_swing(half) for half in np.array_split(outputs, 2))
    return earlier > _LEAST_SWING and later >= 0.9 * earlier


def _swing(outputs: Reals) -> float:
    """The widest range of any unit that passes through the middle third of it twice or more."""
    ranges = np.ptp(outputs, axis=0)
    offsets = outputs - outputs.min(axis=0) - ranges / 2
    sides = np.sign(offsets) * (np.abs(offsets) > ranges / 6)
    passes = np.array([np.count_nonzero(np.diff(side[side != 0])) for side in sides.T])
    return float(ranges.max(where=passes >= 2, initial=0))


class _Rests:
    """Finds the stable equilibrium by a point. Many probes end alike, so it remembers them."""

    def __init__(self, model: ContinuousModel) -> None:
        self._model = model
        self._known: dict[bytes, list[Reals]] = defaultdict(list)

    def near(
        self, potentials: Reals, held: NDArray[np.bool_], reach: float
    ) -> tuple[Reals, float] | None:
        """One that is known within ``reach``, or else the one found from here; and its distance."""
        if held.all():
            return potentials, 0
        alike = self._known[np.where(held, potentials, potentials > 0).tobytes() + held.tobytes()]
        for rest in alike:
            if (distance := float(self._model.distance(potentials - rest, rest))) <= reach:
                return rest, distance
        model = self._model.holding(held, potentials) if held.any() else self._model
        found = model.equilibrium_near(potentials[~held])
        if found is None or not model.is_stable(found):
            return None
        rest = potentials.copy()
        rest[~held] = found
        alike.append(rest)
        return rest, float(self._model.distance(potentials - rest, rest))


class _Run:
    """One batch of probes, each followed until it rests."""

    def __init__(
        self,
        model: ContinuousModel,
        starts: Reals,
        held: NDArray[np.bool_],
        rests: _Rests,
        accuracy: float,
    ) -> None:
        self._model, self._held, self._rests = model, held, rests
        self._batch = Batch(model, starts, held if held.any() else None, accuracy)
        self._moving = np.ones(len(starts), np.bool_)
        self._slow = np.full(len(starts), REST)  # the speed at which to look for rest again

    def finish(self, limit: int) -> tuple[Reals, NDArray[np.uint8]]:
        """Each probe's outputs and status."""
        model, potentials = self._model, self._batch.potentials
        self._advance(limit / 2)
        watched = np.flatnonzero(self._moving & (not model.symmetric))
        waves = []
        for time in np.linspace(limit / 2, limit, _SAMPLES if len(watched) else 2)[1:]:
            self._advance(time)
            waves.append(model.outputs(potentials[watched]))
        self._settle(np.flatnonzero(self._moving & (self._batch.speeds < 1)))

        codes = np.where(self._moving, Status.LIMIT, Status.SETTLED).astype(np.uint8)
        for row, wave in zip(watched, np.stack(waves, axis=1), strict=True):
            if self._moving[row] and oscillates(wave):
                codes[row] = Status.CYCLE
        return model.outputs(potentials), codes

    def _advance(self, until: float) -> None:
        batch = self._batch
        while len(rows := np.flatnonzero(self._moving & (batch.times < until))):
            batch.step(rows, until)
            self._slow[batch.speeds > 10 * REST] = REST
            self._settle(rows[batch.speeds[rows] < self._slow[rows]])

    def _settle(self, rows: Rows) -> None:
        """Stops those of ``rows`` that have come to rest."""
        for row in rows.tolist():
            potentials, speed = self._batch.potentials[row], self._batch.speeds[row]
            # Whatever the probe is heading for lies within ten time constants' travel, as a rule.
            match self._rests.near(potentials, self._held[row], max(10 * speed, REST)):
                case rest, distance if distance <= REST:
                    potentials[:], self._moving[row] = rest, False
                case _, distance:
                    self._slow[row] = speed * max(0.8 * REST / distance, 0.01)
                case None:
                    self._slow[row] = speed / 4
