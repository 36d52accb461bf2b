"""What a verification finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hopfab.golden.patterns import States


@dataclass(frozen=True, eq=False)
class Mismatch:
    """One place where hardware left the golden model.

    Attributes:
        name: Which probe, such as ``probe 17 (B with 3 units wrong)``.
        where: The first place at which the two differ, and both values.
        probe: The probe's values, if a probe was the cause.
        leave: Writes what replays it (probe, waveform, a README) into an empty folder.
    """

    name: str
    where: str
    probe: States | None
    leave: Callable[[Path], None] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.name}: {self.where}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    """One back end against the golden model.

    Attributes:
        on: ``rtl``, ``spice`` or ``mixed``.
        what: What was run, and in which simulator.
        probes: How many were drawn for the network, run and compared.
        mismatches: How many results differed.
        first: The first of those.
        problems: Any other reasons for failing, each a sentence.
        undecided: On spice, probes so near a basin's edge that the tolerance decides them.
        max_error: On spice, the largest error of a capacitor's voltage, as a share of its swing.
            On a graded core, how far from the real equations' an output came to rest.
        exercised: How many probes met each of the situations that the check aims at.
    """

    on: str
    what: str
    probes: int
    mismatches: int
    first: Mismatch | None = None
    problems: tuple[str, ...] = ()
    undecided: int | None = None
    max_error: float | None = None
    exercised: dict[str, int] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.probes > 0 and not self.mismatches and not self.problems

    def __str__(self) -> str:
        figures = [f"{self.probes:,} probes", f"{self.mismatches:,} mismatches"]
        if self.undecided is not None:
            figures.append(f"{self.undecided:,} undecided")
        if self.max_error is not None:
            on_rtl = f"at rest within {self.max_error:.2g} of the real equations"
            on_spice = f"error at most {self.max_error:.2%} of swing"
            figures.append(on_rtl if self.on == "rtl" else on_spice)
        met = ", ".join(f"{name} {count:,}" for name, count in self.exercised.items())
        details = [self.what, f"exercised: {met}" * bool(met), self.first, *self.problems]
        head = f"{'pass' if self.passed else 'FAIL'}  {self.on}: {', '.join(figures)}"
        return "\n      ".join([head, *(str(line) for line in details if line)])


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The checks of one verification.

    Attributes:
        checks: One for each back end.
        evidence: The folder in which failed checks left their probes and waveforms.
    """

    checks: tuple[Check, ...]
    evidence: Path | None = None

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        """``assert hopfab.verify(net)`` must be able to fail too."""
        return self.passed

    def __repr__(self) -> str:
        """The whole story, since this is what pytest prints of a failed assertion."""
        left = [f"To replay it, see {self.evidence}"] if self.evidence else []
        return "\n".join([*map(str, self.checks), *left])
