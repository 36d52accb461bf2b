"""The plots of a search, and the drawings of a cut and of a tour."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import EngFormatter, LogLocator

from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.ising.problems import MaxCut, Tour
from hopfab.report import pictures
from hopfab.report.figures import GREY
from hopfab.report.gathering.curves import Trials
from hopfab.report.pictures import NEGATIVE, POSITIVE, Picture
from hopfab.report.plots import plot

_MOST_NODES, _MOST_EDGES = 64, 300  # of a graph that is drawn edge by edge
_MOST_LABELS = 40
_CELLS = 120  # along a side of a larger graph's matrix


@plot
def progress(axes: Axes, history: Reals, target: float | None) -> None:
    """``history`` has rows of seconds, and the least energy by then."""
    seconds, energies = history[:, 0], _rounded(history[:, 1])
    axes.plot(seconds, energies, drawstyle="steps-post", color=POSITIVE)
    steps = np.r_[True, np.diff(energies) < 0]
    axes.plot(seconds[steps], energies[steps], "o", color=POSITIVE, markersize=3.5)
    if target is not None:
        axes.axhline(target, color=NEGATIVE, linewidth=0.9, linestyle="--")
    if seconds[-1] > 30 * seconds[0] > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=6))
        axes.minorticks_off()
    else:
        axes.set_xlim(left=0)
        axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter(EngFormatter("s"))
    axes.set(ylabel="least energy")
    axes.margins(x=0.03)


@plot
def lengths(axes: Axes, trials: Trials) -> None:
    energies = _rounded(trials.energies)
    axes.plot(trials.sweeps, energies, "o", color=POSITIVE, markersize=3.5, alpha=0.4)
    axes.plot(trials.sweeps, np.median(energies, axis=1), color=POSITIVE)
    axes.set(xscale="log", xlabel="sweeps", ylabel="energy")
    axes.set_xticks(trials.sweeps, map(str, trials.sweeps))
    axes.minorticks_off()
    axes.margins(x=0.03)


@plot
def tour(axes: Axes, problem: Tour, order: Integers) -> None:
    places = _laid_out(problem.distances) if problem.places is None else problem.places
    axes.plot(*places[np.append(order, order[0]) - 1].T, "o-", color=POSITIVE, markersize=4)
    axes.plot(*places[0], "o", color=NEGATIVE, markersize=6)
    _label(axes, places)


def is_small(problem: MaxCut) -> bool:
    return problem.variables <= _MOST_NODES and len(problem.weights) <= _MOST_EDGES


@plot
def graph(axes: Axes, problem: MaxCut, sides: Integers) -> None:
    """Each side's nodes stand on an arc, facing the other's."""
    places = np.empty((problem.variables, 2))
    for side in -1, 1:
        angles = np.linspace(1.3, -1.3, np.count_nonzero(sides == side) + 2)[1:-1]
        places[sides == side] = np.c_[side * (0.3 + 1.2 * np.cos(angles)), np.sin(angles)]
    cut = sides[problem.rows] != sides[problem.columns]
    ends = np.stack([places[problem.rows], places[problem.columns]], axis=1)
    widths = 1.6 * np.sqrt(np.abs(problem.weights) / (np.abs(problem.weights).max(initial=0) or 1))
    for chosen, colour in (cut, POSITIVE), (~cut, NEGATIVE):
        lines = LineCollection(list(ends[chosen]), colors=colour, linewidths=widths[chosen])
        axes.add_collection(lines).set_alpha(0.6)
    axes.plot(*places.T, "o", color=GREY, markersize=5)
    _label(axes, places)


def blocks(problem: MaxCut, sides: Integers) -> Picture:
    """The weight of the edges between groups of nodes, one side's first. The cut is blue."""
    cells = min(problem.variables, _CELLS)
    cell = np.argsort(np.argsort(sides, kind="stable")) * cells // problem.variables
    cut = sides[problem.rows] != sides[problem.columns]
    sums = np.bincount(
        cell[problem.rows] * cells + cell[problem.columns],
        np.abs(problem.weights) * np.where(cut, 1, -1),
        cells**2,
    ).reshape(cells, cells)
    sums = sums + sums.T
    return pictures.matrix(sums, np.quantile(np.abs(sums[sums != 0]), 0.95) if sums.any() else 0)


def _rounded(energies: Reals) -> Reals:
    """Equal solutions differ in the last digits of their energies, which a plot would magnify."""
    return np.char.mod("%.9g", energies).astype(np.float64)


def _laid_out(distances: Reals) -> Reals:
    """The places in a plane that best keep these distances, by classical scaling."""
    squares = np.square(distances + distances.T) * (1 - np.eye(len(distances)))
    centring = np.eye(len(squares)) - 1 / len(squares)
    values, vectors = np.linalg.eigh(-centring @ squares @ centring)
    return vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(min=0))


def _label(axes: Axes, places: Reals) -> None:
    if len(places) <= _MOST_LABELS:
        for number, (x, y) in enumerate(places, 1):
            axes.annotate(str(number), (x, y), (4, 4), textcoords="offset points", fontsize=8)
    axes.set_aspect("equal", "datalim")
    axes.margins(0.06)
    axes.set_axis_off()
