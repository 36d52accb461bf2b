"""The equilibria of a graded network, stable or not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals
from hopfab.golden.graded import dynamics
from hopfab.golden.graded.enclosing import enclose
from hopfab.golden.network import GradedNetwork
from hopfab.golden.outcome import Status

Kind = Literal["stable", "saddle", "source", "marginal"]

_MARGINAL = 1e-7  # a mode that grows or decays more slowly than this does neither
_SAME = 1e-4  # zeros that Newton's method finds this near each other are one
_SATURATED = 1e8


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """A state at which du/dt = 0.

    Attributes:
        state: The outputs v.
        potentials: The u behind them, which tell saturated units apart.
        kind: ``stable`` if every disturbance dies away, ``source`` if every one grows, ``saddle``
            if some do, and ``marginal`` if none grows but one is too slow to tell.
        growth: The rate of the fastest-growing mode, per time constant: the largest real part
            among the eigenvalues of the Jacobian, T diag(dv/du) - 1.
        eigenvalues: Those of J = diag(s') - T, rising; complex if T is asymmetric. If T is
            symmetric, they are all positive just where ``growth`` is negative.
        energy: None if T is asymmetric.
        match: The name of the stored pattern that it is, if any.
    """

    state: Reals
    potentials: Reals
    kind: Kind
    growth: float
    eigenvalues: NDArray[np.inexact]
    energy: float | None
    match: str | None

    @property
    def stable(self) -> bool:
        return self.kind == "stable"


@dataclass(frozen=True, eq=False)
class Equilibria:
    """The outcome of a search.

    Attributes:
        network: What was searched.
        equilibria: The stable ones first, and among those the patterns; then by rising energy.
        complete: Whether it is proved that there are no others.
    """

    network: GradedNetwork
    equilibria: tuple[Equilibrium, ...]
    complete: bool

    @property
    def stable(self) -> tuple[Equilibrium, ...]:
        return tuple(point for point in self.equilibria if point.stable)


def search(network: GradedNetwork, *, seed: int = 0, budget: int | None = None) -> Equilibria:
    """All equilibria, if a proof takes no more than ``budget`` boxes; else those that turn up."""
    model, units = network.model, network.units
    if budget is None:
        budget = int(2e7 / (40 + units**2 + units**3 / 50))  # about the same work at any size
    enclosure = enclose(model, budget)
    zeros, complete = enclosure.zeros, not len(enclosure.undecided)
    if not complete:
        zeros = _explored(network, zeros, enclosure.undecided, np.random.default_rng(seed))

    matches = network.matches(model.outputs(zeros))
    points = [_described(model, zero, match) for zero, match in zip(zeros, matches, strict=True)]
    points.sort(
        key=lambda point: (
            not point.stable,
            point.match is None,
            round(point.energy or 0, 9),
            point.state.round(9).tolist(),
        )
    )
    return Equilibria(network, tuple(points), complete)


def _explored(
    network: GradedNetwork, zeros: Reals, undecided: Reals, rng: np.random.Generator
) -> Reals:
    """``zeros``, and those reached by the dynamics or by Newton's method from many starts."""
    model, units = network.model, network.units
    count = int(np.clip(2**29 // units**3, 4, 256))
    scattered = rng.uniform(-1, 1, (count, units))
    ends = dynamics.recall(network, np.vstack([-network.patterns, scattered]))
    # Potentials come from the fields, since a saturated output has lost its own.
    rests = ends.states[ends.codes == Status.SETTLED] @ model.weights.T + model.bias
    zeros = _extended(model, zeros, np.vstack([model.potentials(network.patterns), rests]))

    # Saddles lie between the states that they part.
    known = model.outputs(zeros) if len(zeros) else scattered
    between = rng.choice(known, (count, 2)).mean(axis=1).clip(-0.999, 0.999)
    starts = model.potentials(np.vstack([np.zeros(units), np.unique(between, axis=0)]))
    return _extended(model, zeros, np.vstack([starts, rng.permutation(undecided)[: count // 4]]))


def _extended(model: ContinuousModel, zeros: Reals, starts: Reals) -> Reals:
    for start in starts:
        zero = model.equilibrium_near(start)
        if zero is not None and (model.distance(zeros - zero, zero) > _SAME).all():
            zeros = np.vstack([zeros, zero])
    return zeros


def _described(model: ContinuousModel, zero: Reals, match: str | None) -> Equilibrium:
    spectrum = np.linalg.eigvalsh if model.symmetric else np.linalg.eigvals
    slopes = model.slopes(zero)
    growths = spectrum(np.sqrt(slopes)[:, None] * model.weights * np.sqrt(slopes)).real - 1

    # A saturated unit's s' would drown the other eigenvalues, to which it is all but uncoupled.
    hessian = np.diag(1 / slopes) - model.weights
    apart = 1 / slopes > _SATURATED * np.abs(model.weights).max()
    eigenvalues = np.append(spectrum(hessian[np.ix_(~apart, ~apart)]), hessian.diagonal()[apart])
    return Equilibrium(
        state=model.outputs(zero),
        potentials=zero,
        kind=_kind(growths),
        growth=float(growths.max()),
        eigenvalues=np.sort(eigenvalues),
        energy=float(model.energy(zero)) if model.symmetric else None,
        match=match,
    )


def _kind(growths: Reals) -> Kind:
    if growths.max() > _MARGINAL:
        return "source" if growths.min() > _MARGINAL else "saddle"
    return "stable" if growths.max() < -_MARGINAL else "marginal"
