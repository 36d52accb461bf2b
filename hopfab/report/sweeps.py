"""A sweep's plots: each figure against the axes, and the Pareto front."""

import textwrap
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfab.report.figures import INK, styled
from hopfab.studies.pareto import Contest
from hopfab.studies.table import Row, grouped, is_seed

_MOST_LINES, _MOST_PANELS, _MOST_NAMED = 10, 9, 12
_ACROSS = 3
_WIDE_RANGE = 16  # from which an axis is logarithmic
_LABELS = {"luts": "LUTs", "recall_us": "time for a recall, µs"}


def trend(rows: Sequence[Row], name: str, axes: Sequence[str]) -> Figure | None:
    """One axis runs along, one has a line for each value, one a panel; the rest are averaged."""
    if not axes or not (rows := [row for row in rows if name in row]):
        return None
    values = {axis: list(dict.fromkeys(row[axis] for row in rows)) for axis in axes}
    along, *rest = sorted(
        axes, key=lambda axis: (is_seed(axis), not _numeric(values[axis]), -len(values[axis]))
    )
    few = [axis for axis in rest if not is_seed(axis) and len(values[axis]) <= _MOST_LINES]
    lines, panels = few[:1], [axis for axis in few[1:2] if len(values[axis]) <= _MOST_PANELS]
    averaged = [axis for axis in rest if axis not in lines + panels]
    numeric, groups = _numeric(values[along]), grouped(rows, panels)
    colours = {key: f"C{place}" for place, key in enumerate(grouped(rows, lines))}
    with styled():
        drawing, plots = _panels(len(groups))
        handles = {}
        for plot, (key, panel) in zip(plots, groups.items(), strict=True):
            for label, line in grouped(panel, lines).items():
                xs, ys = zip(*_means(line, along, name, values[along]), strict=True)
                style = "o-" if numeric else "o"
                (handles[label],) = plot.plot(xs, ys, style, color=colours[label], markersize=4)
            plot.set_title(_described(panels, key), fontsize="medium")
            plot.set_xlabel(along)
            if not numeric:
                plot.set_xticks(range(len(values[along])), map(_short, values[along]))
            elif 0 < _WIDE_RANGE * min(values[along]) <= max(values[along]):
                plot.set_xscale("log")
            if numeric and len(values[along]) <= _MOST_LINES:
                plot.set_xticks(values[along], [f"{value:g}" for value in values[along]])
                plot.minorticks_off()
        for plot in plots[::_ACROSS]:
            plot.set_ylabel(_LABELS.get(name, name))
        if lines:
            labels = [_short(value) for (value,) in handles]
            drawing.legend(
                handles.values(), labels, title=lines[0], loc="outside right center", frameon=False
            )
        if averaged:
            drawing.suptitle(f"Means over {', '.join(averaged)}", fontsize="medium")
    return drawing


def fronts(contests: Sequence[Contest], axes: Sequence[str], quality: str | None) -> Figure | None:
    """Time against area, coloured by recall. Designs on the front are ringed, and named."""
    if not (shown := contests[:_MOST_PANELS]):
        return None
    named = [axis for axis in axes if not is_seed(axis) and axis not in shown[0].conditions]
    worst = min(0.9, *(design.quality for contest in shown for design in contest.designs))
    with styled():
        drawing, plots = _panels(len(shown), height=4.2)
        for plot, contest in zip(plots, shown, strict=True):
            designs = sorted(contest.designs, key=lambda design: design.quality)
            dots = plot.scatter(
                [design.luts for design in designs],
                [design.recall_us for design in designs],
                c=[design.quality for design in designs],
                vmin=worst,
                vmax=1,
            )
            best = {(design.luts, design.recall_us): design for design in contest.front}
            luts, times = zip(*best, strict=True)
            plot.scatter(luts, times, s=130, facecolors="none", edgecolors=INK)
            for rank, place in enumerate(sorted(best) if len(best) <= _MOST_NAMED else []):
                label = ", ".join(_short(best[place].rows[0][axis]) for axis in named)
                offset = 7, -11 if rank % 2 else 5
                plot.annotate(label, place, offset, textcoords="offset points", fontsize=7)
            title = _described(list(contest.conditions), list(contest.conditions.values()))
            plot.set_title(title, fontsize="medium")
            plot.set_xlabel(_LABELS["luts"])
            plot.margins(0.2)
            plot.locator_params("x", nbins=5)
        for plot in plots[::_ACROSS]:
            plot.set_ylabel(_LABELS["recall_us"])
        if quality:
            drawing.colorbar(dots, ax=plots, label=quality)
        title = "Ringed: the Pareto front" + f", by {', '.join(named)}" * bool(named)
        drawing.suptitle(textwrap.fill(title, 70), fontsize="medium")
    return drawing


def _panels(count: int, height: float = 3.4) -> tuple[Figure, list[Axes]]:
    across, down = min(count, _ACROSS), -(-count // _ACROSS)
    drawing = Figure(figsize=(3 + 3 * across, height * down), layout="constrained")
    plots = list(drawing.subplots(down, across, sharey=True, squeeze=False).flat)
    for plot in plots:
        plot.spines[["top", "right"]].set_visible(False)
        plot.grid(alpha=0.25)
    for spare in plots[count:]:
        spare.remove()
    return drawing, plots[:count]


def _means(rows: list[Row], along: str, name: str, values: list[Any]) -> list[tuple[float, float]]:
    """At each value of an axis, or if those are words, at their places."""
    numeric = _numeric(values)
    return sorted(
        (value if numeric else values.index(value), fmean(row[name] for row in same))
        for (value,), same in grouped(rows, [along]).items()
    )


def _numeric(values: Sequence[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _described(columns: Sequence[str], values: Sequence[Any]) -> str:
    return "\n".join(f"{name} = {_short(each)}" for name, each in zip(columns, values, strict=True))


def _short(value: Any) -> str:
    text = " ".join(str(value).split())
    return text if len(text) <= 20 else f"…{text[-19:]}"
