"""One mixed-signal recall as a picture: the controller's signals over the array's voltages."""

import io
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hopfab.analog.frontend import FrontEnd
from hopfab.backends.mixed import Trace
from hopfab.report.plots import SERIES

_STILL = "#b8bec6"
_PULSE = 0.6  # of the space between two signals


def png(trace: Trace, front: FrontEnd) -> bytes:
    """Units that the free run changes are in colour, and the time of loading is shaded."""
    edges = front.period * np.arange(len(trace.closed) + 1)
    loading = np.flatnonzero(trace.closed.all(axis=1))
    moved = np.flatnonzero(trace.high[loading[0] + 1] != (trace.state > 0))
    with matplotlib.style.context("default"):
        figure = Figure(figsize=(9, 7), layout="constrained")
        logic, capacitors, outputs = figure.subplots(3, sharex=True)
        _signals(logic, trace, edges[-1])
        run = trace.throughout
        for axes, volts, label in (
            (capacitors, run.capacitor_volts, "capacitors"),
            (outputs, run.output_volts, "outputs"),
        ):
            axes.plot(run.seconds, volts, color=_STILL, linewidth=0.7)
            axes.set_prop_cycle(color=SERIES)
            for unit in moved:
                axes.plot(run.seconds, volts[:, unit], linewidth=1.5, label=f"unit {unit}")
            axes.set_ylabel(label)
            axes.yaxis.set_major_formatter(EngFormatter("V"))
        for sign in 1, -1:
            outputs.axhline(sign * front.threshold_volts, color="black", linewidth=0.6, ls="--")
        if 0 < len(moved) <= len(SERIES):
            outputs.legend(loc="center right", frameon=False, fontsize="small", ncols=2)
        for axes in figure.axes:
            axes.axvspan(edges[loading[0]], edges[loading[-1] + 1], color="black", alpha=0.05, lw=0)
            axes.spines[["top", "right"]].set_visible(False)
        outputs.set_xlim(0, edges[-1])
        outputs.xaxis.set_major_formatter(EngFormatter("s"))
        logic.set_title(
            f"Result: {trace.status} after {trace.steps} clocks of free run", loc="left"
        )
        figure.savefig(picture := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
    return picture.getvalue()


def _signals(axes: Axes, trace: Trace, seconds: float) -> None:
    comparators = np.hstack([trace.high, trace.low])
    signals: dict[str, Any] = {
        "clk": np.resize([1, 0], 2 * len(trace.closed)),
        "probe beat": trace.taking,
        "switches closed": trace.closed.all(axis=1),
        "a comparator changes": np.diff(comparators, axis=0, prepend=comparators[:1]).any(axis=1),
        "railed, as sampled": np.append(False, trace.railed[:-1]),
        "result beat": trace.sending,
    }
    for row, levels in enumerate(signals.values()):
        moments = np.linspace(0, seconds, len(levels) + 1)
        axes.stairs(_PULSE * levels - row, moments, baseline=None, color="black", linewidth=1)
    axes.set_yticks(_PULSE / 2 - np.arange(len(signals)), list(signals))
    axes.tick_params(axis="y", length=0)
