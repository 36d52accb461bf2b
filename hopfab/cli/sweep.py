"""The ``sweep`` command, and its answer."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hopfab
from hopfab.cli import answers, options
from hopfab.cli.running import Answer, answering

if TYPE_CHECKING:
    from hopfab.api.sweeping import Sweep

_MOST_FAILURES = 5


@click.command()
@click.argument("study", type=options.PATH)
@options.to_folder
@click.option("--workers", type=int, metavar="N", help="Local processes.  [default: one a core]")
@options.scheduler
@answering
def sweep(study: Path, output: Path, **rest: Any) -> Answer:
    """Measure a grid of settings; write a table, plots and the Pareto front.

    STUDY is a TOML file. Its tables are [store] or [train], and any of [recall], [verify], [fit],
    [yield] and [solve], with those commands' options; each list is an axis. Run it again to resume.
    """
    swept = hopfab.sweep(study, output, **rest)
    facts = {
        "points": len(swept.rows),
        "failed": len(swept.failed),
        "jobs": swept.jobs,
        "ran": swept.ran,
        "rows": swept.rows,
        "passed": swept.passed,
    }
    return answers.together(
        Answer(facts, _lines(swept), swept.passed), answers.of_files(swept.files)
    )


def _lines(swept: Sweep) -> Iterator[str]:
    yield (
        f"{len(swept.rows):,} points, {len(swept.failed):,} failed; "
        f"{swept.ran:,} jobs were run, and {swept.jobs - swept.ran:,} were already finished"
    )
    firsts = {row["failure"]: row for row in reversed(swept.failed)}
    for failure, row in list(reversed(firsts.items()))[:_MOST_FAILURES]:
        where = ", ".join(f"{axis} = {row[axis]}" for axis in swept.axes)
        yield f"FAIL  {where}\n      {failure}"
    if swept.front:
        yield f"{len(swept.front):,} points are on the Pareto front"
