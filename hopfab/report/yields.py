"""The plot of yield against the resistors' tolerance."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter

from hopfab.golden.shares import Share
from hopfab.report.figures import GREY, INK, styled
from hopfab.report.pictures import POSITIVE

_FLAT = 25  # the range of tolerances that is shown before the yield begins to fall


def figure(
    title: str, curve: Mapping[float, Share], asked: tuple[float, Share], wanted: float | None
) -> Figure:
    """The curve in its confidence band, with the tolerance that was ``asked`` about marked."""
    tolerance, held = asked
    knee = next((at for at, share in curve.items() if share != curve[min(curve)]), max(curve))
    tolerances = [at for at in curve if at >= min(knee / _FLAT, tolerance or knee)]
    lows, highs = np.transpose([curve[at].interval for at in tolerances])
    values = [curve[at].value for at in tolerances]
    with styled():
        drawing = Figure(figsize=(7, 4.2), layout="constrained")
        axes = drawing.subplots()
        band = f"95% interval, {curve[tolerances[0]].trials} circuits a point"
        axes.fill_between(tolerances, lows, highs, color=POSITIVE, alpha=0.15, lw=0, label=band)
        axes.plot(tolerances, values, "o-", color=POSITIVE, markersize=3.5)
        if wanted is not None:
            axes.axhline(wanted, color=GREY, lw=0.8, ls="--", label=f"wanted: {100 * wanted:g}%")
        if tolerance:
            label = f"{100 * tolerance:g}% resistors: {held.count} of {held.trials}"
            axes.plot(tolerance, held.value, "D", color=INK, label=label)
        axes.set(xscale="log", ylim=(-0.03, 1.03))
        axes.set(xlabel="resistors' tolerance, ±", ylabel="circuits that hold every pattern")
        axes.set_title(textwrap.fill(title, 80), fontsize="medium")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.minorticks_off()
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    return drawing
