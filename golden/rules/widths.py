"""The fewest bits at which a rule recalls as well as is wanted."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hopfab.golden import rules
from hopfab.golden.binary.robustness import recall_rate
from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_BITS, MIN_BITS
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.trained import AMPLE_BITS, DENSE_ADVICE, Training

_PROBES = 20_000  # for a standard error of 0.15 points at 95%


@dataclass(frozen=True)
class Goal:
    """That the share ``recall`` of probes come back, when the share ``noise`` of units is wrong."""

    recall: float = 0.95
    noise: float = 0.1

    def __post_init__(self) -> None:
        if not 0 < self.recall <= 1:
            raise InputError(f"--recall is a share above 0 and up to 1, not {self.recall!r}")
        if not 0 <= self.noise < 0.5:
            raise InputError(f"--noise is a share from 0 to below 0.5, not {self.noise!r}")

    def wrong(self, units: int) -> int:
        """The wrong units in a probe. Any noise at all makes one."""
        return max(round(self.noise * units), int(self.noise > 0))


@dataclass(frozen=True)
class Trial:
    """What one width gave: the recall from ``wrong`` wrong units, or None if it lost a pattern."""

    bits: int
    wrong: int
    recall: float | None

    def __str__(self) -> str:
        if self.recall is None:
            return f"{self.bits} bits do not hold every pattern"
        return f"{self.bits} bits recall {self.recall:.2%} with {self.wrong} wrong"


def narrowest(
    patterns: Patterns,
    rule: str = "trained",
    goal: Goal = Goal(),
    seed: int = 0,
    connections: int | None = None,
    on_trial: Callable[[Trial], object] | None = None,
) -> BinaryNetwork:
    """What `rules.store` gives at the fewest bits that hold every pattern and meet ``goal``.

    Recall need not rise with every bit, so each width is tried in turn.
    """
    rules.check(patterns, rule, seed, connections)
    wrong, widest = goal.wrong(patterns.values.shape[1]), MAX_BITS
    if rule == "trained":
        widest = AMPLE_BITS
    trials = []
    for bits in range(MIN_BITS, widest + 1):
        if rule == "trained":
            network = Training(bits, seed, connections).attempt(patterns)
        else:
            network = rules.store(patterns, rule, bits)
        rate = None
        if network and not network.lost:
            rate = recall_rate(network, wrong, trials=_PROBES, rng=np.random.default_rng(seed))
        trials.append(trial := Trial(bits, wrong, rate))
        logging.getLogger(__name__).info("%s", trial)
        if on_trial:
            on_trial(trial)
        if network and rate is not None and rate >= goal.recall:
            return network

    problem = f"At no width from {MIN_BITS} to {widest} bits does rule {rule}"
    best = max(trials, key=lambda trial: trial.recall or 0)
    if not best.recall:
        raise InputError(f"{problem} hold and recall every pattern. {DENSE_ADVICE}")
    raise InputError(
        f"{problem} recall {100 * goal.recall:g}% of probes; at best, {best}. "
        f"Lower --recall or --noise. {DENSE_ADVICE}"
    )
