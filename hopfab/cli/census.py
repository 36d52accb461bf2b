"""The ``census`` command, and its answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

import hopfab
from hopfab.cli.running import Answer, answering

if TYPE_CHECKING:
    from hopfab.golden.census import Census


# Unknown options pass as M, so that -1 is refused as a number and not as a flag.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("m", type=int)
@answering
def census(m: int) -> Answer:
    """Count the fixed points of M orthogonal patterns, for any N.

    The weights are Hebb's, with the diagonal kept. M is from 1 to 8.
    """
    found = hopfab.census(m)
    facts = {
        "patterns": found.patterns,
        "fixed_points": found.fixed_points,
        "orthants": found.orthants,
        "odd_mixtures": found.odd_mixtures,
        "classes": list(map(asdict, found.classes)),
    }
    return Answer(facts, [*_table(found), "", *_summary(found)])


def _table(found: Census) -> Iterator[str]:
    digits = len(str(max(each.weights[0] for each in found.classes)))
    rows = [("weights", "states", "fixed")]
    for each in found.classes:
        weights = " ".join(f"{weight:{digits}}" for weight in each.weights)
        rows.append((weights, f"{each.size:,}", "yes" if each.fixed else "no"))
    left, middle, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    for weights, size, fixed in rows:
        yield f"{weights:<{left}}  {size:>{middle}}  {fixed}"


def _summary(found: Census) -> Iterator[str]:
    m, fixed = found.patterns, sum(each.fixed for each in found.classes)
    yield f"{m} orthogonal pattern{'s' * (m > 1)}: {found.fixed_points:,} fixed points"
    yield f"  patterns and inverses         {2 * m}"
    yield f"  spurious                      {found.fixed_points - 2 * m:,}"
    yield f"  odd mixtures (lower bound)    {found.odd_mixtures:,}"
    yield f"  orthants met (upper bound)    {found.orthants:,}"
    yield f"  classes                       {len(found.classes):,}, of which {fixed:,} fixed"
    yield "This is for Hebb's rule with the diagonal kept, and leaves out states with a zero field."
    if m > 1:
        yield f"N is any multiple of {2 ** (m - 1)}, with each combination of signs equally common."
