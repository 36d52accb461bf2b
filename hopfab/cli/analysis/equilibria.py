"""The answer about graded units' equilibria."""

from collections.abc import Iterator
from typing import Any

from hopfab.api.analysing import GradedAnalysis
from hopfab.cli.analysis.tables import table
from hopfab.cli.running import Answer
from hopfab.golden.errors import listing
from hopfab.golden.graded.equilibria import Equilibrium

_MOST_UNITS = 4  # whose states and eigenvalues fit in a row


def answer(found: GradedAnalysis) -> Answer:
    facts = {
        "complete": found.complete,
        "symmetric": found.network.model.symmetric,
        "equilibria": list(map(_facts, found.equilibria)),
        "oscillating": found.oscillating and found.oscillating.value,
    }
    return Answer(facts, [*_summary(found), *table(found.equilibria, _row)])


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


def _summary(found: GradedAnalysis) -> Iterator[str]:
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
    if found.oscillating:
        yield f"Random probes that end in an oscillation: {found.oscillating}"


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
