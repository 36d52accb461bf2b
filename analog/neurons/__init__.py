"""Amplifiers that could be built, in place of the ideal one.

`opamp` and `cmos` design them, `amplifier` is what both give, and `measuring` takes its curves and
its pole from ngspice. This module only names the choice, and imports nothing heavy.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hopfab.golden.errors import InputError

KINDS = "ideal", "opamp", "cmos"


@dataclass(frozen=True)
class Neuron:
    """What each unit's amplifier is made of.

    Attributes:
        kind: One of `KINDS`.
        models: A SPICE file with the user's op-amp or transistors, in place of the generic ones.
    """

    kind: str = "ideal"
    models: Path | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"--neuron is one of {', '.join(KINDS)}, not {self.kind!r}")
        if self.models and self.ideal:
            raise InputError("--models is for --neuron opamp or cmos")

    @classmethod
    def of(cls, kind: str, models: str | os.PathLike[str] | None) -> Self:
        """From the arguments of a public function."""
        return cls(kind, None if models is None else Path(models).resolve())

    @property
    def ideal(self) -> bool:
        return self.kind == "ideal"
