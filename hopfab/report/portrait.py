"""The phase portrait of two or three graded units, over their energy.

Three units are shown along each axis in turn, over the least energy on the line of sight. A network
with asymmetric weights has no energy, and is shown over its speed.
"""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, LinearSegmentedColormap
from matplotlib.contour import QuadContourSet
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.graded.equilibria import Equilibria
from hopfab.report import figures, streamlines
from hopfab.report.figures import GREY, INK, drawable, styled
from hopfab.report.plots import SERIES

Plane = list[int]
"""The two units on a panel's axes."""

_SHADES = LinearSegmentedColormap.from_list("depth", ["#b9c4d6", "#e2e7f0", "#fbfcfe"])
_LONGEST_NAME = 24
_MARKERS: dict[str, dict[str, Any]] = {
    "stable": {"marker": "o", "markersize": 9, "mfc": INK, "mec": "white"},
    "saddle": {"marker": "X", "markersize": 10, "mfc": INK, "mec": "white"},
    "source": {"marker": "o", "markersize": 8, "mfc": "white", "mec": INK},
    "marginal": {"marker": "D", "markersize": 7, "mfc": "white", "mec": INK},
}
_EDGE: dict[str, Any] = {"color": INK, "linewidth": 1.1, "linestyle": (0, (4, 3))}
_RIM = 0.995
_LEVELS = 18
_SHORTEST_WITH_ARROW = 30  # points


def svg(found: Equilibria) -> str:
    return figures.svg(figure(found))


def figure(found: Equilibria) -> Figure:
    """Trajectories take the colour of the state in which they end."""
    model, units = found.network.model, found.network.units
    planes = [list(pair) for pair in itertools.combinations(range(units), 2)]
    outflows = streamlines.outflows(found)
    edges = streamlines.basin_edges(found) if units == 2 else []
    drawn = [*edges, *(line.outputs for line in outflows)]
    lines = streamlines.spread(found, drawn, spacing=0.13 if units == 2 else 0.6)

    with styled():
        drawing = Figure(figsize=(6.8, 6.3) if units == 2 else (12.6, 4.5), layout="compressed")
        panels = drawing.subplots(1, len(planes), squeeze=False)[0]
        shading = _draw_landscape(list(zip(panels, planes, strict=True)), model)
        for axes, plane in zip(panels, planes, strict=True):
            for line in lines:
                _draw_line(axes, line, plane, width=0.8)
            for line in outflows:
                _draw_line(axes, line, plane, width=1.8)
            for edge in edges:
                axes.plot(*edge.T, **_EDGE)
            _draw_equilibria(axes, found, plane)
            axes.set(xlim=(-1, 1), ylim=(-1, 1), aspect=1)
            axes.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5))
            axes.set(xlabel=f"v{'₀₁₂'[plane[0]]}", ylabel=f"v{'₀₁₂'[plane[1]]}")

        height = "energy" if model.symmetric else "speed"
        label = height if units == 2 else f"least {height} along the hidden axis"
        bar = drawing.colorbar(shading, ax=panels, label=label, aspect=35, pad=0.02)
        ticks = list(shading.levels)[1::4]
        bar.set_ticks(ticks, labels=[f"{tick:.3g}" for tick in ticks])
        bar.minorticks_off()
        drawing.suptitle(drawable(str(found.network)))
        _draw_legend(drawing, found, bool(edges))
    return drawing


def _draw_landscape(panels: list[tuple[Axes, Plane]], model: ContinuousModel) -> QuadContourSet:
    units = len(model.weights)
    marks = np.linspace(-_RIM, _RIM, 241 if units == 2 else 121)
    potentials = np.stack(np.meshgrid(*[model.potentials(marks)] * units, indexing="ij"), axis=-1)
    if model.symmetric:
        heights = model.energy(potentials)
    else:
        heights = np.linalg.norm(model.rates(potentials), axis=-1)
    views = [heights.min(axis=tuple(set(range(units)) - set(plane))) for _, plane in panels]

    # Bands of growing area, since the wells are shallow beside the walls.
    levels = np.unique(np.quantile(views, np.linspace(0, 1, _LEVELS + 1) ** 1.6))
    norm = BoundaryNorm(levels, _SHADES.N)
    for (axes, _), view in zip(panels, views, strict=True):
        shading = axes.contourf(marks, marks, view.T, levels, cmap=_SHADES, norm=norm)
        axes.contour(marks, marks, view.T, levels, colors="white", linewidths=0.5, linestyles="-")
    return shading


def _draw_line(axes: Axes, line: streamlines.Streamline, plane: Plane, width: float) -> None:
    points = line.outputs[:, plane]
    colour = GREY if line.basin is None else SERIES[line.basin % len(SERIES)]
    axes.plot(*points.T, color=colour, linewidth=width)
    if len(points) > _SHORTEST_WITH_ARROW:
        tail = min(len(points) // 2, 150)
        arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 0, "shrinkA": 0, "shrinkB": 0}
        arrow["mutation_scale"] = 7 + 5 * width
        axes.annotate("", points[tail + 8], points[tail], arrowprops=arrow)


def _draw_equilibria(axes: Axes, found: Equilibria, plane: Plane) -> None:
    for point in reversed(found.equilibria):
        x, y = point.state[plane]
        axes.plot(x, y, **_MARKERS[point.kind], clip_on=False, zorder=5)
        if point.match is not None:
            axes.annotate(
                drawable(point.match[:_LONGEST_NAME] + "…" * (len(point.match) > _LONGEST_NAME)),
                (x, y),
                (-9 if x > 0.6 else 9, -9 if y > 0.85 else 9),
                textcoords="offset points",
                horizontalalignment="right" if x > 0.6 else "left",
                verticalalignment="center",
                path_effects=[withStroke(linewidth=3, foreground="white")],
                zorder=6,
            )


def _draw_legend(drawing: Figure, found: Equilibria, has_edges: bool) -> None:
    kinds = [kind for kind in _MARKERS if any(point.kind == kind for point in found.equilibria)]
    keys = [Line2D([], [], linestyle="", label=kind, **_MARKERS[kind]) for kind in kinds]
    if has_edges:
        keys.append(Line2D([], [], label="edge of a basin", **_EDGE))
    drawing.legend(handles=keys, loc="outside lower center", ncols=5, frameon=False)
