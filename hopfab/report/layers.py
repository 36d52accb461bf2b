"""The plots of a layered network."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from hopfab.golden.fixed import Reals
from hopfab.golden.layered.cascade import BuildUp
from hopfab.golden.network import LayeredNetwork
from hopfab.report.figures import GREY
from hopfab.report.gathering.labelling import Labelling
from hopfab.report.pictures import POSITIVE
from hopfab.report.plots import SERIES, plot, ticks

_MOST_LINES = 32
_LEADERS = 3


@plot
def learning(axes: Axes, curve: Reals) -> None:
    epochs = np.arange(1, len(curve) + 1)
    axes.plot(epochs, curve, color=POSITIVE, marker="o" if len(curve) <= 40 else "", markersize=3)
    if curve.max() > 30 * curve.min() > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    else:
        axes.set_ylim(bottom=0)
    axes.set(xlabel="epoch", ylabel="loss")
    axes.xaxis.set_major_locator(ticks())


def leaders(build_up: BuildUp) -> list[int]:
    """The outputs that end highest for the first row."""
    return np.argsort(-build_up.outputs[-1, 0], kind="stable")[:_LEADERS].tolist()


@plot
def rising(axes: Axes, build_up: BuildUp) -> None:
    outputs = build_up.outputs[: _span(build_up), 0]
    axes.plot(outputs[:, :_MOST_LINES], color=GREY, linewidth=0.7, alpha=0.5)
    for unit, colour in reversed(list(zip(leaders(build_up), SERIES, strict=False))):
        axes.plot(outputs[:, unit], color=colour, linewidth=1.8)
    axes.set(xlabel="step", ylabel="output")
    axes.xaxis.set_major_locator(ticks())


@plot
def deciding(axes: Axes, build_up: BuildUp) -> None:
    steps = np.arange(_span(build_up))
    shares = (build_up.decided <= steps[:, None]).mean(axis=1)
    axes.fill_between(steps, shares, step="post", color=POSITIVE, alpha=0.12, linewidth=0)
    axes.step(steps, shares, where="post", color=POSITIVE)
    axes.set(xlabel="step", ylabel="rows decided", ylim=(0, 1.02))
    axes.xaxis.set_major_locator(ticks())
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@plot
def scores(axes: Axes, found: Labelling, network: LayeredNetwork) -> None:
    units = np.arange(network.outputs)
    size = np.clip(120 / len(units), 2, 6)
    axes.bar(units, found.golden.states[0], 0.6, color=SERIES[0], alpha=0.35)
    if core := found.rtl[0]:
        axes.plot(units - 0.12, core.states[0], "o", color=SERIES[1], markersize=size)
    for transient in found.transients[:1]:
        axes.plot(units + 0.12, transient.state, "D", color=SERIES[2], markersize=0.85 * size)
    axes.use_sticky_edges = False
    axes.set(xlabel="output", xlim=(-0.7, len(units) - 0.3))
    axes.xaxis.set_major_locator(ticks())


def _span(build_up: BuildUp) -> int:
    """The steps until the first row's outputs and most rows' labels have all but stopped."""
    away = np.abs(build_up.outputs[:, 0] - build_up.outputs[-1, 0]).max(axis=1)
    moving = np.flatnonzero(away > 0.01 * away.max()).max(initial=0)
    return min(int(1.2 * max(moving, np.quantile(build_up.decided, 0.98))) + 4, len(away))
