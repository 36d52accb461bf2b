"""The synthesis of Michel, Li and Porod: real vectors as stable states of graded units."""

import logging
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from hopfab.golden.errors import InputError, listing
from hopfab.golden.fixed import Reals
from hopfab.golden.network.base import check_each, check_units
from hopfab.golden.network.graded import DEFAULT_GAIN, GradedNetwork, check_gain
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.nearest import EDGE, nearest_set
from hopfab.golden.rules.refusal import Fault, Faults, UnstorableError
from hopfab.golden.rules.span import Span
from hopfab.golden.rules.stability import LEAST_RATE, MOST_LOOP, Stability, potentials
from hopfab.golden.threads import one_thread

LEVEL = 0.75
"""The output that stands for +1. A lower one settles more slowly; a higher needs a larger α."""

_EXACT = 1e-9  # the relative error up to which a vector is an equilibrium
_SLOW = 0.01  # the rate below which the user is told

_log = logging.getLogger(__name__)


@one_thread
def synthesise(
    vectors: Patterns,
    gain: float = DEFAULT_GAIN,
    alpha: float | None = None,
    level: float | None = None,
) -> GradedNetwork:
    """A network of ``atan`` units in which every vector is a stable equilibrium.

    Without ``alpha``, the least that serves well is chosen. ``level`` is passed to the network.
    If no such network exists, `UnstorableError` says why and holds the nearest set that has one.
    """
    check_gain(gain)
    _check_vectors(vectors)
    design = _design(vectors, gain, alpha, None)
    weights = design.span.weights(design.alpha)
    return GradedNetwork.of(
        weights,
        design.bias,
        gain=gain,
        level=level,
        patterns=vectors,
        rule="michel",
        alpha=design.alpha,
        alpha_given=alpha is not None,
        basis=design.span.basis,
        images=design.span.images,
    )


@one_thread
def extend(network: GradedNetwork, vectors: Patterns, alpha: float | None = None) -> GradedNetwork:
    """What `synthesise` gives for the network's vectors and these, at O(N²) for each of these.

    An α that was given stays, unless ``alpha`` replaces it. One that was chosen is chosen again.
    """
    _check_vectors(vectors)
    earlier, everything = _span_of(network), network.stored.followed_by(vectors)
    if alpha is None and network.alpha_given:
        alpha = network.alpha
    design = _design(everything, network.gain, alpha, _Kept(len(network.patterns), earlier))
    if design.alpha == network.alpha:
        weights = design.span.grown(network.weights, len(earlier), design.alpha)
    else:
        _log.info("Alpha goes from %g to %g", network.alpha, design.alpha)
        weights = design.span.weights(design.alpha)

    # These arrays are new and finite, and to copy and check them would take as long as the rest.
    arrays = weights, design.bias, everything.values, design.span.basis, design.span.images
    for array in arrays:
        array.flags.writeable = False
    return replace(
        network,
        weights=weights,
        bias=design.bias,
        patterns=everything.values,
        names=everything.names,
        shape=everything.shape,
        alpha=design.alpha,
        alpha_given=alpha is not None,
        basis=design.span.basis,
        images=design.span.images,
    )


@dataclass(frozen=True)
class _Kept:
    """How many of the vectors are stored already, and their span."""

    count: int
    span: Span


@dataclass(frozen=True)
class _Design:
    span: Span
    alpha: float
    bias: Reals


def _design(vectors: Patterns, gain: float, alpha: float | None, kept: _Kept | None) -> _Design:
    """Makes every check, and raises `InputError` at the first that fails."""
    if alpha is not None and not (isinstance(alpha, Real) and 0 <= alpha <= MOST_LOOP / gain):
        raise InputError(f"Alpha is from 0 to {MOST_LOOP / gain:.3g} at this gain, not {alpha!r}")
    values = vectors.values
    span, stability, faults = _examine(values, gain, kept)
    if faults:
        count = kept.count if kept else 0
        near = nearest_set(values, count, lambda moved: not _examine(moved, gain, kept)[2])
        raise UnstorableError(vectors, faults, near, count)

    if alpha is None:
        alpha = stability.least_alpha
    elif unstable := stability.unstable(alpha):
        raise InputError(
            f"With --alpha {alpha:g}, {len(unstable)} of the {len(vectors)} vectors would be "
            f"unstable: {listing(list(map(vectors.name, unstable)))}. "
            f"With --alpha {stability.least_alpha:g} all are stable"
        )

    if slow := np.flatnonzero(stability.limits < _SLOW).tolist():
        _log.warning(
            "Barely stable, with a time constant of up to %.3g RC, and fragile in hardware: %s",
            *(1 / stability.limits.min(), listing(list(map(vectors.name, slow)))),
        )
    if len(span) == values.shape[1]:
        _log.warning("The vectors span all %d dimensions, so few errors are mended", len(span))
    return _Design(span, float(alpha), potentials(values[0], gain) - span.times(values[0], alpha))


def _examine(values: Reals, gain: float, kept: _Kept | None) -> tuple[Span, Stability, Faults]:
    """The span, and what no α can put right."""
    start = kept.count if kept else 0
    extreme = start + np.flatnonzero(np.abs(values[start:]).max(axis=1) > EDGE)
    faults = dict.fromkeys(extreme.tolist(), Fault.EXTREME)
    if faults:
        span = Span.empty(values.shape[1])
    elif kept:
        span, faults = _in_turn(values, gain, kept)
    else:
        span, faults = _at_once(values, gain)

    stability = Stability(span, values, gain)
    if not faults:
        hopeless = np.flatnonzero(stability.limits < LEAST_RATE).tolist()
        unstable = hopeless or stability.unstable(stability.least_alpha)
        faults = dict.fromkeys(unstable, Fault.UNSTABLE)
    return span, stability, faults


def _at_once(values: Reals, gain: float) -> tuple[Span, Faults]:
    wanted = potentials(values, gain)
    differences, targets = values[1:] - values[0], wanted[1:] - wanted[0]
    span = Span.of(differences, targets)
    if _exact(span.image(differences), wanted[1:], wanted[0], gain):
        return span, {}
    # The best symmetric fit spreads the blame over all the vectors. In turn they can be named.
    return _in_turn(values, gain, _Kept(1, Span.empty(values.shape[1])))


def _in_turn(values: Reals, gain: float, kept: _Kept) -> tuple[Span, Faults]:
    span, faults, origin = kept.span, {}, potentials(values[0], gain)
    for row in range(kept.count, len(values)):
        difference, wanted = values[row] - values[0], potentials(values[row], gain)
        wider = span.including(difference, wanted - origin)
        if _exact(wider.image(difference), wanted, origin, gain):
            span = wider
        else:
            faults[row] = Fault.ASYMMETRIC if len(wider) > len(span) else Fault.DEPENDENT
    return span, faults


def _exact(images: Reals, wanted: Reals, origin: Reals, gain: float) -> bool:
    """Whether T (a - a₁) = S(a) - S(a₁)."""
    scale = np.abs(wanted) + (np.abs(origin) + 1 / gain)
    return bool((np.abs(images + origin - wanted) <= _EXACT * scale).all())


def _check_vectors(vectors: Patterns) -> None:
    if not len(vectors):
        raise InputError("There are no vectors to store")
    check_units(vectors.values.shape[1])
    check_each(vectors.values, np.abs(vectors.values) < 1, "The vectors must lie in (-1, 1)")


def _span_of(network: GradedNetwork) -> Span:
    """The span that the network was made from, if its weights are still those that this gives."""
    if network.alpha is not None and network.basis is not None and network.images is not None:
        span = Span(network.basis, network.images)
        trial = np.cos(np.arange(network.units))  # any vector without structure would do
        expected = span.times(trial, network.alpha)
        if np.abs(network.weights @ trial - expected).max() <= _EXACT * np.abs(expected).max():
            return span
    raise InputError(
        "The network's weights are not those that --rule michel gave it, so nothing can be added; "
        "store all the vectors afresh"
    )
