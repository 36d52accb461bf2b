"""Plots as inline SVG, whose axes take the page's own font and colour.

No name ever reaches Matplotlib: titles and legends are HTML, in the templates.
"""

import functools
import io
import re
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Status
from hopfab.report import overview
from hopfab.report.gathering.findings import Example, Transient
from hopfab.report.pictures import NEGATIVE, POSITIVE

P = ParamSpec("P")

SERIES = (POSITIVE, NEGATIVE, "#1fa37a", "#a56be0", "#d9568f", "#b39b1f")

_MOST_BARS = 63
_OSCILLATING_TAUS = 32  # more laps than these would blur
_PAGE_COLOUR = "#010203"  # stands for CSS's currentColor, which Matplotlib does not know
_STYLE: dict[str, Any] = {
    "axes.edgecolor": _PAGE_COLOUR,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 8),
    "axes.grid": True,
    "axes.labelcolor": _PAGE_COLOUR,
    "axes.linewidth": 0.6,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.xmargin": 0.01,
    "axes.grid.axis": "y",
    "figure.figsize": (4.8, 2.9),
    "grid.alpha": 0.2,
    "grid.color": _PAGE_COLOUR,
    "svg.fonttype": "none",
    "text.color": _PAGE_COLOUR,
    "xtick.color": _PAGE_COLOUR,
    "ytick.color": _PAGE_COLOUR,
    "ytick.major.size": 0,
}
# Several plots share one page, so the ids that Matplotlib numbers would repeat.
_NOT_FOR_HTML = re.compile(r'^.*?(?=<svg)| xmlns(:\w+)?="[^"]*"|(?<=<g) id="[^"]*"', re.DOTALL)


def plot(draw: Callable[Concatenate[Axes, P], None]) -> Callable[P, Markup]:
    """Turns a function that draws on axes into one that returns the SVG."""

    @functools.wraps(draw)
    def svg(*args: P.args, **kwargs: P.kwargs) -> Markup:
        salt = draw.__name__ + getattr(args[0], "fault", "")  # damage is plotted twice
        with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": salt}]):
            figure = Figure(layout="constrained")
            draw(figure.subplots(), *args, **kwargs)
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            figure.savefig(text := io.StringIO(), format="svg", transparent=True, metadata=metadata)
        return Markup(_NOT_FOR_HTML.sub("", text.getvalue()).replace(_PAGE_COLOUR, "currentColor"))

    return svg


endings, basins = plot(overview.endings), plot(overview.basins)
noise, damage = plot(overview.noise), plot(overview.damage)


@plot
def energy(axes: Axes, examples: Sequence[Example]) -> None:
    flips = isinstance(examples[0].golden.network, BinaryNetwork)
    for example, colour in zip(examples, SERIES, strict=False):
        moments, energies = example.moments, example.energies
        assert moments is not None and energies is not None
        axes.plot(moments, energies, drawstyle="steps-post" if flips else "default", color=colour)
        axes.plot(moments[-1], energies[-1], "o", color=colour, markersize=4)
    axes.set(xlabel="flips" if flips else "time constants", ylabel="energy")
    axes.margins(x=0.03)
    if flips:
        axes.xaxis.set_major_locator(ticks())
    else:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()


@plot
def offsets(axes: Axes, examples: Sequence[Example]) -> None:
    units = np.arange(len(examples[0].probe))
    axes.axhline(0, color=_PAGE_COLOUR, linewidth=0.6)
    for example, colour, aside in zip(
        examples, SERIES, np.linspace(-0.15, 0.15, len(examples)), strict=False
    ):
        if example.rtl is not None and example.comparable:
            gaps = example.offsets(example.rtl.states[0])
            axes.plot(units + aside, gaps, "o", color=colour, ms=np.clip(200 / len(units), 2, 6))
    axes.set(xlabel="unit", xlim=(-0.5, len(units) - 0.5))
    axes.xaxis.set_major_locator(ticks())


@plot
def bias(axes: Axes, values: NDArray[Any]) -> None:
    edges = np.arange(len(values) + 1) - 0.5
    axes.stairs(values.clip(min=0), edges, fill=True, color=POSITIVE)
    axes.stairs(values.clip(max=0), edges, fill=True, color=NEGATIVE)
    axes.set(xlabel="unit", ylabel="bias")
    axes.xaxis.set_major_locator(ticks())
    axes.yaxis.set_major_locator(ticks(_whole(values)))


@plot
def histogram(axes: Axes, weights: NDArray[Any], peak: float) -> None:
    bars = min(2 * int(peak) + 1, _MOST_BARS) if _whole(weights) else _MOST_BARS // 3
    edge = peak + 0.5 * _whole(weights)
    counts, edges = np.histogram(weights, bars, (-edge, edge))
    middles = (edges[:-1] + edges[1:]) / 2
    colours = np.select([edges[1:] < 0, edges[:-1] > 0], [NEGATIVE, POSITIVE], "grey")
    axes.bar(middles, counts / weights.size, 0.85 * np.diff(edges), color=colours)
    axes.set(xlabel="weight", axisbelow=True)
    axes.xaxis.set_major_locator(ticks(_whole(weights)))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@plot
def capacitors(axes: Axes, transient: Transient, units: Sequence[int]) -> None:
    seconds = transient.spice.seconds
    spice, golden = transient.spice.capacitor_volts, transient.golden.capacitor_volts
    shown = seconds <= _OSCILLATING_TAUS * transient.crossbar.scale.tau
    shown |= transient.status is not Status.CYCLE
    for unit, colour in zip(units, SERIES, strict=False):
        axes.plot(seconds[shown], golden[shown, unit], color=colour, linewidth=5, alpha=0.25)
        axes.plot(seconds[shown], spice[shown, unit], color=colour, linewidth=1.1)
    axes.yaxis.set_major_formatter(EngFormatter("V"))
    _time_axis(axes)


@plot
def error(axes: Axes, transient: Transient) -> None:
    seconds, errors = transient.spice.seconds, transient.error
    axes.fill_between(seconds, errors, color=POSITIVE, alpha=0.12, linewidth=0)
    axes.plot(seconds, errors, color=POSITIVE, linewidth=1.2)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    _time_axis(axes)


def _time_axis(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter("s"))


def _whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "i"


def ticks(whole: bool = True) -> MaxNLocator:
    return MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
