"""Analysis: where a network can end, and how well it keeps its memories."""

import logging
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import numpy as np

from hopfab import outputs
from hopfab.arguments import PathLike, as_network, refuse
from hopfab.golden import support
from hopfab.golden.analysis.landscape import Landscape, survey
from hopfab.golden.analysis.study import Resilience, oscillating, resilience, with_memories
from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.graded.equilibria import Equilibria, search
from hopfab.golden.network import (
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
    StochasticNetwork,
)
from hopfab.golden.schedule import Schedule, Update
from hopfab.golden.shares import Share
from hopfab.verification.verdict import Check

MOST_DRAWN_UNITS = 3

_MOST_PROBED = 2**27  # probes times units

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Confirmed(Resilience):
    """``check`` is that of some of the damaged networks on RTL, if any were run there."""

    check: Check | None

    @property
    def passed(self) -> bool:
        """False if the core disagreed with the golden model."""
        return self.check is None or self.check.passed


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryAnalysis(Landscape, _Confirmed):
    """Of units in ±1, with weights or without."""

    network: Network
    schedule: Schedule


@dataclass(frozen=True, eq=False, kw_only=True)
class GradedAnalysis(_Confirmed, Equilibria):
    """``oscillating`` is the share of random probes that do so, if the weights are asymmetric."""

    oscillating: Share | None


Analysis = BinaryAnalysis | GradedAnalysis


def analyze(
    network: Network | PathLike,
    output: PathLike | None = None,
    *,
    update: Update = "async",
    limit: int = Schedule().limit,
    probes: int | None = None,
    budget: int | None = None,
    rtl: bool = True,
    seed: int = 0,
) -> Analysis:
    """Finds fixed points and cycles, or equilibria, and measures recall against noise and damage.

    Args:
        network: What to analyse, or its file.
        output: A ``.png`` or ``.svg`` in which to draw the findings. For two or three graded
            units, that is the phase portrait.
        update: ``async`` sweeps threshold units in order; ``sync`` updates all at once.
        limit: The most steps that a recall may take; for graded units, time constants.
        probes: How many random ones sample the basins of threshold units. Left out, up to 10,000.
        budget: The most steps for an exact count beyond 30 units; for graded units, the most
            boxes for the proof of completeness.
        rtl: Whether to run a sample of the damaged networks on the core, and compare.
        seed: Fixes every sample.
    """
    check_seed(seed)
    network, schedule = as_network(network), Schedule(update=update, limit=limit)
    support.require(network, "analyze")
    assert not isinstance(network, LayeredNetwork)
    if isinstance(network, StochasticNetwork):
        network = network.plain  # its landscape is that of the same weights at rest
    _check_sizes(network, probes, budget)
    if isinstance(network, GradedNetwork):
        refuse("is for threshold units, not graded ones", update=update != "async", probes=probes)
    if isinstance(network, DenseNetwork):
        schedule = Schedule(update="sync", limit=limit)  # it knows no other
    if output is not None:
        if Path(output).suffix.lower() not in (".png", ".svg"):
            raise InputError(f"The picture is a .png or an .svg, not {output}")
        outputs.check_replaceable([Path(output)])

    rng = np.random.default_rng(seed)
    found: Analysis
    if isinstance(network, GradedNetwork):
        rests = search(network, seed=seed, budget=budget)
        measures = _confirmed(with_memories(network, rests), rng, schedule, rtl)
        swinging = oscillating(network, rng, schedule)
        found = GradedAnalysis(**vars(rests), **vars(measures), oscillating=swinging)
    else:
        ends = survey(network, rng, schedule, budget=budget, probes=probes)
        measures = _confirmed(with_memories(network, ends), rng, schedule, rtl)
        found = BinaryAnalysis(**vars(ends), **vars(measures), network=network, schedule=schedule)
    if output is not None:
        _draw(found, Path(output))
    return found


def _check_sizes(network: Network, probes: int | None, budget: int | None) -> None:
    if budget is not None and (not isinstance(budget, Integral) or budget < 0):
        raise InputError(f"The budget is a whole number, 0 or more, not {budget!r}")
    most = min(_MOST_PROBED // max(network.units, len(network.patterns)), 1_000_000)
    if probes is not None and (not isinstance(probes, Integral) or not 1 <= probes <= most):
        raise InputError(f"For this network --probes is from 1 to {most:,}, not {probes!r}")


def _confirmed(
    network: Network, rng: np.random.Generator, schedule: Schedule, rtl: bool
) -> _Confirmed:
    measures, check = resilience(network, rng, schedule), None
    if rtl and measures.damage:
        from hopfab.verification.digital.damaged import confirm

        _log.info("Running damaged weights on the core; --no-rtl leaves this out")
        check = confirm(network, measures.damage)
    return _Confirmed(**vars(measures), check=check)


def _draw(found: Analysis, path: Path) -> None:
    from hopfab.report import figures, overview, portrait

    if isinstance(found, GradedAnalysis) and found.network.units <= MOST_DRAWN_UNITS:
        figure = portrait.figure(found)
    else:
        figure = overview.figure(found)
    outputs.write({path: figures.saved(figure, path)})
