"""What a check does for one kind of core, beyond what it does for all."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hopfab.verification.digital.moves import Rng
from hopfab.verification.digital.session import Session

Scene = Callable[[Session, Rng, int], None]
"""Adds transfers that take about so many clocks."""


@dataclass(frozen=True, kw_only=True)
class Repertoire:
    """Each kind of core has one.

    Attributes:
        situations: Those that a verdict counts even if they never arose.
        scenes: For what the power-up network cannot show.
        learning: One more, for a core that learns.
        aim: Adds probes, on the power-up network, for situations that have not been seen.
        inexactness: Of a driver, how far its core rests from the real equations, and what it loses.
    """

    situations: tuple[str, ...]
    scenes: tuple[Scene, ...]
    learning: Scene | None = None
    aim: Callable[[Session, Counter[str], Rng], None] | None = None
    inexactness: Callable[[Any, Rng], tuple[float, list[str]]] | None = None
