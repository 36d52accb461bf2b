"""The answer about margins, noise, confusions and damage."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from hopfab.api.analysing import Analysis
from hopfab.cli import answers
from hopfab.cli.analysis.tables import table
from hopfab.cli.running import Answer
from hopfab.golden.analysis.damage import DamageCurve
from hopfab.golden.analysis.noise import Confusion, NoiseCurve
from hopfab.golden.analysis.study import Memory
from hopfab.golden.errors import listing
from hopfab.verification.verdict import Verdict

_COLUMNS = 6  # levels of noise in the text


def answer(found: Analysis) -> Answer:
    noise = found.noise
    facts = {
        "memories": list(map(vars, found.memories)),
        "noise": noise
        and {
            "levels": noise.levels.tolist(),
            "recall": noise.rates.tolist(),
            "probes": noise.trials,
        },
        "confusions": [
            {"pattern": one.pattern, "taken_for": one.taken_for, "share": one.share.value}
            for one in (noise.confusions if noise else ())
        ],
        "fail_soft": {curve.fault: _damage_facts(curve) for curve in found.damage},
        "unmeasured": found.unmeasured,
        "passed": found.passed,
        "checks": answers.of_verdict(Verdict((found.check,))).facts["checks"]
        if found.check
        else [],
    }
    lines = [*_noise_lines(found, noise), *_damage_lines(found)] if noise else []
    return Answer(facts, lines, found.passed)


def _damage_facts(curve: DamageCurve) -> dict[str, Any]:
    sizes = {name: getattr(curve, name) for name in ("sites", "copies", "probes", "noise")}
    return {"faults": curve.faults, "shares": curve.shares, "recall": curve.rates} | sizes


def _noise_lines(found: Analysis, noise: NoiseCurve) -> Iterator[str]:
    stride = max(round(len(noise.levels) / (_COLUMNS + 4)), 1)
    places = range(stride, len(noise.levels), stride)[:_COLUMNS]

    def row(memory: Memory) -> dict[str, str]:
        return {
            "pattern": listing([memory.name]) + " (lost)" * (not memory.held),
            "margin": "" if memory.margin is None else str(memory.margin),
            "radius": "" if memory.radius is None else str(memory.radius),
        } | {
            _noise(noise.levels[place].item()): f"{memory.recall[place]:.1%}"
            if memory.recall
            else ""
            for place in places
        }

    yield ""
    if not found.network.names:
        yield f"There are no patterns, so the first {len(found.memories)} stable states stand in."
    yield f"Recall against noise, from {noise.trials:,} probes a level."
    if any(memory.radius is not None for memory in found.memories):
        yield "With no more wrong units than its radius, a pattern's recall is proved."
    overall = Memory("(all)", True, None, None, noise.rates.tolist())
    yield from table([overall, *found.memories], row)
    yield from table(noise.confusions, _confusion_row, 10)


def _confusion_row(confusion: Confusion) -> dict[str, str]:
    return {
        "pattern": listing([confusion.pattern]),
        "taken for": listing([confusion.taken_for]),
        "with up to 25% noise": f"{confusion.share.value:.2%}",
    }


def _damage_lines(found: Analysis) -> Iterator[str]:
    if not found.damage:
        yield from ["", f"Fail-soft is left out: {found.unmeasured}."]
        return
    first = found.damage[0]
    yield ""
    yield f"Fail-soft, from {first.copies * first.probes:,} probes a level ({_noise(first.noise)})."
    for curve in found.damage:
        yield from table(range(len(curve.rates)), partial(_damage_row, curve))
    yield from ["", str(found.check or "This was not confirmed on RTL.")]


def _damage_row(curve: DamageCurve, level: int) -> dict[str, str]:
    return {
        "connections cut" if curve.fault == "cut" else "weight bits upset": (
            f"{curve.faults[level]:,}"
        ),
        "share": f"{100 * curve.shares[level]:.3g}%",
        "recalled": f"{curve.rates[level]:.1%}",
    }


def _noise(level: float) -> str:
    return f"{level} wrong" if isinstance(level, int) else f"±{level:.2g}"
