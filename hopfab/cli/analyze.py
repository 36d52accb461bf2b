"""The ``analyze`` command."""

from pathlib import Path
from typing import Any

import click

import hopfab
from hopfab.cli import answers, options
from hopfab.cli.running import Answer, answering


@click.command()
@options.network
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Draw the findings, or 2 or 3 graded units' phase portrait: .png or .svg.",
)
@click.option(
    "--update",
    type=click.Choice(["async", "sync"]),
    default="async",
    help="Sweep threshold units in order, or update all at once.",
)
@click.option("--limit", default=256, help="The most steps, or time constants, of a recall.")
@click.option(
    "--probes", type=int, metavar="K", help="Random probes for the basins.  [default: up to 10,000]"
)
@click.option(
    "--budget",
    type=int,
    help="The most steps for a count beyond 30 units, or boxes for graded units' proof.  "
    "[default: a few seconds' worth]",
)
@click.option("--rtl/--no-rtl", default=True, help="Confirm a sample of fail-soft on the core.")
@options.seed
@answering
def analyze(net: Path, output: Path | None, **rest: Any) -> Answer:
    """Find fixed points and cycles, or equilibria; measure basins, margins and fail-soft."""
    from hopfab.api.analysing import MOST_DRAWN_UNITS, GradedAnalysis
    from hopfab.cli.analysis import equilibria, landscape, resilience

    found = hopfab.analyze(net, output, **rest)
    graded = isinstance(found, GradedAnalysis)
    ends = (
        equilibria.answer(found) if isinstance(found, GradedAnalysis) else landscape.answer(found)
    )
    drawable = graded and not output and found.network.units <= MOST_DRAWN_UNITS
    hint = Answer({}, ["", "For the phase portrait, add -o portrait.png"] * drawable)
    files = answers.of_files([output] if output else [])
    return answers.together(ends, resilience.answer(found), hint, files)
