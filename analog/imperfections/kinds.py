"""The imperfections. Each takes a circuit's parts and gives them back a little worse.

A random one draws the same numbers whatever its size, so that a sample with 10% resistors is the
sample with 5% ones, twice as far off.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import Generator

from hopfab.analog.imperfections.parts import Parts
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals

# IEC 60063. E96 is the geometric series to three figures; E24 departs from its own, by custom.
_E24 = "10 11 12 13 15 16 18 20 22 24 27 30 33 36 39 43 47 51 56 62 68 75 82 91"
_DECADES = {
    "E24": np.array([*_E24.split(), 100], np.float64) / 10,
    "E96": np.geomspace(1, 10, 97).round(2),
}
_SHORT = 100  # times the largest conductance that is fitted


class Imperfection(ABC):
    """One way in which parts differ from their design."""

    @abstractmethod
    def __call__(self, parts: Parts, rng: Generator) -> Parts: ...


@dataclass(frozen=True)
class Series(Imperfection):
    """Every resistor has the nearest standard value, of ``E24`` or ``E96``."""

    name: str

    def __post_init__(self) -> None:
        if self.name not in _DECADES:
            raise InputError(f"--series is {' or '.join(_DECADES)}, not {self.name!r}")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        cells, leaks = map(self._rounded, (parts.cell_siemens, parts.leak_siemens))
        return replace(parts, cell_siemens=cells, leak_siemens=leaks)

    def _rounded(self, siemens: Reals) -> Reals:
        fitted, steps = siemens > 0, np.log10(_DECADES[self.name])
        decades, rests = np.divmod(-np.log10(np.where(fitted, siemens, 1)), 1)
        nearest = steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, rests)]
        return fitted * 10 ** -(decades + nearest)

    def __str__(self) -> str:
        return f"{self.name} values"


@dataclass(frozen=True)
class Levels(Imperfection):
    """A memristor has ``count`` evenly spaced states, from off to the largest weight.

    The biases and leaks remain resistors.
    """

    count: int

    def __post_init__(self) -> None:
        if not isinstance(self.count, Integral) or not 2 <= self.count <= 2**32:
            raise InputError(f"--levels is a whole number from 2 to 2³², not {self.count!r}")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        cells = parts.cell_siemens.copy()
        if step := cells[:, :-2].max() / (self.count - 1):
            cells[:, :-2] = step * np.rint(cells[:, :-2] / step)
        return replace(parts, cell_siemens=cells)

    def __str__(self) -> str:
        return f"{self.count} levels"


@dataclass(frozen=True)
class OnOff(Imperfection):
    """A memristor that is off still conducts, ``ratio`` times less than one that is fully on.

    Every crossing has a pair, so that conductance cancels in the weight. But it has a tolerance,
    and it loads the capacitor, whose leak gives way as far as it can.
    """

    ratio: float

    def __post_init__(self) -> None:
        _check("--on-off", self.ratio, 1.1, 1e9, "a ratio")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        cells = parts.cell_siemens.copy()
        off = cells[:, :-2].max() / (self.ratio - 1)
        cells[:, :-2] += off
        leaks = (parts.leak_siemens - 2 * len(cells) * off).clip(min=0)
        return replace(parts, cell_siemens=cells, leak_siemens=leaks)

    def __str__(self) -> str:
        return f"an on/off ratio of {self.ratio:g}"


@dataclass(frozen=True)
class Tolerance(Imperfection):
    """Each resistance is off by its own amount, uniform within ± ``share``."""

    share: float

    def __post_init__(self) -> None:
        _check("--tolerance", self.share, 0, 0.99, "a share, such as 0.05 for 5%,")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        cells, leaks = (
            siemens / (1 + self.share * rng.uniform(-1, 1, siemens.shape))
            for siemens in (parts.cell_siemens, parts.leak_siemens)
        )
        return replace(parts, cell_siemens=cells, leak_siemens=leaks)

    def __str__(self) -> str:
        return f"{100 * self.share:g}% resistors"


@dataclass(frozen=True)
class Opens(Imperfection):
    """Each of the array's resistors is missing, with this ``chance``."""

    chance: float

    def __post_init__(self) -> None:
        _check("--opens", self.chance, 0, 1, "a chance")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        cells = parts.cell_siemens
        return replace(parts, cell_siemens=cells * (rng.random(cells.shape) >= self.chance))

    def __str__(self) -> str:
        return f"{100 * self.chance:g}% open"


@dataclass(frozen=True)
class Shorts(Imperfection):
    """Each of the array's resistors is, with this ``chance``, a hundredth of the smallest."""

    chance: float

    def __post_init__(self) -> None:
        _check("--shorts", self.chance, 0, 1, "a chance")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        cells = parts.cell_siemens
        shorted = (rng.random(cells.shape) < self.chance) & (cells > 0)
        short = _SHORT * max(cells.max(), parts.leak_siemens.max())
        return replace(parts, cell_siemens=np.where(shorted, short, cells))

    def __str__(self) -> str:
        return f"{100 * self.chance:g}% shorted"


@dataclass(frozen=True)
class Offset(Imperfection):
    """Each amplifier's input is off by its own amount, uniform within ± ``volts``."""

    volts: float

    def __post_init__(self) -> None:
        _check("--offset", self.volts, 0, 1e3, "in volts,")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        return replace(parts, offset_volts=self.volts * rng.uniform(-1, 1, len(parts.offset_volts)))

    def __str__(self) -> str:
        return f"offsets within {1e3 * self.volts:g} mV"


@dataclass(frozen=True)
class GainSpread(Imperfection):
    """Each amplifier's gain is off by its own amount, uniform within ± ``share``."""

    share: float

    def __post_init__(self) -> None:
        _check("--gain-spread", self.share, 0, 0.99, "a share, such as 0.1 for 10%,")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        errors = self.share * rng.uniform(-1, 1, len(parts.gain_ratios))
        return replace(parts, gain_ratios=1 + errors)

    def __str__(self) -> str:
        return f"gains within {100 * self.share:g}%"


@dataclass(frozen=True)
class Wires(Imperfection):
    """Rows and columns have so many ``ohms`` from one crossing to the next."""

    ohms: float

    def __post_init__(self) -> None:
        _check("--wire", self.ohms, 1e-3, 1e6, "in ohms,")

    def __call__(self, parts: Parts, rng: Generator) -> Parts:
        return replace(parts, wire_ohms=self.ohms)

    def __str__(self) -> str:
        return f"{self.ohms:g} Ω wires"


ORDER = (Series, Levels, OnOff, Tolerance, Shorts, Opens, Offset, GainSpread, Wires)
"""As they befall a part: it is chosen, then made, and then it fails."""

BY_KEYWORD: dict[str, Callable[[Any], Imperfection]] = {
    "series": Series,
    "levels": Levels,
    "on_off": OnOff,
    "offset": Offset,
    "gain_spread": GainSpread,
    "opens": Opens,
    "shorts": Shorts,
    "wire": Wires,
}
"""Their names on the command line and in a study, where the tolerance is always given."""


def _check(flag: str, value: float, least: float, most: float, what: str) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{flag} is {what} from {least:g} to {most:g}, not {value!r}")
