"""The ``analyze`` command, and its answer."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hopfab
from hopfab.cli import answers, options
from hopfab.cli.running import Answer, answering
from hopfab.golden.errors import listing

if TYPE_CHECKING:
    from hopfab.golden.graded.equilibria import Equilibria, Equilibrium

_MOST_ROWS = 40
_MOST_UNITS = 4  # whose states and eigenvalues fit in a row


@click.command()
@options.network
@click.option(
    "-o", "--output", type=options.PATH, help="Draw 2 or 3 units' phase portrait: .png or .svg."
)
@click.option(
    "--budget", type=int, help="The most boxes for the proof.  [default: a few seconds' worth]"
)
@options.seed
@answering
def analyze(net: Path, output: Path | None, **rest: Any) -> Answer:
    """Find a graded network's equilibria, and tell which are stable."""
    from hopfab.analysing import MOST_DRAWN_UNITS

    found = hopfab.analyze(hopfab.load(net), output, **rest)
    facts = {
        "complete": found.complete,
        "symmetric": found.network.model.symmetric,
        "equilibria": list(map(_facts, found.equilibria)),
    }
    lines = [*_summary(found), "", *_table(found)]
    if not output and found.network.units <= MOST_DRAWN_UNITS:
        lines += ["", "For the phase portrait, add -o portrait.png"]
    return answers.together(Answer(facts, lines), answers.of_files([output] if output else []))


def _facts(point: Equilibrium) -> dict[str, Any]:
    facts = {
        "state": point.state.tolist(),
        "stable": point.stable,
        "kind": point.kind,
        "match": point.match,
        "energy": point.energy,
        "growth": point.growth,
        "eigenvalues": point.eigenvalues.real.tolist(),
    }
    if point.energy is None:
        facts["eigenvalues_imaginary"] = point.eigenvalues.imag.tolist()
    return facts


def _summary(found: Equilibria) -> Iterator[str]:
    count, network = len(found.equilibria), found.network
    yield f"{network}: {count} equilibri{'um' if count == 1 else 'a'}, {len(found.stable)} stable"
    if found.complete:
        yield "The search is complete: it proved that there are no others."
    else:
        yield "The search is incomplete: there may be others."
    held = {point.match for point in found.stable}
    if lost := [name for name in network.names if name not in held]:
        yield f"No stable equilibrium was found at: {listing(lost)}"
    if not network.model.symmetric:
        yield "T is asymmetric, so there is no energy; stability follows the growth rate, not J."


def _table(found: Equilibria) -> Iterator[str]:
    rows = [_row(point) for point in found.equilibria[:_MOST_ROWS]]
    columns = [
        [name, *(row[name] or "-" for row in rows)]
        for name in (rows[0] if rows else ())
        if any(row[name] for row in rows)
    ]
    widths = [max(map(len, column)) for column in columns]
    for cells in zip(*columns, strict=True):
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
    if len(found.equilibria) > len(rows):
        yield f"and {len(found.equilibria) - len(rows)} more, which --json lists"


def _row(point: Equilibrium) -> dict[str, str]:
    row = {
        "kind": point.kind,
        "match": "" if point.match is None else listing([point.match]),
        "energy": "" if point.energy is None else _number(point.energy),
        "growth": _number(point.growth),
    }
    eigenvalues = list(map(_number, point.eigenvalues.tolist()))
    if len(point.state) > _MOST_UNITS:
        return row | {"eigenvalues of J": f"{eigenvalues[0]} to {eigenvalues[-1].strip()}"}
    return row | {
        "state": " ".join(map(_number, point.state)),
        "eigenvalues of J": " ".join(eigenvalues),
    }


def _number(value: complex) -> str:
    shown = value if value.imag else value.real
    return format(shown, " z.4f" if abs(value) < 1e6 else " .3e")
