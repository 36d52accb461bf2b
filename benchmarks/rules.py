"""Capacity and letter recall for each rule and width, as the tables of docs/rules.md.

HOPFAB_DATA=DIR python benchmarks/rules.py
"""

import os
from bisect import bisect_left
from pathlib import Path

import numpy as np

from hopfab.golden.binary.robustness import recall_rate
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import Patterns, random_states
from hopfab.golden.rules import RULES, store
from hopfab.readers import read_patterns

WIDTHS = (2, 3, 4, 8)
UNITS, WRONG, WANTED = 128, 13, 0.95
TRIALS = 10_400


def holds(count: int, rule: str, bits: int) -> bool:
    """Whether enough noisy probes come back when ``count`` random patterns are stored."""
    rng = np.random.default_rng(0)
    try:
        network = store(Patterns(random_states(rng, count, UNITS)), rule, bits)
    except InputError:
        return False
    return recall_rate(network, WRONG, trials=TRIALS, rng=rng) >= WANTED


def capacity(rule: str, bits: int) -> int:
    """The most patterns that are held, by bisection."""
    counts = range(1, 5 * UNITS // 8)
    return bisect_left(counts, True, key=lambda count: not holds(count, rule, bits))


def letter_recall(letters: Patterns, rule: str, bits: int) -> str:
    """How many are held, and the recall with 5 and with 10 wrong pixels."""
    network, rng = store(letters, rule, bits), np.random.default_rng(0)
    five, ten = (recall_rate(network, wrong, trials=TRIALS, rng=rng) for wrong in (5, 10))
    return f"{len(letters) - len(network.lost)}; {five:.1%}, {ten:.1%}"


def heading(title: str) -> None:
    print(f"\n{title}\n")
    row("Rule", *(f"{bits} bits" for bits in WIDTHS))
    print("|---" * (1 + len(WIDTHS)) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    if "HOPFAB_DATA" not in os.environ:
        raise SystemExit("Set HOPFAB_DATA to the folder of public data, which holds letters/")
    letters = read_patterns([Path(os.environ["HOPFAB_DATA"]) / "letters"])

    heading("Letters held; exact recall with 5 and with 10 wrong pixels")
    for rule in RULES:
        row(f"`{rule}`", *(letter_recall(letters, rule, bits) for bits in WIDTHS))

    heading(f"Random patterns of {UNITS} units recalled {WANTED:.0%} from {WRONG} wrong bits")
    for rule in RULES:
        row(f"`{rule}`", *(capacity(rule, bits) for bits in WIDTHS))


if __name__ == "__main__":
    main()
