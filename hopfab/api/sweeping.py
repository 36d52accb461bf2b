"""Sweeps: a grid of settings, measured on this machine or on a cluster."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hopfab import outputs
from hopfab.arguments import PathLike
from hopfab.golden.errors import InputError
from hopfab.studies import pareto, table
from hopfab.studies.notebook import Notebook
from hopfab.studies.running import Run
from hopfab.studies.study import Study
from hopfab.studies.table import Row
from hopfab.workers import hire

_PLOTTED = {
    "recall": ("recall", "matched"),
    "verify": ("max_error",),
    "fit": ("luts", "recall_us"),
    "yield": ("yield",),
    "solve": ("value",),
    "train": ("accuracy",),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep:
    """A finished study.

    Attributes:
        rows: The table, a dict for each point, as ``pandas.DataFrame`` takes it.
        axes: The columns of the settings that vary.
        jobs: The distinct networks and measurements that the points needed.
        ran: Those of them that had not been finished before.
        files: The table and the plots.
    """

    rows: list[Row]
    axes: list[str]
    jobs: int
    ran: int
    files: tuple[Path, ...]

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if not row["passed"]]

    @property
    def passed(self) -> bool:
        return not self.failed

    @property
    def front(self) -> list[Row]:
        """The points on the Pareto front of area, time and recall."""
        return [row for row in self.rows if row.get("pareto")]

    def __repr__(self) -> str:
        return f"<Sweep: {len(self.rows):,} points, {len(self.failed):,} failed>"


def sweep(
    study: PathLike | Mapping[str, Any],
    output: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Sweep:
    """Measures every point of a grid that is not yet finished, and writes the table and plots.

    Args:
        study: A TOML file, or the same as a dict. Every list in it is an axis.
        output: The folder, which also keeps what is finished.
        workers: How many local processes. Left out, one for each core.
        scheduler: The address of a Dask scheduler, whose workers take their place.
    """
    grid = Study.of(study) if isinstance(study, Mapping) else Study.read(Path(study))
    notebook = Notebook(Path(output))
    notebook.check_writable()
    names = [name for step in grid.steps for name in _PLOTTED.get(step, ())]
    names += ["pareto"] * ("fit" in grid.steps)
    outputs.check_replaceable(notebook.folder / f"{name}.png" for name in names)

    with hire(workers, scheduler) as hired:
        run = Run(grid, notebook, hired)
        rows = run.rows()
    contests = pareto.contests(rows, grid.axes)
    for contest in contests:
        for design in contest.designs:
            for row in design.rows:
                row["pareto"] = design in contest.front
    square = table.squared(rows)
    notebook.write_table(table.as_csv(square))
    plots = _plot(grid, rows, contests, notebook.folder)
    files = notebook.table, *plots
    return Sweep(rows=square, axes=grid.axes, jobs=len(run.outcomes), ran=run.ran, files=files)


def _plot(grid: Study, rows: list[Row], contests: list[pareto.Contest], folder: Path) -> list[Path]:
    """Also removes our plots of an earlier study, which would pass for this one's."""
    from hopfab.report import figures, sweeps

    drawings = {"pareto": sweeps.fronts(contests, grid.axes, pareto.quality_in(rows))}
    for step, names in _PLOTTED.items():
        others = tuple(f"{other}." for other in _PLOTTED if other not in (step, "train"))
        axes = [axis for axis in grid.axes if not axis.startswith(others)]
        drawings |= {name: sweeps.trend(rows, name, axes) for name in names}
    paths = {folder / f"{name}.png": drawing for name, drawing in drawings.items()}
    for stale in (path for path, drawing in paths.items() if drawing is None):
        with contextlib.suppress(InputError):
            outputs.check_replaceable([stale])
            stale.unlink(missing_ok=True)
    return outputs.write({path: figures.png(each) for path, each in paths.items() if each})
