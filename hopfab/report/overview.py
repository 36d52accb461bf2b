"""The plots of an analysis, each on given axes, and all of them as one figure."""

import textwrap
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hopfab.api.analysing import Analysis, GradedAnalysis
from hopfab.golden.analysis.damage import DamageCurve
from hopfab.golden.analysis.landscape import Landscape
from hopfab.golden.analysis.noise import NoiseCurve
from hopfab.golden.analysis.study import Resilience
from hopfab.golden.graded.equilibria import Equilibria
from hopfab.report.figures import GREY, styled
from hopfab.report.pictures import NEGATIVE, POSITIVE

COLOURS = {
    "pattern": POSITIVE,
    "inverse": "#1fa37a",
    "mixture": "#a56be0",
    "other": NEGATIVE,
    "cycle": "#d9568f",
    "unfinished": GREY,
}
_FAULTS = {"cut": "connections cut", "upset": "weight bits upset"}
_MOST_DOTS = 300  # of each class


def figure(found: Analysis) -> Figure:
    """A panel for each thing that was measured."""
    panels: dict[str, Callable[[Axes], None]] = {}
    if isinstance(found, GradedAnalysis):
        panels["Equilibria found"] = partial(_growths, found=found)
    else:
        panels["Where random probes end"] = partial(endings, found=found)
        if found.points and found.points[0].energy is not None:
            panels[f"Fixed points{'' if found.complete else ', a sample'}"] = partial(
                basins, found=found
            )
    if any(memory.radius is not None for memory in found.memories):
        panels["Guaranteed recall"] = partial(_radii, found=found)
    if found.noise:
        panels["Recall against noise"] = partial(noise, curve=found.noise)
    for curve in found.damage:
        panels[f"Recall with {_FAULTS[curve.fault]}"] = partial(damage, curve=curve)

    columns = 3 if len(panels) > 4 else min(len(panels), 2)
    rows = -(-len(panels) // columns)
    with styled():
        drawing = Figure(figsize=(4.2 * columns, 3.1 * rows + 0.4), layout="constrained")
        drawing.suptitle(textwrap.fill(str(found.network), 40 * columns))
        for place, (title, draw) in enumerate(panels.items(), 1):
            axes = drawing.add_subplot(rows, columns, place)
            draw(axes)
            axes.set_title(title, fontsize="medium")
            axes.spines[["top", "right"]].set_visible(False)
    return drawing


def endings(axes: Axes, found: Landscape) -> None:
    shares = {ending: share.value for ending, share in found.endings.items()}
    bars = axes.barh(list(shares), list(shares.values()), color=[COLOURS[e] for e in shares])
    axes.bar_label(bars, [f"{share:.1%}" for share in shares.values()], padding=3)
    axes.set(xlim=(0, 1.15), xticks=[])
    axes.invert_yaxis()
    axes.grid(False)
    axes.spines["bottom"].set_visible(False)


def basins(axes: Axes, found: Landscape) -> None:
    for kind in reversed(found.classes):
        if points := [point for point in found.points if point.origin.kind == kind][:_MOST_DOTS]:
            dots = np.array([(point.energy, point.basin.value) for point in points]).T
            axes.plot(*dots, "o", color=COLOURS[kind], ms=4, mew=0, alpha=0.75, label=kind)
    axes.set(xlabel="energy", ylabel="share of random probes")
    axes.margins(x=0.04)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_formatter(_percent)
    axes.legend(frameon=False, reverse=True, handletextpad=0)


def noise(axes: Axes, curve: NoiseCurve) -> None:
    whole = curve.levels.dtype.kind == "i"
    _recall(axes, curve.levels.tolist(), curve.rates.tolist())
    axes.set_xlabel("wrong units in the probe" if whole else "noise on each output, ±")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))


def damage(axes: Axes, curve: DamageCurve) -> None:
    """The levels span decades, so they are evenly spaced and each is named."""
    _recall(axes, list(range(len(curve.rates))), list(curve.rates))
    places = range(0, len(curve.rates), 1 + len(curve.rates) // 8)
    axes.set_xticks(places, [_percent(curve.shares[place]) for place in places])
    axes.set_xlabel(f"{_FAULTS[curve.fault]}, of {curve.sites:,}")


def _recall(axes: Axes, levels: list[float], rates: list[float]) -> None:
    axes.fill_between(levels, rates, color=POSITIVE, alpha=0.12, linewidth=0)
    axes.plot(levels, rates, "o-", color=POSITIVE, markersize=3.5, clip_on=False)
    axes.set(ylabel="recalled", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _radii(axes: Axes, found: Resilience) -> None:
    proved = [memory.radius for memory in found.memories if memory.radius is not None]
    radii, counts = np.unique(proved, return_counts=True)
    axes.bar(radii, counts, color=POSITIVE)
    axes.set(xlabel="wrong units that are always mended", ylabel="patterns")
    axes.set_xlim(-1, max(proved) + 1)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(lambda radius, _: f"{radius:g}" * bool(radius >= 0))


def _growths(axes: Axes, found: Equilibria) -> None:
    growths = np.array([point.growth for point in found.equilibria])
    stable = np.array([point.stable for point in found.equilibria], np.bool_)
    for chosen, colour, label in (stable, POSITIVE, "stable"), (~stable, NEGATIVE, "unstable"):
        axes.plot(np.flatnonzero(chosen), growths[chosen], "o", color=colour, ms=4, label=label)
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.set(xlabel="place in the list", ylabel="growth of the fastest mode")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.legend(frameon=False, handletextpad=0)


def _percent(share: float, _place: object = None) -> str:
    return f"{float(f'{100 * share:.2g}'):zg}%"
