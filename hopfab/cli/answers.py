"""The library's results, as JSON and as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopfab.cli.running import Answer
from hopfab.golden.errors import listing

if TYPE_CHECKING:
    from hopfab.api.fitting import Fit
    from hopfab.golden.network import Network
    from hopfab.golden.outcome import Recall
    from hopfab.golden.patterns import Patterns
    from hopfab.verification.verdict import Check, Verdict

_MOST_DRAWN = 8  # probes whose pictures are printed
_WIDEST_DRAWN = 36
_SETTINGS = {
    "binary": ["bits"],
    "dense": [],
    "graded": ["unit", "gain", "alpha", "level"],
    "layered": ["bits", "inputs", "outputs", "labels", "recurrent"],
    "stochastic": ["bits"],
}


def together(*answers: Answer) -> Answer:
    facts = {key: value for answer in answers for key, value in answer.facts.items()}
    lines = [line for answer in answers for line in answer.lines]
    return Answer(facts, lines, all(answer.passed for answer in answers))


def of_files(paths: Sequence[Path]) -> Answer:
    return Answer({"files": list(map(str, paths))}, [f"Wrote {path}" for path in paths])


def of_network(network: Network) -> Answer:
    count = len(network.patterns)
    facts = {
        "units": network.units,
        "kind": network.kind,
        **{name: getattr(network, name) for name in _SETTINGS[network.kind]},
        "rule": network.rule,
        "patterns": count,
        "held": count - len(network.lost),
        "lost": network.lost,
    }
    held = f": {facts['held']} of {count} patterns held" * bool(count)
    return Answer(facts, [f"{network}{held}"])


def of_recall(recall: Recall, probes: Patterns) -> Answer:
    columns: dict[str, list[Any]] = {
        "probe": list(map(probes.name, range(len(recall)))),
        "status": recall.status,
        "match": recall.matches,
    }
    for name in "flips", "steps", "cycles":
        if (counts := getattr(recall, name)) is not None:
            columns[name] = counts.tolist()
    if recall.failures:
        columns["reason"] = list(map(recall.failures.get, range(len(recall))))
    keys = *columns, "state"
    states: list[Any] = list(recall.states)
    for row in recall.failures:
        states[row] = None
    rows = zip(*columns.values(), states, strict=True)
    facts = {"results": [dict(zip(keys, row, strict=True)) for row in rows]}
    return Answer(facts, _recall_lines(columns, recall, probes), not recall.failures)


def _recall_lines(columns: dict[str, list[Any]], recall: Recall, probes: Patterns) -> Iterator[str]:
    shape, graded = recall.network.shape, recall.network.kind in ("graded", "layered")
    drawn = shape and shape[1] <= _WIDEST_DRAWN and len(recall) <= _MOST_DRAWN
    table = [[name, *map(_cell, cells)] for name, cells in columns.items() if name != "reason"]
    if not drawn:
        texts = enumerate(map(_outputs, recall.states.tolist()) if graded else _digits(recall))
        table.append(["state", *("-" if row in recall.failures else text for row, text in texts)])
    widths = [max(map(len, column)) for column in table]
    for row, cells in enumerate(zip(*table, strict=True), -1):
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
        if row in recall.failures:
            yield f"    {recall.failures[row]}"
        elif drawn and row >= 0:
            pair = probes.values[row].reshape(shape), recall.states[row].reshape(shape)
            for lines in zip(*pair, strict=True):
                yield "    " + "    ".join(map(_pixels, lines))


def _outputs(state: Iterable[float]) -> str:
    return " ".join(f"{output:+.4f}" for output in state)


def _digits(recall: Recall) -> Iterator[str]:
    codes = (recall.states > 0).view("u1") + ord("0")
    return (row.tobytes().decode() for row in codes)


def _cell(value: object) -> str:
    return listing([value]) if isinstance(value, str) else "-" if value is None else str(value)


def _pixels(line: Iterable[float]) -> str:
    return "".join("#" if unit > 0 else "." if unit < 0 else "?" for unit in line)


def of_verdict(verdict: Verdict) -> Answer:
    facts = {
        "passed": verdict.passed,
        "checks": list(map(_check_facts, verdict.checks)),
        "evidence": verdict.evidence and str(verdict.evidence),
    }
    return Answer(facts, str(verdict).splitlines(), verdict.passed)


def _check_facts(check: Check) -> dict[str, Any]:
    names = (
        "on",
        "what",
        "passed",
        "probes",
        "mismatches",
        "undecided",
        "max_error",
        "problems",
        "exercised",
    )
    facts = {name: getattr(check, name) for name in names if getattr(check, name) is not None}
    if check.first:
        probe = None if check.first.probe is None else check.first.probe.tolist()
        facts["first_mismatch"] = {
            "name": check.first.name,
            "where": check.first.where,
            "probe": probe,
        }
    return facts


def of_fit(fit: Fit) -> Answer:
    lines = [
        f"{fit.device}: {fit.core}",
        f"area    {fit.luts:,} LUT4, {fit.ffs:,} flip-flops, {fit.brams} block RAMs"
        + f", {fit.dsps} multipliers" * bool(fit.dsps),
        f"clock   {fit.fmax_mhz:.1f} MHz, set by the path from {' to '.join(fit.critical_path)}",
        f"recall  {fit.recall_us:.3g} µs, {fit.cycles:.1f} cycles",
    ]
    return Answer(vars(fit), lines)
