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

from hopfab.golden.fixed import Integers
from hopfab.report.findings import Example, NoiseCurve, Transient
from hopfab.report.pictures import NEGATIVE, POSITIVE

P = ParamSpec("P")

SERIES = (POSITIVE, NEGATIVE, "#1fa37a", "#a56be0", "#d9568f", "#b39b1f")

_MOST_BARS = 63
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


def _plot(draw: Callable[Concatenate[Axes, P], None]) -> Callable[P, Markup]:
    """Turns a function that draws on axes into one that returns the SVG."""

    @functools.wraps(draw)
    def svg(*args: P.args, **kwargs: P.kwargs) -> Markup:
        with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": draw.__name__}]):
            figure = Figure(layout="constrained")
            draw(figure.subplots(), *args, **kwargs)
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            figure.savefig(text := io.StringIO(), format="svg", transparent=True, metadata=metadata)
        return Markup(_NOT_FOR_HTML.sub("", text.getvalue()).replace(_PAGE_COLOUR, "currentColor"))

    return svg


@_plot
def noise(axes: Axes, curve: NoiseCurve) -> None:
    axes.fill_between(curve.wrong, curve.rates, color=POSITIVE, alpha=0.12, linewidth=0)
    axes.plot(curve.wrong, curve.rates, "o-", color=POSITIVE, markersize=3.5, clip_on=False)
    axes.set(xlabel="wrong units in the probe", ylabel="recalled exactly", ylim=(0, 1.02))
    axes.xaxis.set_major_locator(_whole_numbers())
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@_plot
def energy(axes: Axes, examples: Sequence[Example]) -> None:
    for example, colour in zip(examples, SERIES, strict=False):
        axes.step(example.flips, example.energies, where="post", color=colour)
        axes.plot(example.flips[-1], example.energies[-1], "o", color=colour, markersize=4)
    axes.set(xlabel="flips", ylabel="energy")
    axes.margins(x=0.03)
    axes.xaxis.set_major_locator(_whole_numbers())


@_plot
def bias(axes: Axes, values: Integers) -> None:
    edges = np.arange(len(values) + 1) - 0.5
    axes.stairs(values.clip(min=0), edges, fill=True, color=POSITIVE)
    axes.stairs(values.clip(max=0), edges, fill=True, color=NEGATIVE)
    axes.set(xlabel="unit", ylabel="bias")
    axes.xaxis.set_major_locator(_whole_numbers())
    axes.yaxis.set_major_locator(_whole_numbers())


@_plot
def histogram(axes: Axes, weights: NDArray[np.int16], peak: int) -> None:
    counts, edges = np.histogram(weights, min(2 * peak + 1, _MOST_BARS), (-peak - 0.5, peak + 0.5))
    middles = (edges[:-1] + edges[1:]) / 2
    colours = np.select([edges[1:] < 0, edges[:-1] > 0], [NEGATIVE, POSITIVE], "grey")
    axes.bar(middles, counts / weights.size, 0.85 * np.diff(edges), color=colours)
    axes.set(xlabel="weight", axisbelow=True)
    axes.xaxis.set_major_locator(_whole_numbers())
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@_plot
def capacitors(axes: Axes, transient: Transient, units: Sequence[int]) -> None:
    seconds = transient.spice.seconds
    spice, golden = transient.spice.capacitor_volts, transient.golden.capacitor_volts
    for unit, colour in zip(units, SERIES, strict=False):
        axes.plot(seconds, golden[:, unit], color=colour, linewidth=5, alpha=0.25)
        axes.plot(seconds, spice[:, unit], color=colour, linewidth=1.1)
    axes.yaxis.set_major_formatter(EngFormatter("V"))
    _time_axis(axes)


@_plot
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


def _whole_numbers() -> MaxNLocator:
    return MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
