"""The ``solve`` command, and its answer."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hopfab
from hopfab.cli import answers, options
from hopfab.cli.options import PATH, given
from hopfab.cli.running import Answer, answering

if TYPE_CHECKING:
    from hopfab.api.solving import Solution

_MOST_PRINTED = 2000  # variables


@click.command()
@click.argument("problem", type=PATH)
@click.option(
    "--format",
    type=click.Choice(["maxcut", "qubo", "ising", "tour"]),
    help="What the file holds.  [default: by its name and content]",
)
@click.option("--on", type=click.Choice(["golden", "rtl", "spice"]), default="golden")
@click.option("--seconds", type=float, metavar="S", help="Stop after this long.")
@click.option("--sweeps", type=int, help="Stop after this many visits to each unit.")
@click.option("--runs", type=int, help="On rtl or spice, stop after this many anneals.")
@click.option("--target", type=float, help="Stop at this cut, value or length; fail short of it.")
@click.option("-o", "--output", type=PATH, metavar="NET", help="Save the network as this .npz.")
@click.option("--report", type=PATH, metavar="HTML", help="Plot the search, and draw the answer.")
@click.option(
    "--bits", type=int, help="The width of a weight, for rtl and -o.  [default: as needed]"
)
@options.seed
@answering
@options.circuit
def solve(problem: Path, **rest: Any) -> Answer:
    """Anneal a Max-Cut, QUBO or Ising problem, or a tour.

    PROBLEM is a G-set, Biq Mac, qbsolv or TSPLIB file, a table of a matrix or of coordinates, or a
    network that -o saved. Ctrl-C gives the best so far.
    """
    solved = hopfab.solve(problem, **given(**rest))
    found, solution = solved.found, solved.solution
    facts = {
        "problem": solved.problem.kind,
        "on": solved.on,
        "value": solved.value,
        "solution": None if solution is None else solution.tolist(),
        "reached": solved.reached,
        "seconds": found.seconds,
        **given(sweeps=found.repeat.sweeps, runs=found.repeat.runs),
        "seed": found.repeat.seed,
        "interrupted": found.interrupted,
    }
    return answers.together(
        Answer(facts, _lines(solved), solved.passed), answers.of_files(solved.files)
    )


def _lines(solved: Solution) -> Iterator[str]:
    yield str(solved)
    if (solution := solved.solution) is None:
        return
    if solved.problem.kind == "tour":
        yield " ".join(map(str, solution))
    elif len(solution) > _MOST_PRINTED:
        yield "--json gives the solution."
    else:
        low, high = "01" if solved.problem.kind == "qubo" else "-+"
        yield "".join(high if each > 0 else low for each in solution)
