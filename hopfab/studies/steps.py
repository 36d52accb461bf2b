"""What each table of a study does: a call of a public function, and its result as figures."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import hopfab
from hopfab.golden.errors import InputError

Figures: TypeAlias = dict[str, Any]
"""By column. But ``network`` is a saved network's bytes, and ``failure`` why a check failed."""


def store(patterns: Any, **keywords: Any) -> Figures:
    network = hopfab.store(patterns, **keywords)
    return {
        "network": network.to_bytes(),
        "units": network.units,
        "patterns": len(network.patterns),
        "lost": len(network.lost),
        "bits": getattr(network, "bits", None),
    }


def train(data: Any, hidden: list[int] | None = None, **keywords: Any) -> Figures:
    network = hopfab.train(data, hidden=hidden, **keywords)
    return {
        "network": network.to_bytes(),
        "accuracy": network.accuracy,
        "float_accuracy": network.float_accuracy,
        "epochs": len(network.curve),
    }


def recall(
    network: Path, probes: Any = None, noise: float = 0.1, samples: int = 1000, **keywords: Any
) -> Figures:
    import numpy as np

    from hopfab.arguments import as_network
    from hopfab.golden.analysis.noise import noise_levels, noisy, sources
    from hopfab.golden.analysis.trials import recalled

    net, rng = as_network(network), np.random.default_rng(keywords["seed"])
    if probes is not None:
        result = hopfab.recall(net, probes, **keywords)
        figures = {"matched": np.mean([match is not None for match in result.matches])}
    elif len(net.patterns):
        wanted = net.patterns[sources(net, samples, rng)]
        probes = noisy(wanted, noise_levels(net, np.full(samples, noise)), rng)
        result = hopfab.recall(net, probes, **keywords)
        figures = {"recall": recalled(result, wanted).mean()}
    else:
        raise InputError("The network has no patterns to draw probes from; give [recall] probes")
    counts = {"steps": result.steps, "flips": result.flips, "cycles": result.cycles}
    figures["settled"] = np.mean([status == "settled" for status in result.status])
    figures |= {name: each.mean() for name, each in counts.items() if each is not None}
    failure = next(iter(result.failures.values()), None)
    return {name: float(value) for name, value in figures.items()} | {"failure": failure}


def verify(network: Path, **keywords: Any) -> Figures:
    verdict = hopfab.verify(network, evidence=network.parent, **keywords)
    errors = [check.max_error for check in verdict.checks if check.max_error is not None]
    reasons = [reason for check in verdict.checks for reason in (check.first, *check.problems)]
    return {
        "verified": verdict.passed,
        "mismatches": sum(check.mismatches for check in verdict.checks),
        "max_error": max(errors, default=None),
        "failure": next((str(reason) for reason in reasons if reason), None),
    }


def fit(network: Path, **keywords: Any) -> Figures:
    fitted = hopfab.fit(network, **keywords)
    names = "luts", "ffs", "brams", "dsps", "fmax_mhz", "recall_us"
    return {name: getattr(fitted, name) for name in names}


def estimate_yield(network: Path, **keywords: Any) -> Figures:
    from hopfab.analog.imperfections.kinds import BY_KEYWORD

    flaws = [BY_KEYWORD[name](keywords.pop(name)) for name in BY_KEYWORD if name in keywords]
    found = hopfab.estimate_yield(network, imperfections=flaws, **keywords)
    low, high = found.held.interval
    allowance = asdict(found.allowance) if found.allowance else {}
    return {
        "yield": found.held.value,
        "yield_low": low,
        "yield_high": high,
        "imperfect_recall": found.recalled.value,
        "most_tolerance": allowance.get("tolerance"),
        "most_offset_volts": allowance.get("offset_volts"),
        "failure": None if found.passed else "ngspice did not agree with the golden model",
    }


def solve(problem: Path, **keywords: Any) -> Figures:
    solved = hopfab.solve(problem, **keywords)
    return {
        "value": solved.value,
        "reached": solved.reached,
        "sweeps": solved.found.repeat.sweeps,
        "runs": solved.found.repeat.runs,
        "failure": None if solved.passed else str(solved).partition("\n")[0],
    }


STEPS: dict[str, Callable[..., Figures]] = {
    "store": store,
    "train": train,
    "recall": recall,
    "verify": verify,
    "fit": fit,
    "yield": estimate_yield,
    "solve": solve,
}
