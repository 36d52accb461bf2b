"""The answer about fixed points and cycles."""

from collections.abc import Iterator
from typing import Any

from hopfab.api.analysing import BinaryAnalysis
from hopfab.cli.analysis.tables import table
from hopfab.cli.running import Answer
from hopfab.golden.analysis.cycles import Cycle
from hopfab.golden.analysis.landscape import FixedPoint
from hopfab.golden.errors import listing
from hopfab.golden.patterns import States

_MOST_UNITS = 40  # whose state fits in a row


def answer(found: BinaryAnalysis) -> Answer:
    facts = {
        "fixed_points": found.fixed_points,
        "exact": found.exact,
        "complete": found.complete,
        "classes": found.classes,
        "points": list(map(_facts, found.points)),
        "update": found.schedule.update,
        "probes": found.spurious.trials,
        "endings": {ending: share.value for ending, share in found.endings.items()},
        "spurious": found.spurious.value,
        "cycles": [
            {"period": cycle.period, "state": cycle.state.tolist(), "basin": cycle.basin.value}
            for cycle in found.cycles
        ],
    }
    points, cycles = table(found.points, _row), table(found.cycles, _cycle_row, 10)
    return Answer(facts, [*_summary(found), *points, *cycles])


def _facts(point: FixedPoint) -> dict[str, Any]:
    return {
        "state": point.state.tolist(),
        "class": point.origin.kind,
        "terms": point.origin.terms,
        "distance": point.origin.distance,
        "energy": point.energy,
        "basin": point.basin.value,
    }


def _summary(found: BinaryAnalysis) -> Iterator[str]:
    count = f"{found.fixed_points:,} fixed point{'s' * (found.fixed_points != 1)}"
    yield f"{found.network}: {'exactly' if found.exact else 'at least'} {count}"
    if not found.exact:
        yield "This is a sample, not a count: to count them all would pass --budget."
    elif not found.complete:
        yield f"They are too many to list, so a sample of {len(found.points):,} follows."
    if classes := [f"{kind} {number:,}" for kind, number in found.classes.items() if number]:
        yield f"By class: {', '.join(classes)}"
    ends = [f"{ending} {share.value:.1%}" for ending, share in found.endings.items() if share.count]
    probes = f"{found.spurious.trials:,} random probes ({found.schedule.update})"
    yield f"Where {probes} end: {', '.join(ends)}"
    if found.network.names:
        yield f"In a spurious state: {found.spurious}"
    if found.endings["unfinished"].count:
        yield "An unfinished probe had closed no cycle yet; a higher --limit follows it further."


def _row(point: FixedPoint) -> dict[str, str]:
    return {
        "class": point.origin.kind,
        "energy": "" if point.energy is None else f"{point.energy:z.15g}",
        "basin": f"{point.basin.value:.2%}",
        "state": _signs(point.state),
        "which": listing([str(point.origin)]),
    }


def _cycle_row(cycle: Cycle) -> dict[str, str]:
    return {
        "cycle of period": str(cycle.period),
        "basin": f"{cycle.basin.value:.2%}",
        "through": _signs(cycle.state),
    }


def _signs(state: States) -> str:
    return "".join("-+"[high] for high in (state > 0).tolist()) * (len(state) <= _MOST_UNITS)
