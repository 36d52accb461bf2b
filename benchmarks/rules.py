"""What each rule holds, as the tables of docs/rules.md and its picture.

HOPFAB_DATA=DIR python benchmarks/rules.py
"""

import gzip
import logging
import os
from bisect import bisect_left
from functools import cache
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

import numpy as np
from common import heading, row
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from PIL.PcfFontFile import PcfFontFile

from hopfab import recall, store
from hopfab.golden.network import Network
from hopfab.golden.patterns import Patterns, corrupt, random_states
from hopfab.golden.rules import RULES
from hopfab.golden.rules.trained import Training
from hopfab.readers import read_patterns
from hopfab.report import figures

ROOT = Path(__file__).parents[1]
FONTS = Path("/usr/share/fonts/X11/misc")
WIDTHS = (2, 3, 4, 8)
UNITS, WRONG, WANTED = 128, 13, 0.95
COUNTS = (4, 8, 12, 16, 24, 32, 40, 48, 56, 64, 72, 80)
TRIALS = 26_000


def made(patterns: Patterns, rule: str, bits: int, inputs: int | None = None) -> Network | None:
    """The network, or None if the rule refuses."""
    if rule == "trained":
        return Training(bits, seed=0, connections=inputs).attempt(patterns)
    return store(patterns, rule, None if rule == "dense" else bits)


def recalled(network: Network, wrong: int, trials: int = TRIALS) -> float:
    """The share of noisy probes that end on exactly their pattern."""
    wanted = np.resize(network.patterns, (trials, network.units))
    ends = recall(network, corrupt(np.random.default_rng(1), wanted, wrong)).states
    return float(np.mean((ends == wanted).all(axis=1)))


def spurious(network: Network) -> float:
    """The share of random probes that end on no pattern. An inverse is none."""
    probes = random_states(np.random.default_rng(1), TRIALS, network.units)
    return recall(network, probes).matches.count(None) / TRIALS


@cache
def random_recall(count: int, rule: str, bits: int) -> float:
    network = made(Patterns(random_states(np.random.default_rng(0), count, UNITS)), rule, bits)
    return recalled(network, WRONG, trials=10_400) if network else 0.0


def capacity(rule: str, bits: int) -> int:
    """The most random patterns that are recalled well enough, by bisection."""
    counts = range(1, UNITS)
    return bisect_left(counts, True, key=lambda count: random_recall(count, rule, bits) < WANTED)


def draw_curves(path: Path) -> None:
    with figures.styled():
        figure = Figure(figsize=(8, 3.2), layout="constrained")
        panels = figure.subplots(1, 2, sharey=True)
        for axes, bits in zip(panels, (4, 2), strict=True):
            for rule in (*RULES, "dense"):
                counts = sorted({*COUNTS, capacity(rule, bits)}) if rule in RULES else COUNTS
                rates = [random_recall(count, rule, bits) for count in counts]
                axes.plot(counts, rates, ".-" if rule in RULES else "--", label=rule)
            axes.axhline(WANTED, color="grey", linewidth=0.6, linestyle=":")
            axes.set(title=f"{bits}-bit weights", xlabel=f"Random patterns in {UNITS} units")
        panels[0].set_ylabel(f"Recall from {WRONG} wrong bits")
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    path.write_bytes(figures.png(figure))


def glyphs(font: str, characters: str) -> Patterns:
    with gzip.open(FONTS / f"{font}-ISO8859-1.pcf.gz") as file:
        table = PcfFontFile(file).glyph
    pictures = [np.array(table[ord(character)][3]).ravel() for character in characters]
    return Patterns(np.where(pictures, 1, -1).astype(np.int8))


def other_sets() -> dict[str, Patterns]:
    rng = np.random.default_rng(0)
    sets = {
        "`examples/patterns`": read_patterns([ROOT / "examples" / "patterns"]),
        "10 random": Patterns(random_states(rng, 10, UNITS)),
        "30 random, a fifth on": Patterns(np.where(rng.random((30, UNITS)) < 0.2, 1, -1)),
    }
    if FONTS.is_dir():
        for font in "6x10", "6x13", "8x13B", "9x15":
            sets[f"{font} capitals"] = glyphs(font, ascii_uppercase)
        sets["7x13 lower case"] = glyphs("7x13", ascii_lowercase)
    return sets


def scores(network: Network | None) -> list[str]:
    if not network:
        return ["refused", "", ""]
    return [
        f"{share:.1%}" for share in (recalled(network, 5), recalled(network, 10), spurious(network))
    ]


def main() -> None:
    if "HOPFAB_DATA" not in os.environ:
        raise SystemExit("Set HOPFAB_DATA to the folder of public data, which holds letters/")
    logging.disable(logging.WARNING)  # of the patterns that textbook rules lose
    letters = read_patterns([Path(os.environ["HOPFAB_DATA"]) / "letters"])
    measures = "5 wrong", "10 wrong", "Spurious"

    heading("Rule", "Bits", "Held", *measures)
    textbook = [("hebb", 4), ("storkey", 4), ("projection", 4), ("projection", 8)]
    for rule, bits in [("dense", 0), *(("trained", bits) for bits in WIDTHS), *textbook]:
        network = made(letters, rule, bits)
        row(f"`{rule}`", bits or "", network.holds.sum() if network else 0, *scores(network))

    heading("`--connections`", "Weights", *measures)
    for inputs in None, 48, 32, 24, 16:
        network = made(letters, "trained", 4, inputs)
        row(inputs or "all", np.count_nonzero(network.weights) if network else "", *scores(network))

    heading("Patterns", "Units", *measures)
    for name, patterns in other_sets().items():
        row(name, patterns.values.shape[1], *scores(made(patterns, "trained", 4)))

    heading("Rule", *(f"{bits} bits" for bits in WIDTHS))
    for rule in RULES:
        row(f"`{rule}`", *(capacity(rule, bits) for bits in WIDTHS))
    draw_curves(ROOT / "docs" / "capacity.png")


if __name__ == "__main__":
    main()
