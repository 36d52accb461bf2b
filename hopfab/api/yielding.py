"""Yield: how many circuits would work, if they were built of imperfect parts."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab import outputs
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.holding import Ending, ending
from hopfab.analog.imperfections.kinds import Imperfection, Offset, Tolerance
from hopfab.analog.imperfections.lot import Lot
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.arguments import PathLike, as_network
from hopfab.golden import support
from hopfab.golden.analysis.noise import noise_levels, noisy
from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.network import Network
from hopfab.golden.outcome import Status
from hopfab.golden.progress import progress
from hopfab.golden.shares import Share
from hopfab.golden.threads import one_thread
from hopfab.verification.analog.samples import CrossCheck, cross_check
from hopfab.workers import Spread, spreading

GRADES = (1e-4, 2e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
"""The tolerances in which resistors are sold, and two looser ones."""

_OFFSETS = [float(f"{m}e{e}") for e in range(-7, 3) for m in (1, 1.5, 2.2, 3.3, 4.7, 6.8)]
_MOST_NOISY = 250  # circuits that are given a noisy probe
_MOST_PLOTTED = 200  # circuits for each point of the curve


@dataclass(frozen=True)
class Allowance:
    """How bad the parts may be for a ``wanted`` yield, with other imperfections as they are.

    Attributes:
        tolerance: The loosest of `GRADES`, or None if even the finest will not do.
        offset_volts: The largest offset, likewise.
        offset_tolerance: The resistors that go with that offset: those given, unless too loose.
    """

    wanted: float
    tolerance: float | None
    offset_volts: float | None
    offset_tolerance: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Yield:
    """What a lot of imperfect circuits did.

    Attributes:
        lot: Gives any of the circuits again.
        held: Those that hold every pattern. ``held.value`` is the yield.
        lost: For each pattern, in how many circuits it was the first to be lost.
        oscillating: Circuits in which that pattern, or the noisy probe, ended in an oscillation.
        noise: The noisy probes' wrong units, or for real patterns the most that an output is off.
        recalled: Noisy probes that ended at their pattern, each in a circuit of its own.
        recalled_if_perfect: The same probes, in the circuit as it was designed.
        allowance: If a yield was wanted.
        curve: The yield by tolerance, if it was plotted.
        spice: None if no sample was to be run in ngspice.
    """

    lot: Lot
    held: Share
    lost: dict[str, int]
    oscillating: int
    noise: float
    recalled: Share
    recalled_if_perfect: Share
    allowance: Allowance | None
    curve: dict[float, Share]
    spice: CrossCheck | None

    @property
    def passed(self) -> bool:
        """Whether ngspice found no fault with the figures. A low yield is no failure."""
        return self.spice is None or self.spice.passed


@one_thread
def estimate_yield(
    network: Network | PathLike,
    output: PathLike | None = None,
    *,
    tolerance: float = 0.05,
    imperfections: Sequence[Imperfection] = (),
    samples: int = 1000,
    noise: float = 0.05,
    wanted: float | None = None,
    spice: int = 4,
    seed: int = 0,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
    scheduler: str | None = None,
) -> Yield:
    """Builds circuits of imperfect parts on the golden model, and some again in ngspice.

    Args:
        network: It must have patterns.
        output: A ``.png`` or ``.svg`` in which to plot the yield against the tolerance.
        tolerance: Of every resistor, as a share.
        imperfections: Any others, from `hopfab.analog.imperfections.kinds`.
        samples: How many circuits.
        noise: The share of a noisy probe's units that are wrong, or of the outputs' range.
        wanted: A yield for which to find the loosest resistors and the largest offset.
        spice: How many of the circuits to run again in ngspice.
        seed: Fixes every part of every circuit.
        scale: Offsets and wires are measured against it.
        neuron: Each unit's amplifier: ``ideal``, ``opamp`` or ``cmos``.
        models: A SPICE file with your own op-amp or transistors.
        scheduler: The address of a Dask scheduler, whose workers then build the circuits.
    """
    network, path = as_network(network), None if output is None else Path(output)
    _check(network, path, samples=samples, noise=noise, wanted=wanted, spice=spice)
    check_seed(seed)
    design = Crossbar.of(network, scale, Neuron.of(neuron, models))
    lot = Lot(design, network.patterns, (Tolerance(tolerance), *imperfections), seed)

    rng, count = np.random.default_rng(seed), min(samples, _MOST_NOISY)
    patterns = network.patterns[np.resize(rng.permutation(len(network.patterns)), count)]
    levels = noise_levels(network, np.full(count, noise))
    probes = noisy(patterns, levels, rng)
    with spreading(scheduler) as spread:
        holdings = list(lot.holdings(samples, spread))
        runs = spread(partial(_endings, lot, probes, patterns), range(count))
        endings, perfect = zip(*progress(runs, "noisy probes", count), strict=True)
        allowance = None if wanted is None else _allowance(lot, tolerance, wanted, samples, spread)
        curve = _curve(lot, min(samples, _MOST_PLOTTED), spread) if path else {}
    cycling = {row for row, end in enumerate(endings) if end.status is Status.CYCLE}
    lost = Counter(network.names[found.weakest] for found in holdings if not found.held)

    result = Yield(
        lot=lot,
        held=Share.of(found.held for found in holdings),
        lost=dict(lost.most_common()),
        oscillating=sum(found.oscillates or row in cycling for row, found in enumerate(holdings)),
        noise=levels[0].item(),
        recalled=Share.of(end.held for end in endings),
        recalled_if_perfect=Share.of(end.held for end in perfect),
        allowance=allowance,
        curve=curve,
        spice=cross_check(lot, holdings, network.names, probes, spice) if spice else None,
    )
    if path:
        from hopfab.report import figures, yields

        title = ", ".join(map(str, (network, *imperfections)))
        drawing = yields.figure(title, result.curve, (tolerance, result.held), wanted)
        outputs.write({path: figures.saved(drawing, path)})
    return result


def _endings(
    lot: Lot, probes: NDArray[Any], patterns: NDArray[Any], rows: range
) -> Iterator[tuple[Ending, Ending]]:
    """Each probe in a circuit of its own, and in the perfect one."""
    for row in rows:
        trial = probes[row], patterns[row]
        yield ending(lot.circuit(row), *trial), ending(lot.design, *trial)


def _allowance(
    lot: Lot, tolerance: float, wanted: float, samples: int, spread: Spread
) -> Allowance:
    loosest = lot.largest(Tolerance, GRADES, wanted, samples, spread)
    tolerance = min(tolerance, loosest or tolerance)
    offsets = [volts for volts in _OFFSETS if volts <= lot.design.scale.supply]
    offset = lot.having(Tolerance(tolerance)).largest(Offset, offsets, wanted, samples, spread)
    return Allowance(wanted, loosest, offset, tolerance)


def _curve(lot: Lot, samples: int, spread: Spread) -> dict[float, Share]:
    """Finer where the yield falls: a point is added between two grades that differ."""

    def share(tolerance: float) -> Share:
        holdings = lot.having(Tolerance(tolerance)).holdings(samples, spread)
        return Share.of(found.held for found in holdings)

    curve = {grade: share(grade) for grade in GRADES}
    for fine, loose in pairwise(GRADES):
        if curve[fine] != curve[loose]:
            between = float(f"{math.sqrt(fine * loose):.2g}")
            curve[between] = share(between)
    return dict(sorted(curve.items()))


def _check(
    network: Network,
    path: Path | None,
    *,
    samples: int,
    noise: float,
    wanted: float | None,
    spice: int,
) -> None:
    support.require(network, "yield")
    if not len(network.patterns):
        raise InputError("Yield counts the circuits that hold every pattern; this network has none")
    for flag, count, least in ("--samples", samples, 1), ("--spice", spice, 0):
        if not isinstance(count, Integral) or count < least:
            raise InputError(f"{flag} is a number of circuits, {least} or more, not {count!r}")
    if not isinstance(noise, Real) or not 0 <= noise <= 0.5:
        raise InputError(f"--noise is a share from 0 to 0.5, not {noise!r}")
    if wanted is not None and not (isinstance(wanted, Real) and 0 < wanted <= 1):
        raise InputError(f"--wanted is a yield above 0 and up to 1, such as 0.99, not {wanted!r}")
    if path:
        if path.suffix.lower() not in (".png", ".svg"):
            raise InputError(f"The plot is a .png or an .svg, not {path}")
        outputs.check_replaceable([path])
