"""The ``yield`` command, and its answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hopfab
from hopfab.analog.scale import Scale
from hopfab.cli import answers, options
from hopfab.cli.running import Answer, answering
from hopfab.golden.errors import listing

if TYPE_CHECKING:
    from hopfab.api.yielding import Allowance, Yield
    from hopfab.golden.shares import Share
    from hopfab.verification.analog.samples import CrossCheck


@click.command("yield")
@options.network
@click.option("--tolerance", type=options.share, default="0.05", help="Of each resistor, or as 5%.")
@click.option("--series", metavar="E24|E96", help="Round resistors to standard values.")
@click.option("--levels", type=int, help="The states of a memristor.")
@click.option("--on-off", type=float, metavar="RATIO", help="A memristor's on/off ratio.")
@click.option(
    "--offset",
    type=options.measured_in("volts"),
    metavar="VOLTS",
    help="The most at an amplifier's input.",
)
@click.option(
    "--gain-spread", type=options.share, metavar="SHARE", help="Of each amplifier's gain."
)
@click.option("--opens", type=options.share, metavar="CHANCE", help="That a connection is open.")
@click.option(
    "--shorts", type=options.share, metavar="CHANCE", help="That a connection is shorted."
)
@click.option(
    "--wire",
    type=options.measured_in("ohms"),
    metavar="OHMS",
    help="From one crossing to the next.",
)
@click.option("--samples", default=1000, metavar="K", help="How many circuits to build.")
@click.option(
    "--noise", type=options.share, default="0.05", help="The share of a noisy probe that is wrong."
)
@click.option(
    "--wanted",
    type=options.share,
    metavar="YIELD",
    help="Find the worst parts that give this yield.",
)
@click.option("--spice", default=4, metavar="K", help="How many to run again in ngspice.")
@click.option(
    "-o", "--output", type=options.PATH, help="Plot yield against tolerance: .png or .svg."
)
@options.seed
@options.scheduler
@answering
@options.circuit
def estimate_yield(net: Path, output: Path | None, scale: Scale, **rest: Any) -> Answer:
    """Find the share of imperfect circuits that hold every pattern."""
    from hopfab.analog.imperfections.kinds import BY_KEYWORD

    sizes = options.given(**{flag: rest.pop(flag) for flag in BY_KEYWORD})
    imperfections = [BY_KEYWORD[flag](size) for flag, size in sizes.items()]
    found = hopfab.estimate_yield(net, output, imperfections=imperfections, scale=scale, **rest)
    facts = {"tolerance": rest["tolerance"], "imperfections": sizes, **_facts(found)}
    answer = Answer(facts, _lines(found), found.passed)
    return answers.together(answer, answers.of_files([output] if output else []))


def _facts(found: Yield) -> dict[str, Any]:
    return {
        **_share("yield", found.held),
        "lost": found.lost,
        "oscillating": found.oscillating,
        "recall": {
            "noise": found.noise,
            **_share("rate", found.recalled),
            "if_perfect": found.recalled_if_perfect.value,
        },
        "allowance": found.allowance and asdict(found.allowance),
        "curve": [{"tolerance": at, **_share("yield", held)} for at, held in found.curve.items()],
        "spice": found.spice and asdict(found.spice),
        "passed": found.passed,
    }


def _share(name: str, share: Share) -> dict[str, Any]:
    return {name: share.value, "interval": share.interval, "samples": share.trials}


def _lines(found: Yield) -> Iterator[str]:
    yield f"Yield with {found.lot}: {found.held}"
    if found.lost:
        counts = [f"pattern {name} ({count}×)" for name, count in found.lost.items()]
        yield "First lost: " + listing(counts, 6)
    if found.oscillating:
        yield f"Oscillating: {found.oscillating} of the circuits"
    if isinstance(found.noise, int):
        noise = f"{found.noise} wrong unit{'s' * (found.noise != 1)}"
    else:
        noise = f"outputs off by ±{found.noise:g}"
    perfect = found.recalled_if_perfect.value
    yield f"Recall with {noise}: {found.recalled}; with perfect parts {perfect:.1%}"
    if found.allowance:
        yield _allowance(found.allowance)
    if found.spice:
        yield from _spice(found.spice)
    if not found.allowance:
        yield "For the loosest resistors and the largest offset that will do, add --wanted 0.99"


def _allowance(allowance: Allowance) -> str:
    tolerance, volts = allowance.tolerance, allowance.offset_volts
    resistors = f"resistors up to {100 * tolerance:g}%" if tolerance else "no tolerance will do"
    offsets = f"offsets up to {1e3 * volts:g} mV" if volts else "no offset will do"
    return (
        f"For a yield of {100 * allowance.wanted:g}%: {resistors}; "
        f"with {100 * allowance.offset_tolerance:g}% resistors, {offsets}"
    )


def _spice(check: CrossCheck) -> Iterator[str]:
    yield (
        f"ngspice {'agrees' if check.passed else 'FAILED to agree'} on samples "
        f"{listing(list(map(str, check.samples)))}: {check.probes} runs, "
        f"{check.undecided} undecided, largest error {check.max_error:.2%} of the swing"
    )
    yield from (f"  {disagreement}" for disagreement in check.disagreements)
